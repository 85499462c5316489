#include "statistics/regression.hpp"

#include <cmath>
#include <numeric>

#include "propense/random.hpp"
#include "runtime/blas.hpp"

namespace propense::statistics {

std::vector<std::int64_t> random_rows(std::int64_t rows, std::int64_t count, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::int64_t> chosen;
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto ticket = static_cast<std::int64_t>(random.below(rows - row));
    if (ticket < count - std::ssize(chosen)) chosen.push_back(row);
  }
  return chosen;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

Information::Information(std::size_t size)
    : size_(static_cast<int>(size)), lower_(size * size), score_(size), pivots_(size) {}

void Information::add(std::span<const double> z, double weight, double residual) {
  constexpr std::size_t rows_in_cache = 128;
  const double root = std::sqrt(weight);
  waiting_.resize(waiting_.size() + size_);
  const auto scaled = std::span(waiting_).last(size_);
  for (std::size_t j = 0; j < scaled.size(); ++j) {
    scaled[j] = root * z[j];
    score_[j] += residual * z[j];
  }
  if (waiting_.size() == rows_in_cache * size_) add_waiting();
}

void Information::add_waiting() {
  const auto dsyrk = runtime::lapack().dsyrk;
  const runtime::SerialBlas serial;
  const int count = static_cast<int>(waiting_.size()) / size_;
  const double one = 1;
  dsyrk("L", "N", &size_, &count, &one, waiting_.data(), &size_, &one, lower_.data(), &size_, 1, 1);
  waiting_.clear();
}

void Information::add_prior(std::size_t term, double precision, double excess) {
  lower_[term * size_ + term] += precision;
  score_[term] -= precision * excess;
}

void Information::factor() {
  add_waiting();
  for (int j = 0; j < size_; ++j) {
    const double own = lower_[j * size_ + j];
    scales_.push_back(own > 0 ? 1 / std::sqrt(own) : 0);
  }
  for (int j = 0; j < size_; ++j) {
    for (int i = j; i < size_; ++i) lower_[j * size_ + i] *= scales_[i] * scales_[j];
  }
  const runtime::SerialBlas serial;
  const double least_new_share = 1e-9;
  std::vector<double> work(2 * scales_.size());
  int is_singular = 0;
  runtime::lapack().dpstrf("L", &size_, lower_.data(), &size_, pivots_.data(), &rank_,
                           &least_new_share, work.data(), &is_singular, 1);
}

// By the factor or by its transpose.
void Information::divide(std::vector<double>& vector, const char* transposed) const {
  if (vector.empty()) return;
  const runtime::SerialBlas serial;
  const int count = 1;
  const double one = 1;
  runtime::lapack().dtrsm("L", "L", transposed, "N", &rank_, &count, &one, lower_.data(), &size_,
                          vector.data(), &rank_, 1, 1, 1, 1);
}

// The kept terms of the score, in the factor's scale and order, divided by the factor.
std::vector<double> Information::whitened() const {
  std::vector<double> white(rank_);
  for (int k = 0; k < rank_; ++k) white[k] = score_[pivots_[k] - 1] * scales_[pivots_[k] - 1];
  divide(white, "N");
  return white;
}

std::vector<double> Information::step() const {
  std::vector<double> kept = whitened();
  divide(kept, "T");
  std::vector<double> step(size_);
  for (int k = 0; k < rank_; ++k) step[pivots_[k] - 1] = kept[k] * scales_[pivots_[k] - 1];
  return step;
}

double Information::statistic() const {
  const std::vector<double> white = whitened();
  return dot(white, white);
}

Information minimise(std::vector<double>& at, double tolerance, int most_steps,
                     const std::function<Information()>& information,
                     const std::function<double()>& loss) {
  double least = loss();
  for (int steps = 0;; ++steps) {
    Information here = information();
    if (steps == most_steps || !(here.statistic() > 2 * tolerance)) return here;
    const std::vector<double> from = at;
    const std::vector<double> step = here.step();
    const double before = least;
    for (int halvings = 0; halvings < 30 && !(least < before); ++halvings) {
      for (std::size_t j = 0; j < at.size(); ++j) at[j] = from[j] + std::ldexp(step[j], -halvings);
      least = loss();
    }
    if (least < before) continue;
    at = from;
    return here;
  }
}

}  // namespace propense::statistics
