// Parts of a table without a single label, where the other columns lead one to expect many: a site
// that never labels, or the newest rows. Labels cannot tell them from parts without positives.
#pragma once

#include <string>
#include <vector>

#include "inference/refits.hpp"
#include "statistics/intervals.hpp"

namespace propense::inference {

// All such rows of one column.
struct Hole {
  std::string column;
  std::vector<std::string> levels{};          // "" stands for a blank cell
  std::vector<statistics::Interval> spans{};  // of numbers or dates, with their ends
  double positive_share = 0;                  // of its rows, if they are only not labeled
};

// Largest first. `label_model` says how many labels the other columns lead one to expect.
std::vector<Hole> find_holes(const fitting::Fit& fit, const Refitter& refitter,
                             const fitting::MethodSpec& label_model);

// One flag a row.
std::vector<bool> rows_in(std::span<const Hole> holes, const tables::Table& table);

// A fit to the other rows and columns, by which the holes hold positives that nobody labeled. Gives
// the holes their shares of those.
Refit refit_as_unlabeled(std::span<Hole> holes, const fitting::Fit& fit, const Refitter& refitter,
                         const fitting::MethodSpec& method);

Notice notice_of(const Hole& hole, const tables::Table& table);

}  // namespace propense::inference
