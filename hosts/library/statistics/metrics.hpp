#pragma once

#include <span>

namespace propense::statistics {

double sum(std::span<const double> values);
// NaN for no values. No weights mean equal ones.
double mean(std::span<const double> values, std::span<const double> weights = {});

// The share of rows on which "score above one half" agrees with the class.
double accuracy(std::span<const double> scores, std::span<const double> classes);

// The chance that a positive outscores a negative, ties counting half. NaN if either is absent.
// A row counts as `positive` positives and 1 - `positive` negatives, and is not compared with
// itself; so besides true classes this takes the weights s/e.
double auc(std::span<const double> scores, std::span<const double> positive);

}  // namespace propense::statistics
