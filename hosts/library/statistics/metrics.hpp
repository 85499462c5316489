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

// The weight of the rows in each cell, where a score above one half calls a row positive. Each
// measure is NaN without a positive row; one that calls none positive has a precision of 0.
struct Confusion {
  double found = 0, missed = 0;          // of the positives
  double false_alarms = 0, cleared = 0;  // of the negatives

  double recall() const { return found / (found + missed); }
  double precision() const { return found > 0 ? found / (found + false_alarms) : recall(); }
  double f1() const {
    return found > 0 ? 2 * found / (2 * found + missed + false_alarms) : recall();
  }
  double balanced_accuracy() const { return (recall() + cleared / (cleared + false_alarms)) / 2; }
};

Confusion confusion(std::span<const double> scores, std::span<const double> classes,
                    std::span<const double> weights);

// The mean, over the positives, of the precision among the rows that score at least as high.
double average_precision(std::span<const double> scores, std::span<const double> classes,
                         std::span<const double> weights);

// The mean squared distance between score and class.
double brier_score(std::span<const double> scores, std::span<const double> classes,
                   std::span<const double> weights);

// Entry by entry.
std::vector<double> product(std::span<const double> a, std::span<const double> b);

}  // namespace propense::statistics
