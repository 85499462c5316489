// The rows to check next.
#pragma once

#include "fitting/fit.hpp"
#include "inference/reasons.hpp"
#include "notices/notice.hpp"

namespace propense::inference {

// An open row is an unlabeled one without an answer.
struct HiddenList {
  static constexpr std::size_t reasons_in_a_row = 3;

  struct Row {
    std::int64_t place = 0;  // in the table, from 0
    std::string id;
    double p_hidden = 0;
    Reasons reasons{};
    // Only from a pass over the whole table.
    Entries features{};
    double value = 1, cost = 1;
  };

  // How many of the likeliest open rows a fit's list needs to know.
  static std::size_t depth_for(const fitting::Fit& fit) {
    return std::max<std::size_t>(1000, fit.model.spec.top);
  }

  // Keeps the first `top` of these, which are in order, and explains them. `x` has a row for each.
  // If the model cannot score the rows that reasons need, there are none, and a warning says why.
  void take(std::vector<Row> likeliest, const runtime::Matrix& x, const fitting::Fit& fit,
            Notices& warnings);

  std::vector<Row> rows{};
  std::vector<double> chances{};  // the p_hidden of all that were taken
  std::int64_t open = 0;
  double expected = 0;  // the sum of p_hidden over the open rows
};

// Whether the method takes unlabeled rows for negatives, and nothing else gives a count.
bool only_ranks(const fitting::Fit& fit);
// Whether the values of p_hidden add up to the hidden positives, as chances must.
bool has_chances(const fitting::Fit& fit);

HiddenList list_hidden(const fitting::Fit& fit, Notices& warnings);

// For a fit to a sample: scores and ranks every row of its table, in little memory, and hands the
// lines of scores.csv to `write`. Scratch files go in `folder`.
HiddenList score_whole_table(const fitting::Fit& fit, const std::filesystem::path& folder,
                             runtime::ThreadPool& pool,
                             const std::function<void(std::string_view)>& write, Notices& warnings);

// Only the open rows of such a table with the highest p_hidden * value / cost, without reasons.
std::vector<HiddenList::Row> likeliest_in_whole_table(const fitting::Fit& fit, std::size_t count,
                                                      runtime::ThreadPool& pool);

}  // namespace propense::inference
