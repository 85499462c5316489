// In the critical-difference diagram, the bars follow the pairwise tests and not Nemenyi's fixed
// distance, so that they never contradict a table's dagger.
#include "experiments/figures.hpp"

#include "experiments/paired_tests.hpp"
#include "statistics/metrics.hpp"

namespace propense::experiments {

namespace {

View point_of(View at, const Comparison::Entry& entry) {
  return {{"at", std::move(at)},
          {"mean", entry.mean},
          {"error", entry.standard_error},
          {"text", estimate_text(entry)}};
}

}  // namespace

View panels_figure(const Comparison& whole, std::vector<const Comparison*> steps) {
  const auto position = [](const Comparison* step) { return step->labels.position; };
  const bool is_curve = !steps.empty() && std::ranges::all_of(steps, [&](const Comparison* step) {
    return position(step).has_value();
  });
  if (!is_curve) steps = {&whole};
  std::ranges::sort(steps, {}, position);

  std::map<std::pair<const Comparison*, std::string>, std::size_t> columns;
  for (const Comparison* step : steps) {
    for (std::size_t k = 0; k < step->methods.size(); ++k) columns[{step, step->methods[k]}] = k;
  }
  // The row after the last is the mean.
  const auto series_of = [&](std::size_t row) {
    View series = View::array();
    for (const auto& method : whole.methods) {
      View& points = series.emplace_back(View::array());
      for (const Comparison* step : steps) {
        const auto& entries = row < step->rows.size() ? step->rows[row].entries : step->overall;
        const auto column = columns.find({step, method});
        const auto entry = column != columns.end() ? entries[column->second] : Comparison::Entry{};
        points.push_back(point_of(position(step).value_or(0), entry));
      }
    }
    return series;
  };
  View panels = View::array();
  for (std::size_t row = 0; row < whole.rows.size(); ++row) {
    panels.push_back({{"data", whole.rows[row].name}, {"series", series_of(row)}});
  }
  return {{"kind", "panels"},
          {"metric", whole.metric->title},
          {"axis", is_curve ? View(steps[0]->labels.axis) : View()},
          {"methods", whole.methods},
          {"mean", whole.overall.empty() ? View() : series_of(whole.rows.size())},
          {"panels", panels}};
}

View recall_figure(const Plan& plan, std::span<const Cell> cells, std::size_t labels) {
  // By data set and method, and then by point: each repeat's rows read, and its recall.
  using Points = std::vector<std::array<std::vector<double>, 2>>;
  std::map<std::size_t, std::vector<Points>> curves;
  for (const auto& [problem, method, outcome] : cells) {
    if (problem.labels != labels || outcome->curve.empty()) continue;
    auto& of_data = curves[problem.data];
    of_data.resize(plan.methods.size(), Points(outcome->curve.size()));
    for (std::size_t k = 0; k < outcome->curve.size(); ++k) {
      for (const int axis : {0, 1}) of_data[method][k][axis].push_back(outcome->curve[k][axis]);
    }
  }
  View figure{{"kind", "panels"},
              {"metric", "Recall"},
              {"axis", "rows read"},
              {"mean", nullptr},
              {"panels", View::array()}};
  for (const auto& method : plan.methods) figure["methods"].push_back(method.title.name);
  const Title& title = plan.labels[labels].title;
  for (const auto& [data, methods] : curves) {
    const auto& ran = *std::ranges::find_if(methods, [](auto& own) { return !own[0][0].empty(); });
    View series;
    for (const Points& points : methods) {
      View& line = series.emplace_back();
      for (std::size_t k = 0; k < points.size(); ++k) {
        line.push_back(
            point_of(std::llround(statistics::mean(ran[k][0])), {statistics::mean(points[k][1])}));
      }
    }
    const std::string setting = title.name == title.family ? "" : ", " + title.name;
    figure["panels"].push_back(
        {{"data", plan.data[data].title.name + setting}, {"series", series}});
  }
  return figure;
}

View ranks_figure(const Comparison& table) {
  const auto order = table.ranking();
  View methods = View::array();
  for (const auto k : order) {
    const auto& entry = table.overall[k];
    View differs = View::array();
    for (const auto other : order) {
      if (entry.p_values[other] < significance_level) differs.push_back(table.methods[other]);
    }
    methods.push_back({{"name", table.methods[k]},
                       {"rank", entry.rank},
                       {"text", rank_text(entry)},
                       {"failed", entry.standing == Standing::failed},
                       {"differs", differs}});
  }
  return {{"kind", "ranks"},           {"metric", table.metric->title},
          {"methods", methods},        {"alike", table.alike()},
          {"sets", table.rows.size()}, {"needed", table.overall[order[0]].needed}};
}

}  // namespace propense::experiments
