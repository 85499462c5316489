// What small regressions need. The host does without BLAS, which only plugins load.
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

// The matrix A = sum of weight z z', and then its Cholesky factor L.
class Gram {
 public:
  explicit Gram(std::size_t size) : size_(size), lower_(size * size) {}

  void add(std::span<const double> z, double weight);
  void add_to_diagonal(std::size_t term, double value) { lower_[term * size_ + term] += value; }

  // Drops each term that those before it explain. Nothing may be added after this.
  void factor();

  bool is_kept(std::size_t term) const { return lower_[term * size_ + term] > 0; }
  double log_determinant() const;
  // The inverse of L times b, with 0 for a dropped term. Its squares sum to b' inverse(A) b.
  std::vector<double> whiten(std::span<const double> b) const;
  std::vector<double> solve(std::span<const double> b) const;
  // b' inverse(A) b.
  double inverse_form(std::span<const double> b) const;

 private:
  std::span<const double> row(std::size_t i, std::size_t length) const {
    return std::span(lower_).subspan(i * size_, length);
  }

  std::size_t size_;
  std::vector<double> lower_;  // in row order
};

// Moves `at` along the solution of information * step = descent, halving it until the loss falls.
// False once less than `tolerance` is left to gain.
bool newton_step(std::vector<double>& at, const Gram& information, std::span<const double> descent,
                 double tolerance, const std::function<double(const std::vector<double>&)>& loss);

inline double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

// Finite at 0 and 1, and without the ties that clamping would make.
inline double log_odds(double p) { return std::log((p + 1e-4) / (1 - p + 1e-4)); }

}  // namespace propense::statistics
