// Intervals and tail probabilities.
#pragma once

#include <span>

namespace propense::statistics {

struct Interval {
  double low = 0;
  double high = 0;
};

// Half the width of a 95% interval, in standard errors.
inline constexpr double normal_reach = 1.959963984540054;

// A share times and over exp(margin), and at most 1.
Interval relative_interval(double share, double margin);

// Wilson's 95% interval, at the sample size for which a simple random sample has this variance.
Interval wilson_interval(double share, double variance);

// For a count of positives among `size` rows, estimated from a weighted sample: the counts that a
// score test would not reject. Towards an even share the variance grows as if each further positive
// had `typical_weight`, since the sample may have missed a rare kind of row altogether.
Interval count_interval(double count, double variance, double size, double typical_weight);

// The 97.5% point of Student's t.
double student_reach(double degrees_of_freedom);

// The standard deviation of the finite values, times the 97.5% point of Student's t. NaN if there
// are fewer than two.
double student_margin(std::span<const double> values);

double chi_square_tail(double statistic, int degrees_of_freedom);

}  // namespace propense::statistics
