// Whether paired differences are centred on zero.
#pragma once

#include <span>
#include <vector>

namespace propense::experiments {

inline constexpr double significance_level = 0.05;

// NaN for fewer than two values.
double standard_error(std::span<const double> values);

struct SignedRanks {
  double p_value;  // two-sided; NaN for fewer than two differences
  double lean;     // the ranks of the positive differences, less those of the negative ones
};

// Wilcoxon's, with zeros dropped and ties sharing a rank. Exact, given the ties, for up to 200
// differences; normal beyond. Student's test would not do: accuracy moves in steps of one test row,
// so a few differences are often equal, and it takes their lack of spread for certainty.
SignedRanks signed_rank_test(std::span<const double> differences);

// With fewer differences than this, none of so many tests can be significant, whatever the gaps.
std::size_t differences_needed(std::size_t tests);

// How many differences like these would be significant four times in five, as one of so many tests.
// NaN unless they have a positive mean and a spread to go by, and if it takes over 10,000.
double differences_to_settle(std::span<const double> differences, std::size_t tests);

// Holm's adjustment for making all these tests at once. A NaN is no test, and stays.
std::vector<double> holm_adjusted(std::vector<double> p_values);

// 1 for the least. Ties share the mean of their ranks.
std::vector<double> ranks_of(std::span<const double> values);

}  // namespace propense::experiments
