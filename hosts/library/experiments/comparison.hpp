// The methods side by side: one metric, under one kind of labels, on every data set.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "experiments/runner.hpp"

namespace propense::experiments {

inline constexpr double significance_level = 0.05;

struct Comparison {
  static constexpr double absent = std::numeric_limits<double>::quiet_NaN();

  struct Entry {
    double mean = absent;
    double standard_error = absent;
    std::int64_t failed = 0;  // repeats
    double rank = absent;
    bool is_best = false;
    double p_value = absent;  // against the best; adjusted for all the pairs of the row

    bool is_worse() const { return p_value < significance_level; }
  };

  struct Row {
    std::string name;
    std::vector<Entry> entries;  // one for each method
  };

  const Metric* metric = nullptr;
  Title labels{};
  std::size_t settings = 1;  // above 1, each repeat is first averaged over a family of labels
  std::vector<std::string> methods{};
  std::vector<Row> rows{};  // one for each data set; the tests pair repeats
  // The mean and the average rank; the best has the lowest rank, and the tests pair data sets.
  std::vector<Entry> overall{};

  std::string title() const;
};

// For each family of labels: its average if it has several entries, and then each entry.
std::vector<Comparison> compare(const Plan& plan, const std::vector<Cell>& cells);

}  // namespace propense::experiments
