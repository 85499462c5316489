#include "inference/hidden_list.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "fitting/ranked_lines.hpp"
#include "fitting/scores_csv.hpp"
#include "inference/attempt.hpp"

namespace propense::inference {
namespace {

// The likeliest open rows of a stream, with their cells; or those most worth checking.
class Leaders {
 public:
  Leaders(std::size_t depth, bool by_worth) : depth_(depth), by_worth_(by_worth) {}
  // As many as the fit's list and its page need.
  explicit Leaders(const fitting::Fit& fit)
      : Leaders(std::max<std::size_t>(1000, fit.model.spec.top), false) {}

  void offer(const tables::Dataset& data, const runtime::Matrix& x, std::int64_t row,
             double p_hidden) {
    ++open_;
    expected_ += p_hidden;
    const double value = data.facts.value.empty() ? 1 : data.facts.value[row];
    const double cost = data.facts.cost.empty() ? 1 : data.facts.cost[row];
    const std::int64_t place = data.sampling ? data.sampling->places[row] : data.rows_before + row;
    const Key key{-p_hidden * (by_worth_ ? value / cost : 1), place};
    if (kept_.size() == depth_ && key > kept_.rbegin()->first) return;
    kept_[key] = {place, data.id(row), p_hidden, {}, entries_of(x, row), value, cost};
    if (kept_.size() > depth_) kept_.erase(std::prev(kept_.end()));
  }

  std::vector<HiddenList::Row> rows() && {
    std::vector<HiddenList::Row> rows;
    rows.reserve(kept_.size());
    for (auto& entry : kept_) rows.push_back(std::move(entry.second));
    return rows;
  }

  HiddenList explained(const fitting::Fit& fit, Notices& warnings) && {
    HiddenList list{.open = open_, .expected = expected_};
    list.rows = std::move(*this).rows();
    for (const auto& row : list.rows) list.chances.push_back(row.p_hidden);
    list.rows.resize(std::min<std::size_t>(list.rows.size(), fit.model.spec.top));
    if (list.rows.empty()) return list;
    runtime::Matrix x = empty_like(fit.x);
    for (auto& row : list.rows) append_row(x, std::exchange(row.features, {}));
    attempt("the reasons", warnings, [&] {
      auto reasons = Explainer(fit.model, HiddenList::reasons_in_a_row).explain(x);
      for (std::size_t k = 0; k < reasons.size(); ++k) list.rows[k].reasons = std::move(reasons[k]);
    });
    return list;
  }

 private:
  using Key = std::pair<double, std::int64_t>;  // what it is ranked by, negated; and the place

  std::size_t depth_;
  bool by_worth_;
  std::map<Key, HiddenList::Row> kept_;
  std::int64_t open_ = 0;
  double expected_ = 0;
};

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

// The second reading of a table that was sampled for its fit. Hands `visit` each batch with its
// scores, in which a checked row has its answer.
template <class Visit>
Notices offer_whole_table(const fitting::Fit& fit, Leaders& leaders, const Visit& visit) {
  const tables::Sampling& sampling = *fit.data.sampling;
  std::map<std::int64_t, double> answers;  // by place
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (fit.has_answer(row)) answers[sampling.places[row]] = fit.checks->answer[row];
  }
  tables::DataSpec spec = fit.model.spec.data;
  spec.weight = spec.strata = spec.cluster = spec.known = spec.verified = "";
  std::int64_t rows = 0;
  Notices notices = fit.model.score_batches(spec, [&](const auto& batch, auto scores) {
    for (std::int64_t row = 0; row < batch.data.rows; ++row) {
      if (batch.data.facts.label[row] == 1) continue;
      if (const auto answer = answers.find(rows + row); answer != answers.end()) {
        scores.p_hidden[row] = answer->second;
      } else {
        leaders.offer(batch.data, batch.x, row, scores.p_hidden[row]);
      }
    }
    visit(batch.data, scores);
    rows += batch.data.rows;
  });
  if (rows == sampling.table_rows) return notices;
  throw InputError(fmt::format("{}: changed during the fit, from {} rows to {}", spec.source_name(),
                               sampling.table_rows, rows));
}

}  // namespace

bool only_ranks(const fitting::Fit& fit) {
  return fit.basis() == fitting::Basis::assumption && fit.own_scores.propensity.empty() &&
         fit.model_level.hidden < 0.25 * fit.design.hidden_by(fit.own_scores);
}

bool has_chances(const fitting::Fit& fit) {
  const double by_scores = fit.design.hidden_by(fit.scores);
  return !only_ranks(fit) &&
         std::abs(by_scores - fit.level.hidden) <= 0.25 * std::max(by_scores, fit.level.hidden);
}

HiddenList list_hidden(const fitting::Fit& fit, Notices& warnings) {
  Leaders leaders(fit);
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (fit.data.facts.label[row] == 0 && !fit.has_answer(row))
      leaders.offer(fit.data, fit.x, row, fit.scores.p_hidden[row]);
  }
  return std::move(leaders).explained(fit, warnings);
}

HiddenList score_whole_table(const fitting::Fit& fit, const std::filesystem::path& folder,
                             runtime::ThreadPool& pool,
                             const std::function<void(std::string_view)>& write,
                             Notices& warnings) {
  fitting::RankedLines ranked(folder, 1 << 19, pool);
  Leaders leaders(fit);
  const Notices beyond = offer_whole_table(fit, leaders, [&](const auto& data, const auto& scores) {
    const auto lines = lines_of(data, scores, pool);
    for (std::int64_t row = 0; row < data.rows; ++row)
      ranked.add(lines[row], data.facts.label[row] == 1 ? std::nan("") : scores.p_hidden[row]);
  });
  for (const Notice& notice : beyond) {
    if (std::ranges::count(warnings, notice) == 0)
      warnings.push_back(notice.within("beyond the sample"));
  }
  std::move(ranked).write(write);
  return std::move(leaders).explained(fit, warnings);
}

std::vector<HiddenList::Row> likeliest_in_whole_table(const fitting::Fit& fit, std::size_t count) {
  Leaders leaders(count, true);
  offer_whole_table(fit, leaders, [](const auto&, const auto&) {});
  return std::move(leaders).rows();
}

}  // namespace propense::inference
