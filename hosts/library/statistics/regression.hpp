// What small regressions need.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace propense::statistics {

// At most `count` of 0..rows-1, chosen at random, in ascending order.
std::vector<std::int64_t> random_rows(std::int64_t rows, std::int64_t count, std::uint64_t seed);

// Over the length of `a`.
double dot(std::span<const double> a, std::span<const double> b);

// The information A of a model's coefficients, and their score b: the slope of the log posterior.
class Information {
 public:
  explicit Information(std::size_t size);

  // A gains weight z z', and b gains residual z. The weight is not negative.
  void add(std::span<const double> z, double weight, double residual = 0);
  // A normal prior, whose centre the coefficient exceeds by `excess`.
  void add_prior(std::size_t term, double precision, double excess);

  // By Cholesky, dropping the terms that others explain. All that follows needs this first.
  void factor();

  int rank() const { return rank_; }
  // inverse(A) b, with 0 for a dropped term.
  std::vector<double> step() const;
  // b' inverse(A) b: twice what that step promises to gain, and Rao's statistic.
  double statistic() const;

 private:
  void add_waiting();
  std::vector<double> whitened() const;
  void divide(std::vector<double>& vector, const char* transposed) const;

  int size_;
  int rank_ = 0;
  std::vector<double> lower_;  // of A, and then its factor
  std::vector<double> score_;
  std::vector<double> waiting_;  // each sqrt(weight) z that A is yet to gain
  std::vector<double> scales_;   // that give A a unit diagonal
  std::vector<int> pivots_;      // the terms in the factor's order, counted from 1
};

// Fisher scoring: moves `at` by the step of its factored information, halved until the loss falls,
// until less than `tolerance` is left to gain. Returns the information where it ends.
Information minimise(std::vector<double>& at, double tolerance, int most_steps,
                     const std::function<Information()>& information,
                     const std::function<double()>& loss);

inline double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

// Finite at 0 and 1, and without the ties that clamping would make.
inline double log_odds(double p) { return std::log((p + 1e-4) / (1 - p + 1e-4)); }

}  // namespace propense::statistics
