#include "experiments/results_view.hpp"

#include <fmt/format.h>

#include <cmath>

#include "experiments/paired_tests.hpp"

namespace propense::experiments {
namespace {

using Entry = Comparison::Entry;

std::string number(double value, int decimals) {
  return std::isnan(value) ? "" : fmt::format("{:.{}f}", value, decimals);
}

std::string as_it_is(std::string_view text) { return std::string(text); }

// A tight table sets what follows the number, its `rest`, on a second line.
View cell_view(const std::string& text, const Entry& judged) {
  const auto space = std::min(text.find(' '), text.size());
  return {{"text", text},
          {"number", text.substr(0, space)},
          {"rest", text.substr(std::min(space + 1, text.size()))},
          {"is_best", judged.is_best()},
          {"is_worse", judged.standing == Standing::worse},
          {"is_untold", judged.standing == Standing::too_few},
          {"needed", judged.needed}};
}

// What the repeats show of the winner, for when the data sets are too few to show anything.
View within_data_sets(const Comparison& table, std::size_t winner) {
  std::size_t tested = 0;
  std::size_t won = 0;
  for (const auto& row : table.rows) {
    const auto count = [&](Standing standing) {
      return std::ranges::count(row.entries, standing, &Entry::standing);
    };
    if (count(Standing::worse) + count(Standing::undecided) == 0) continue;
    ++tested;
    const auto open = count(Standing::best) + count(Standing::undecided) + count(Standing::too_few);
    if (row.entries[winner].is_best() && open == 1) ++won;
  }
  return tested > 0 ? View{{"won", won > 0 ? View(won) : View()}} : View();
}

// For each rival that is still open, the repeats or data sets that would likely settle it.
View settling_view(const Comparison& table, const std::vector<Entry>& entries) {
  View rivals = View::array();
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const Entry& entry = entries[k];
    if (entry.standing != Standing::undecided && entry.standing != Standing::too_few) continue;
    if (std::isnan(entry.p_value)) continue;  // one difference has no spread to go by
    rivals.push_back({{"item", table.methods[k]}, {"count", entry.settling}});
  }
  return rivals;
}

// Null if no two methods were ranked.
View contest_view(const Comparison& table) {
  const auto order = table.ranking();
  if (order.empty()) return {};
  const auto named = [&](Standing standing) {
    std::vector<std::string> names;
    for (const auto k : order) {
      if (table.deciding()[k].standing == standing) names.push_back(table.methods[k]);
    }
    return names;
  };
  const auto best = named(Standing::best);
  const auto worse = named(Standing::worse);
  const auto undecided = named(Standing::undecided);
  const bool is_tie = best.size() > 1;
  return {{"best", best},
          {"worse", worse},
          {"undecided", undecided},
          {"too_few", named(Standing::too_few)},
          {"failed", named(Standing::failed)},
          {"is_tie", is_tie},
          {"all_tie", best.size() == order.size()},
          {"beaten", worse.size()},
          {"rivals", order.size() - 1},
          {"beats_all", worse.size() + 1 == order.size()},
          {"beats_all_of_several", worse.size() + 1 == order.size() && worse.size() > 1},
          {"has_evidence", !worse.empty() || !undecided.empty()},
          {"needed", table.deciding()[order[0]].needed},
          {"settling", settling_view(table, table.deciding())},
          {"within", table.overall.empty() || is_tie ? View() : within_data_sets(table, order[0])}};
}

View table_view(const Plan& plan, const Comparison& table) {
  View body = View::array();
  bool has_results = false;
  for (const auto& row : table.rows) {
    View cells = View::array();
    for (const Entry& entry : row.entries) {
      cells.push_back(cell_view(estimate_text(entry), entry));
      has_results = has_results || !std::isnan(entry.mean);
    }
    body.push_back({{"name", row.name},
                    {"cells", std::move(cells)},
                    {"settling", settling_view(table, row.entries)}});
  }
  View means;
  View ranks;
  for (const Entry& entry : table.overall) {
    means.push_back(cell_view(estimate_text(entry), {}));
    ranks.push_back(cell_view(rank_text(entry), entry));
  }
  View foot = View::array();
  if (!table.overall.empty()) foot.push_back({{"name", "mean"}, {"cells", means}});
  if (std::ranges::any_of(table.overall, &Entry::is_best))
    foot.push_back({{"name", "average rank"}, {"cells", ranks}});
  constexpr std::ptrdiff_t headlines = 3;  // the metrics that are shown where room is short
  return {{"metric", view_of(*table.metric)},
          {"decides", table.metric == plan.metrics.data()},
          {"is_headline", table.metric - plan.metrics.data() < headlines},
          {"labels", table.labels.name},
          {"averaged", table.settings > 1 ? View(table.settings) : View()},
          {"sets", table.overall.empty() ? View() : View(table.rows.size())},
          {"methods", table.methods},
          {"body", std::move(body)},
          {"foot", std::move(foot)},
          {"has_results", has_results},
          {"contest", contest_view(table)}};
}

// What a reader of this experiment's tables must be told. Most have none.
Notices caveats_of(const Plan& plan) {
  Notices caveats;
  const auto add = [&](bool applies, const char* code, Notice::Values values = {}) {
    if (applies) caveats.emplace_back(code, std::move(values));
  };
  add(plan.knowledge == Knowledge::verified_rows, "judged_by_verified_rows");
  add(plan.knowledge == Knowledge::labels, "judged_by_labels");
  add(std::ranges::count(plan.metrics, "proxy_auc", &Metric::name) > 0, "proxy_auc_favours_bias");
  add(std::ranges::any_of(plan.methods, &MethodEntry::knows_prevalence), "told_the_prevalence",
      {{"mark", std::string(true_prior_mark)}});
  const auto rivals = std::ranges::count(plan.methods, false, &MethodEntry::sees_truth);
  add(std::cmp_greater(rivals, most_paired_methods), "tested_against_the_best",
      {{"most", std::int64_t{most_paired_methods}}});
  return caveats;
}

}  // namespace

Results::Results(const Plan& planned, std::span<const Cell> finished)
    : plan(planned), cells(finished) {
  view = {{"level", significance_level},
          {"caveats", texts_of(caveats_of(plan))},
          {"notes", nullptr},
          {"tables", nullptr}};
  view["legend"] = report::render("{{>legend}}", view, as_it_is);
  for (const Trouble& trouble : troubles) {
    if (trouble.is_failure) view["notes"].push_back(trouble.placed(plan).text());
  }
  for (const Comparison& table : tables) view["tables"].push_back(table_view(plan, table));
}

std::string estimate_text(const Entry& entry) {
  if (std::isnan(entry.mean)) return entry.failed > 0 ? "failed" : "";
  std::string text = number(entry.mean, 3);
  if (!std::isnan(entry.standard_error)) text += " ± " + number(entry.standard_error, 3);
  return entry.failed > 0 ? fmt::format("{} ({} failed)", text, entry.failed) : text;
}

std::string rank_text(const Entry& entry) { return number(entry.rank, 2); }

View view_of(const Metric& metric) {
  return {{"name", metric.name},
          {"title", metric.title},
          {"meaning", metric.meaning},
          {"higher_is_better", metric.higher_is_better}};
}

std::string verdict_of(const View& table) {
  return report::render("{{>winner}}{{>evidence}}", table, as_it_is);
}

}  // namespace propense::experiments
