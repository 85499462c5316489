// The methods side by side: one metric, under one kind of labels, on every data set.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "experiments/runner.hpp"

namespace propense::experiments {

// What may be said of a method beside the best one.
enum class Standing : std::uint8_t {
  unranked,   // it saw the truth, or had no rival
  best,       // perhaps with others
  worse,      // significantly
  undecided,  // tested, and the gap could be chance
  too_few,    // so few repeats or data sets that no gap could have been significant
  failed,     // last for its failures, and so not tested
};

// With more, only the pairs that hold the best are tested, so that the work stays linear.
inline constexpr std::size_t most_paired_methods = 50;

struct Comparison {
  static constexpr double absent = std::numeric_limits<double>::quiet_NaN();

  struct Entry {
    double mean = absent;
    double standard_error = absent;
    std::int64_t failed = 0;  // repeats
    double rank = absent;
    Standing standing = Standing::unranked;
    // Against the best, and against each method. They are adjusted for all the pairs of the row,
    // and are 1 where the differences favour the method that ranks behind. Beyond
    // most_paired_methods the list is empty.
    double p_value = absent;
    std::vector<double> p_values{};
    std::size_t needed = 0;  // the fewest repeats or data sets with which a gap can be significant
    double settling = absent;  // how many would likely show that the best is better

    bool is_best() const { return standing == Standing::best; }
  };

  struct Row {
    std::string name;
    std::vector<Entry> entries;  // one for each method
  };

  const Metric* metric = nullptr;
  Title labels{};
  std::size_t settings = 1;  // above 1, each repeat is first averaged over a family of labels
  std::vector<std::string> methods{};
  std::vector<Row> rows{};  // one for each data set that has such labels; the tests pair repeats
  // The mean and the average rank; the best has the lowest rank, and the tests pair data sets.
  std::vector<Entry> overall{};

  // The entries that say who won: `overall`, or those of the only data set.
  const std::vector<Entry>& deciding() const { return overall.empty() ? rows[0].entries : overall; }
  // Whether every pair of the ranked methods was tested, as `alike` needs.
  bool has_all_pairs() const { return ranking().size() <= most_paired_methods; }
  // The ranked methods of `deciding`, best first.
  std::vector<std::size_t> ranking() const;
  // Groups of places in `ranking` within which no two differ significantly. Every such pair shares
  // a group; a group may skip a place, since each pair has its own test. A method that was not
  // tested, for its failures, is in none.
  std::vector<std::vector<std::size_t>> alike() const;
};

// For each family of labels: its average if it has several entries, and then each entry.
std::vector<Comparison> compare(const Plan& plan, std::span<const Cell> cells);

}  // namespace propense::experiments
