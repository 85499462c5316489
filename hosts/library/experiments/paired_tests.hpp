// Two-sided tests of "the differences are centred on zero". Each returns a p-value.
#pragma once

#include <span>
#include <vector>

namespace propense::experiments {

// NaN for fewer than two values.
double standard_error(std::span<const double> values);

// Student's. NaN for fewer than two differences.
double paired_t_test(std::span<const double> differences);

// Wilcoxon's, with zeros dropped and ties sharing a rank. Exact, given the ties, for up to 200
// differences; normal beyond. NaN for fewer than two.
double signed_rank_test(std::span<const double> differences);

// Holm's adjustment for making all these tests at once. A NaN is no test, and stays.
std::vector<double> holm_adjusted(std::vector<double> p_values);

// 1 for the least. Ties share the mean of their ranks.
std::vector<double> ranks_of(std::span<const double> values);

}  // namespace propense::experiments
