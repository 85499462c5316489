#include "experiments/page.hpp"

#include <set>

#include "experiments/figures.hpp"
#include "experiments/glossary.hpp"

namespace propense::experiments {
namespace {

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

// Adds the figure to the page's, and its place among them to the table's.
void add_figure(View& table, View& figures, View figure) {
  table["figures"].push_back(figures.size());
  figures.push_back(std::move(figure));
}

// One metric under one family of labels: the table of the whole family, with its `steps`. Null if
// there is none.
View metric_view(const Results& results, const std::string& family, const Metric& metric,
                 View& figures) {
  std::vector<const Comparison*> tables;
  View steps;
  for (std::size_t k = 0; k < results.tables.size(); ++k) {
    if (results.tables[k].labels.family != family || results.tables[k].metric != &metric) continue;
    tables.push_back(&results.tables[k]);
    steps.push_back(results.view["tables"][k]);
  }
  if (tables.empty()) return {};
  View view = std::move(steps[0]);
  steps.erase(0);
  const Comparison& whole = *tables[0];
  if (!whole.overall.empty() && !whole.ranking().empty() && whole.has_all_pairs())
    add_figure(view, figures, ranks_figure(whole));
  add_figure(view, figures, panels_figure(whole, {tables.begin() + 1, tables.end()}));
  view["changes"] = changes_of(view, steps);
  view["steps"] = std::move(steps);
  view["opens_steps"] = whole.ranking().empty();
  return view;
}

View family_view(const Results& results, std::span<const std::size_t> members, View& figures) {
  const Plan& plan = results.plan;
  const std::string& family = plan.labels[members[0]].title.family;
  View tables;
  bool has_winners = false;
  for (const Metric& metric : plan.metrics) {
    View table = metric_view(results, family, metric, figures);
    if (table.is_null()) continue;
    has_winners = has_winners || !table["contest"].is_null();
    tables.push_back(std::move(table));
  }
  for (std::size_t k = 0; plan.review && !tables.empty() && k < members.size(); ++k)
    add_figure(tables[0], figures, recall_figure(plan, results.cells, members[k]));
  View view = labels_view(plan, members);
  view.update({{"family", family}, {"has_winners", has_winners}, {"tables", std::move(tables)}});
  return view;
}

View trouble_view(const Plan& plan, const Trouble& trouble) {
  std::set<std::string> methods;
  std::set<std::string> sets;
  for (const Cell* cell : trouble.cells) {
    const auto [data, labels, method] = cell->names_in(plan);
    methods.insert(method);
    sets.insert(data);
  }
  return {{"text", trouble.example.text()},
          {"is_failure", trouble.is_failure},
          {"runs", trouble.cells.size()},
          {"has_others", trouble.cells.size() > 1},
          {"methods", methods},
          {"data", sets}};
}

View review_view(const ReviewPlan& review) {
  return {{"goal", review.goal},
          {"rows", review.rows},
          {"is_share", review.rows < 1},
          {"rounds", review.rounds},
          {"recall", review.recall}};
}

}  // namespace

std::string results_page(const Results& results) {
  const Plan& plan = results.plan;
  const auto splits = [](const LabelsEntry& entry) { return entry.fixed.empty(); };
  const auto has_failed = [](const Cell& cell) { return !cell.outcome->failure.empty(); };
  View view{{"method_count", plan.methods.size()},
            {"set_count", plan.data.size()},
            {"labeling_count", plan.labels.size()},
            {"repeats", std::ranges::any_of(plan.labels, splits) ? View(plan.repeats) : View()},
            {"has_folds", plan.has_folds},
            {"max_rows", plan.max_rows ? View(*plan.max_rows) : View()},
            {"test_fraction", plan.test_fraction},
            {"seed", plan.seed},
            {"review", plan.review ? review_view(*plan.review) : View()},
            {"failed_cells", std::ranges::count_if(results.cells, has_failed)},
            {"glossary", glossary_view(plan, results.tables)},
            {"warnings", nullptr}};
  for (const char* shared : {"level", "legend", "caveats"}) view[shared] = results.view[shared];
  for (const bool failures : {true, false}) {
    for (const Trouble& trouble : results.troubles) {
      if (trouble.is_failure == failures) view["warnings"].push_back(trouble_view(plan, trouble));
    }
  }
  View data{{"figures", View::array()}};
  for (const auto& members : plan.families_of_labels()) {
    View& family = view["families"].emplace_back(family_view(results, members, data["figures"]));
    family["place"] = view["families"].size();
  }
  for (const auto& method : plan.methods) data["methods"].push_back(method.title.name);
  return report::render_page("{{>results}}", std::move(view), std::move(data));
}

}  // namespace propense::experiments
