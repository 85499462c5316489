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
    Entries features{};  // not kept once the row has its reasons
    double value = 1, cost = 1;
  };

  std::vector<Row> rows{};
  std::vector<double> chances{};  // the p_hidden of the likeliest, of which `rows` may be fewer
  std::int64_t open = 0;
  double expected = 0;  // the sum of p_hidden over the open rows
};

// Whether the method takes unlabeled rows for negatives, and nothing else gives a count.
bool only_ranks(const fitting::Fit& fit);
// Whether the values of p_hidden add up to the hidden positives, as chances must.
bool has_chances(const fitting::Fit& fit);

// If the model cannot score the rows that reasons need, there are none, and a warning says why.
HiddenList list_hidden(const fitting::Fit& fit, Notices& warnings);

// For a fit to a sample: scores and ranks every row of its table, in little memory, and hands the
// lines of scores.csv to `write`. Scratch files go in `folder`.
HiddenList score_whole_table(const fitting::Fit& fit, const std::filesystem::path& folder,
                             runtime::ThreadPool& pool,
                             const std::function<void(std::string_view)>& write, Notices& warnings);

// Only the open rows of such a table with the highest p_hidden * value / cost, without reasons.
std::vector<HiddenList::Row> likeliest_in_whole_table(const fitting::Fit& fit, std::size_t count);

}  // namespace propense::inference
