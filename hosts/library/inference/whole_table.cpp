// The second reading of a table that was sampled for its fit.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "fitting/ranked_lines.hpp"
#include "fitting/scores_csv.hpp"
#include "inference/hidden_list.hpp"
#include "propense/errors.hpp"
#include "tables/batch_reader.hpp"

namespace propense::inference {
namespace {

// The likeliest open rows of a stream, with their cells; or those most worth checking.
class Leaders {
 public:
  Leaders(std::size_t depth, bool by_worth) : depth_(depth), by_worth_(by_worth) {}

  void offer(const tables::BatchReader::Batch& batch, std::int64_t row, double p_hidden) {
    const tables::RowFacts& facts = batch.data.facts;
    const double value = facts.value.empty() ? 1 : facts.value[row];
    const double cost = facts.cost.empty() ? 1 : facts.cost[row];
    const Key key{-p_hidden * (by_worth_ ? value / cost : 1), batch.data.rows_before + row};
    if (kept_.size() == depth_ && key > kept_.rbegin()->first) return;
    kept_[key] = {key.second, batch.data.id(row), p_hidden, {}, entries_of(batch.x, row), value,
                  cost};
    if (kept_.size() > depth_) kept_.erase(std::prev(kept_.end()));
  }

  std::vector<HiddenList::Row> rows() const {
    std::vector<HiddenList::Row> rows;
    rows.reserve(kept_.size());
    for (const auto& entry : kept_) rows.push_back(entry.second);
    return rows;
  }

  void fill(HiddenList& list, const fitting::Fit& fit, Notices& warnings) const {
    runtime::Matrix x{std::ssize(kept_), fit.x.columns, {}, {0}, {}};
    for (const auto& [key, row] : kept_) {
      for (const auto& [column, value] : row.features) {
        x.column_indices.push_back(column);
        x.values.push_back(value);
      }
      x.row_starts.push_back(std::ssize(x.values));
    }
    list.take(rows(), fit.x.is_sparse() ? x : runtime::dense_copy(x.view()), fit, warnings);
  }

 private:
  using Key = std::pair<double, std::int64_t>;  // what it is ranked by, negated; and the place

  std::size_t depth_;
  bool by_worth_;
  std::map<Key, HiddenList::Row> kept_;
};

std::map<std::int64_t, double> answers_by_place(const fitting::Fit& fit) {
  std::map<std::int64_t, double> answers;
  for (std::int64_t row = 0; fit.checks && row < fit.data.rows; ++row) {
    if (fit.checks->has_answer(row))
      answers[fit.data.sampling->places[row]] = fit.checks->answer[row];
  }
  return answers;
}

// Without their ranks.
std::vector<std::string> lines_of(const tables::Dataset& data, const fitting::Prediction& scores,
                                  runtime::ThreadPool& pool) {
  constexpr std::int64_t block = 2048;
  std::vector<std::string> lines(data.rows);
  pool.parallel_for((data.rows + block - 1) / block, [&](std::int64_t task) {
    std::string line;
    for (auto row = task * block; row < std::min(data.rows, (task + 1) * block); ++row) {
      line.clear();
      fitting::append_scores(line, data, scores, row);
      lines[row] = line;
    }
  });
  return lines;
}

// Hands `visit` each batch with its scores, in which a checked row has its answer.
template <class Visit>
void score_batches(const fitting::Fit& fit, runtime::ThreadPool& pool, Leaders& leaders,
                   HiddenList& list, Notices& warnings, const Visit& visit) {
  tables::DataSpec spec = fit.model.spec.data;
  spec.weight = spec.strata = spec.cluster = spec.known = spec.verified = "";
  tables::BatchReader reader(spec, fit.model.encoder, pool);
  const auto answers = answers_by_place(fit);
  std::set<std::string> of_plugins;
  std::int64_t rows = 0;
  while (const auto batch = reader.next()) {
    const tables::Dataset& data = batch->data;
    auto scores = fit.model.predict(batch->x, of_plugins);
    for (std::int64_t row = 0; row < data.rows; ++row) {
      if (data.facts.label[row] == 1) continue;
      if (const auto answer = answers.find(rows + row); answer != answers.end()) {
        scores.p_hidden[row] = answer->second;
        continue;
      }
      ++list.open;
      list.expected += scores.p_hidden[row];
      leaders.offer(*batch, row, scores.p_hidden[row]);
    }
    visit(data, scores);
    rows += data.rows;
  }
  if (rows != fit.data.sampling->table_rows) {
    throw InputError(fmt::format("{}: changed during the fit, from {} rows to {}",
                                 spec.source_name(), fit.data.sampling->table_rows, rows));
  }
  Notices beyond = reader.warnings();
  fitting::add_component_warnings(beyond, of_plugins);
  for (const Notice& notice : beyond) {
    if (std::count(warnings.begin(), warnings.end(), notice) == 0)
      warnings.push_back(notice.within("beyond the sample"));
  }
}

}  // namespace

HiddenList score_whole_table(const fitting::Fit& fit, const std::filesystem::path& folder,
                             runtime::ThreadPool& pool,
                             const std::function<void(std::string_view)>& write,
                             Notices& warnings) {
  fitting::RankedLines ranked(folder, 1 << 19, pool);
  Leaders leaders(HiddenList::depth_for(fit), false);
  HiddenList list;
  score_batches(fit, pool, leaders, list, warnings, [&](const auto& data, const auto& scores) {
    const auto lines = lines_of(data, scores, pool);
    for (std::int64_t row = 0; row < data.rows; ++row)
      ranked.add(lines[row], data.facts.label[row] == 1 ? std::nan("") : scores.p_hidden[row]);
  });
  std::move(ranked).write(write);
  leaders.fill(list, fit, warnings);
  return list;
}

std::vector<HiddenList::Row> likeliest_in_whole_table(const fitting::Fit& fit, std::size_t count,
                                                      runtime::ThreadPool& pool) {
  Leaders leaders(count, true);
  HiddenList totals;
  Notices said_when_scoring;
  score_batches(fit, pool, leaders, totals, said_when_scoring, [](const auto&, const auto&) {});
  return leaders.rows();
}

}  // namespace propense::inference
