#include "experiments/page.hpp"

#include <fmt/format.h>

#include "experiments/caveats.hpp"
#include "experiments/figures.hpp"
#include "experiments/glossary.hpp"
#include "experiments/paired_tests.hpp"
#include "experiments/table_view.hpp"

namespace propense::experiments {
namespace {

using Tables = std::vector<const Comparison*>;

View counted(std::size_t count) { return {{"count", count}, {"is_plural", count != 1}}; }

// An average over a sweep can hide that the first place changes hands, or be missing altogether.
View changes_of(const View& whole, const View& steps) {
  std::vector<std::pair<View, std::size_t>> wins;
  for (const View& step : steps) {
    if (step["contest"].is_null()) continue;
    const View& best = step["contest"]["best"];
    const auto found = std::ranges::find(wins, best, [](const auto& win) { return win.first; });
    ++(found != wins.end() ? *found : wins.emplace_back(best, 0)).second;
  }
  View changes = View::array();
  const View& contest = whole["contest"];
  if (wins.size() == 1 && !contest.is_null() && wins[0].first == contest["best"]) return changes;
  for (const auto& [best, times] : wins) changes.push_back({{"best", best}, {"times", times}});
  return changes;
}

// One metric under one family of labels: the table of the whole family, with its `steps`.
View family_view(const Comparison& whole, const Tables& steps, View& figures) {
  View view = view_of(whole);
  View step_views = View::array();
  for (const Comparison* step : steps) step_views.push_back(view_of(*step));
  View places = View::array();
  const auto place = [&](View figure) {
    places.push_back(figures.size());
    figures.push_back(std::move(figure));
  };
  if (!whole.overall.empty() && !whole.ranking().empty() && whole.has_all_pairs())
    place(ranks_figure(whole));
  place(panels_figure(whole, steps));
  view["changes"] = changes_of(view, step_views);
  view["steps"] = std::move(step_views);
  view["figures"] = places;
  view["opens_steps"] = whole.ranking().empty();
  return view;
}

std::size_t failed_cells(const Plan& plan, std::span<const Comparison> tables) {
  std::size_t failed = 0;
  for (const Comparison& table : tables) {
    if (table.metric != plan.metrics[0] || table.settings > 1) continue;
    for (const auto& row : table.rows) {
      for (const auto& entry : row.entries) failed += entry.failed;
    }
  }
  return failed;
}

}  // namespace

std::string results_page(const Plan& plan, std::span<const Comparison> tables,
                         const std::vector<Trouble>& troubles, std::span<const Cell> cells) {
  View warnings = View::array();
  for (const auto& [text, is_failure, runs, methods, data] : troubles) {
    warnings.push_back({{"text", text},
                        {"is_failure", is_failure},
                        {"runs", runs > 0 ? counted(runs) : View()},
                        {"methods", methods},
                        {"data", data}});
  }
  View figures = View::array();
  View families = View::array();
  for (const auto& members : plan.families_of_labels()) {
    View family = labels_view(plan, members);
    const std::string& name = plan.labels[members[0]].title.family;
    View shown = View::array();
    bool has_winners = false;
    for (const Metric* metric : plan.metrics) {
      Tables chosen;
      for (const Comparison& table : tables) {
        if (table.labels.family == name && table.metric == metric) chosen.push_back(&table);
      }
      if (chosen.empty()) continue;
      shown.push_back(family_view(*chosen[0], {chosen.begin() + 1, chosen.end()}, figures));
      shown.back()["is_headline"] = plan.is_headline(*metric);
      shown.back()["decides"] = metric == plan.metrics[0];
      has_winners = has_winners || !chosen[0]->ranking().empty();
    }
    for (std::size_t k = 0; plan.review && !shown.empty() && k < members.size(); ++k) {
      shown[0]["figures"].push_back(figures.size());
      figures.push_back(recall_figure(plan, cells, members[k]));
    }
    family.update({{"family", name}, {"place", families.size() + 1}, {"has_winners", has_winners}});
    family["tables"] = std::move(shown);
    families.push_back(std::move(family));
  }
  const auto splits = [](const LabelsEntry& entry) { return entry.fixed.empty(); };
  const std::size_t failed = failed_cells(plan, tables);
  View view{{"method_count", counted(plan.methods.size())},
            {"set_count", counted(plan.data.size())},
            {"labeling_count", counted(plan.labels.size())},
            {"repeats", std::ranges::any_of(plan.labels, splits) ? counted(plan.repeats) : View()},
            {"has_folds", plan.has_folds},
            {"max_rows", plan.max_rows ? View(*plan.max_rows) : View()},
            {"test_percent", fmt::format("{:g}", 100 * plan.test_fraction)},
            {"seed", plan.seed},
            {"failed_cells", failed > 0 ? counted(failed) : View()},
            {"caveats", texts_of(caveats_of(plan))},
            {"warnings", warnings},
            {"legend", legend()},
            {"level", std::lround(100 * significance_level)},
            {"glossary", glossary_view(plan, tables)}};
  view["review"] = nullptr;
  if (const auto& review = plan.review) {
    view["review"] = {
        {"goal", review->goal},
        {"rows", fmt::format("{:g}", review->rows < 1 ? 100 * review->rows : review->rows)},
        {"is_share", review->rows < 1},
        {"rounds", review->rounds > 0 ? counted(std::llround(review->rounds)) : View()},
        {"recall", fmt::format("{:g}", 100 * review->recall)}};
  }
  view["families"] = std::move(families);
  View data{{"figures", std::move(figures)}};
  for (const auto& method : plan.methods) data["methods"].push_back(method.title.name);
  return report::render_page("{{>results}}", std::move(view), std::move(data));
}

}  // namespace propense::experiments
