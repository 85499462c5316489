// The groups of each column side by side, and whether they differ by more than chance.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inference/summary.hpp"

namespace propense::report {

// Counts are whole, and add up to the table's own as the page rounds them.
struct ShownGroup {
  inference::GroupFigures exact;
  double rows = 0, labeled = 0, missed = 0;
  // Of its positives, the missed; in a case-control table, of its rows. NaN if it has none.
  double share = 0;
  // The same interval, twice. Without checked rows it spans the range of assumptions.
  std::optional<statistics::Interval> missed_ends{}, share_ends{};
  // Of the share, by chance alone.
  std::optional<statistics::Interval> chance_ends{};
  bool is_compared = false;  // a group with a handful of positives says little
};

struct ColumnGap {
  std::string column;
  bool is_asked = false;  // in data.by
  std::vector<ShownGroup> groups{};
  // Among the compared groups, if there are two.
  std::optional<std::size_t> highest{}, lowest{};
  // That chance alone would part them so far, allowing for all the pairs and columns looked at.
  double p_value = 1;

  double gap() const { return highest ? groups[*highest].share - groups[*lowest].share : 0; }
  bool is_beyond_chance() const { return p_value < 0.05; }
};

struct Gaps {
  std::vector<ColumnGap> columns{};  // those of data.by first, and then the clearest gaps
  // The one verdict of checked rows on whether labeling is biased, which no gap contradicts.
  std::optional<double> p_value{};
  std::vector<std::string> missed{};  // whom it concerns: "higher age", "region=west"
};
Gaps gaps_of(const inference::Summary& summary);

// Whole numbers, each within 1 of its value, that add up to the rounded sum (largest remainders).
std::vector<double> apportioned(const std::vector<double>& values, double total);

}  // namespace propense::report
