#pragma once

#include <span>
#include <vector>

namespace propense::statistics {

double sum(std::span<const double> values);
// NaN for no values. No weights mean equal ones.
double mean(std::span<const double> values, std::span<const double> weights = {});

// Kish's: the number of equally weighted rows that would be as precise.
double effective_size(std::span<const double> weights);

// The share of rows on which "score above one half" agrees with the class.
double accuracy(std::span<const double> scores, std::span<const double> classes,
                std::span<const double> weights = {});

// The chance that a positive outscores a negative, ties counting half. NaN if either is absent.
// A row counts as `positive` positives and `whole` - `positive` negatives, and is not compared with
// itself; so besides true classes this takes the weights s/e. Without `whole`, each row's is 1.
double auc(std::span<const double> scores, std::span<const double> positive,
           std::span<const double> whole = {});

// Entry by entry.
std::vector<double> product(std::span<const double> a, std::span<const double> b);

}  // namespace propense::statistics
