#include "statistics/regression.hpp"

#include <cmath>
#include <numeric>

#include "propense/random.hpp"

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
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void Gram::add(std::span<const double> z, double weight) {
  for (std::size_t i = 0; i < size_; ++i) {
    const double scaled = weight * z[i];
    if (scaled == 0) continue;
    for (std::size_t j = 0; j <= i; ++j) lower_[i * size_ + j] += scaled * z[j];
  }
}

void Gram::factor() {
  constexpr double least_new_share = 1e-9;
  for (std::size_t i = 0; i < size_; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      double& entry = lower_[i * size_ + j];
      entry = is_kept(j) ? (entry - dot(row(i, j), row(j, j))) / lower_[j * size_ + j] : 0;
    }
    double& pivot = lower_[i * size_ + i];
    const double unexplained = pivot - dot(row(i, i), row(i, i));
    pivot = unexplained > least_new_share * pivot ? std::sqrt(unexplained) : 0;
  }
}

double Gram::log_determinant() const {
  double sum = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    if (is_kept(i)) sum += 2 * std::log(lower_[i * size_ + i]);
  }
  return sum;
}

std::vector<double> Gram::whiten(std::span<const double> b) const {
  std::vector<double> white(size_);
  for (std::size_t i = 0; i < size_; ++i) {
    if (is_kept(i)) white[i] = (b[i] - dot(row(i, i), white)) / lower_[i * size_ + i];
  }
  return white;
}

std::vector<double> Gram::solve(std::span<const double> b) const {
  std::vector<double> x = whiten(b);
  for (std::size_t i = size_; i-- > 0;) {
    x[i] = is_kept(i) ? x[i] / lower_[i * size_ + i] : 0;
    for (std::size_t j = 0; j < i; ++j) x[j] -= lower_[i * size_ + j] * x[i];
  }
  return x;
}

double Gram::inverse_form(std::span<const double> b) const {
  const std::vector<double> white = whiten(b);
  return dot(white, white);
}

bool newton_step(std::vector<double>& at, const Gram& information, std::span<const double> descent,
                 double tolerance, const std::function<double(const std::vector<double>&)>& loss) {
  const std::vector<double> step = information.solve(descent);
  if (!(dot(step, descent) > 2 * tolerance)) return false;
  const double before = loss(at);
  for (int halvings = 0; halvings < 30; ++halvings) {
    std::vector<double> trial = at;
    for (std::size_t j = 0; j < trial.size(); ++j) trial[j] += std::ldexp(step[j], -halvings);
    if (!(loss(trial) < before)) continue;
    at = std::move(trial);
    return true;
  }
  return false;
}

}  // namespace propense::statistics
