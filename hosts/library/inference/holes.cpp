#include "inference/holes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "inference/grouping.hpp"
#include "propense/numerics/label_gaps.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"

namespace propense::inference {
namespace {

using numerics::LabeledValue;
using tables::ColumnKind;

// Each suspect column costs a fit.
constexpr std::size_t most_suspects = 8;
// With a smaller share of the labels missing, no reading moves.
constexpr double least_missing_share = 0.02;

struct Suspect {
  Hole hole;
  double missing_share = 0;
};

// Of a category, or of a blank cell; a number has none.
std::optional<std::string_view> level_of(const tables::Column& column, std::int64_t row) {
  const bool is_number = column.kind != ColumnKind::category && !std::isnan(column.numbers[row]);
  return is_number ? std::nullopt : std::optional(column.word_at(row));
}

// `cells` has the labels and the exposure of each of `rows`.
Suspect gaps_in(const tables::Column& column, std::span<const std::int64_t> rows,
                std::span<const LabeledValue> cells, double columns) {
  std::map<std::string_view, LabeledValue> levels;
  std::vector<LabeledValue> numbers;
  numbers.reserve(rows.size());
  LabeledValue all;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const auto level = level_of(column, rows[k]);
    for (auto* sum :
         {level ? &levels[*level] : &numbers.emplace_back(LabeledValue{column.numbers[rows[k]]}),
          &all}) {
      sum->labels += cells[k].labels;
      sum->exposure += cells[k].exposure;
    }
  }
  Suspect found{{column.name}};
  for (const auto& [level, own] : levels) {
    if (own.labels > 0) continue;
    const std::array sides{LabeledValue{0, all.labels, all.exposure - own.exposure},
                           LabeledValue{1, 0, own.exposure}};
    for (const auto& gap : numerics::label_gaps(sides, columns * std::ssize(levels))) {
      found.hole.levels.emplace_back(level);
      found.missing_share += gap.missing_labels / all.labels;
    }
  }
  for (const auto& gap : numerics::label_gaps(numbers, columns)) {
    // Labels that lag behind the rows thin out before they stop.
    if (!gap.is_abrupt && column.kind != ColumnKind::date) continue;
    auto& span = found.hole.spans.emplace_back(statistics::Interval{gap.high, gap.low});
    for (const LabeledValue& cell : numbers) {
      if (gap.holds(cell.value))
        span = {std::min(span.low, cell.value), std::max(span.high, cell.value)};
    }
    found.missing_share += gap.missing_labels / all.labels;
  }
  return found;
}

// No chances mean equal ones.
std::vector<LabeledValue> cells_of(const fitting::Evidence& evidence, double design_effect,
                                   std::span<const double> chances = {}) {
  std::vector<LabeledValue> cells(evidence.labels.size());
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const double weight = (evidence.weights.empty() ? 1 : evidence.weights[k]) / design_effect;
    cells[k] = {0, weight * evidence.labels[k], weight * (chances.empty() ? 1 : chances[k])};
  }
  return cells;
}

const tables::Column& column_of(const Hole& hole, const tables::Table& table) {
  const auto found = std::ranges::find(table.columns, hole.column, &tables::Column::name);
  if (found != table.columns.end()) return *found;
  throw InputError("the table has no column " + runtime::in_quotes(hole.column));
}

bool is_within(std::span<const statistics::Interval> spans, double low, double high) {
  return std::ranges::any_of(spans,
                             [&](auto span) { return span.low <= high && low <= span.high; });
}

// Few labels cannot show whether labeling ends abruptly at a span of numbers. Where a class fades
// out instead, the other columns mark those rows too, once they may learn from them.
bool fades_out(const Hole& hole, const fitting::Fit& fit, const Refitter& refitter,
               const fitting::MethodSpec& label_model) {
  constexpr std::int64_t labels_to_show_an_edge = 100;
  const tables::Column& column = column_of(hole, fit.data.features);
  if (hole.spans.empty() || column.kind == ColumnKind::date ||
      std::ranges::count(fit.data.facts.label, 1.0) >= labels_to_show_an_edge)
    return false;
  const Refit others = refitter.refit_without(label_model, std::vector<bool>(fit.data.rows),
                                              fit.model.encoder.columns_of({hole.column}));
  std::array<std::vector<double>, 2> chances;  // outside the spans, and inside
  for (std::size_t k = 0; k < others.rows.size(); ++k) {
    const double value = column.numbers[others.rows[k]];
    chances[is_within(hole.spans, value, value) ? 1 : 0].push_back(others.scores.p_positive[k]);
  }
  return statistics::mean(chances[1]) < statistics::mean(chances[0]) / 2;
}

Refit refit_around(std::span<const Hole> holes, const fitting::Fit& fit, const Refitter& refitter,
                   const fitting::MethodSpec& method) {
  std::vector<std::string> names;
  for (const Hole& hole : holes) names.push_back(hole.column);
  return refitter.refit_without(method, rows_in(holes, fit.data.features),
                                fit.model.encoder.columns_of(names));
}

}  // namespace

std::vector<Hole> find_holes(const fitting::Fit& fit, const Refitter& refitter,
                             const fitting::MethodSpec& label_model) {
  const tables::Table& table = fit.data.features;
  const Sample& sample = refitter.sample();
  const auto columns = static_cast<double>(table.columns.size());
  const auto rows = runtime::all_rows(fit.data.rows);
  const auto alike = cells_of(fit.design.evidence(label_model), sample.design_effect);
  std::vector<Suspect> suspects(table.columns.size());
  refitter.pool().parallel_for(std::ssize(suspects), [&](std::int64_t j) {
    if (!table.columns[j].is_text) suspects[j] = gaps_in(table.columns[j], rows, alike, columns);
  });
  std::erase_if(suspects, [](const auto& own) { return own.missing_share < least_missing_share; });
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::missing_share);
  if (suspects.size() > most_suspects) suspects.resize(most_suspects);

  // What the other columns explain is no hole.
  std::vector<Hole> holes;
  for (Suspect& suspect : suspects) {
    Hole& hole = suspect.hole;
    // Several columns may mark the same rows, as when they are blank together.
    const auto is_known = rows_in(holes, table);
    const auto is_inside = rows_in({&hole, 1}, table);
    if (std::ranges::equal(is_inside, is_known, std::less_equal())) continue;
    // A column that gives the label away leaves no unlabeled row to compare with.
    if (std::ranges::equal(is_inside, fit.data.facts.label, std::not_equal_to())) continue;
    if (fades_out(hole, fit, refitter, label_model)) hole.spans.clear();
    if (hole.levels.empty() && hole.spans.empty()) continue;
    const Refit others = refit_around({&hole, 1}, fit, refitter, label_model);
    const Suspect left =
        gaps_in(column_of(hole, table), sample.rows,
                cells_of(sample.evidence, sample.design_effect, others.scores.p_positive), columns);
    std::erase_if(hole.levels, [&](const auto& level) {
      return std::ranges::count(left.hole.levels, level) == 0;
    });
    std::erase_if(hole.spans,
                  [&](auto span) { return !is_within(left.hole.spans, span.low, span.high); });
    if (left.missing_share >= least_missing_share && !(hole.levels.empty() && hole.spans.empty()))
      holes.push_back(std::move(hole));
  }
  return holes;
}

std::vector<bool> rows_in(std::span<const Hole> holes, const tables::Table& table) {
  std::vector<bool> is_inside(table.rows);
  for (const Hole& hole : holes) {
    const tables::Column& column = column_of(hole, table);
    for (std::int64_t row = 0; row < table.rows; ++row) {
      const auto level = level_of(column, row);
      if (level ? std::ranges::count(hole.levels, *level) > 0
                : is_within(hole.spans, column.numbers[row], column.numbers[row]))
        is_inside[row] = true;
    }
  }
  return is_inside;
}

Refit refit_as_unlabeled(std::span<Hole> holes, const fitting::Fit& fit, const Refitter& refitter,
                         const fitting::MethodSpec& method) {
  Refit refit = refit_around(holes, fit, refitter, method);
  fitting::Prediction& scores = refit.scores;
  for (Hole& hole : holes) {
    const auto is_inside = rows_in({&hole, 1}, fit.data.features);
    std::vector<double> chances;
    for (std::size_t k = 0; k < refit.rows.size(); ++k) {
      if (!is_inside[refit.rows[k]]) continue;
      // Beside a separate sample of positives, the class's chance is p_hidden.
      const double y = (fit.design.is_case_control() ? scores.p_hidden : scores.p_positive)[k];
      scores.p_positive[k] = scores.p_hidden[k] = chances.emplace_back(y);
    }
    hole.positive_share = statistics::mean(chances);
  }
  const fitting::StudyDesign design = fit.design.select(refit.rows);
  refit.level = design.level(scores, design.evidence(method));
  return refit;
}

Notice notice_of(const Hole& hole, const tables::Table& table) {
  constexpr std::size_t most_named = 5;
  tables::Column ends{.kind = column_of(hole, table).kind};
  std::vector<std::string> parts;
  for (const auto& [low, high] : hole.spans) {
    ends.numbers = {low, high};
    parts.push_back(cell_text(ends, 0) + (low < high ? " to " + cell_text(ends, 1) : ""));
  }
  for (const std::string& level : hole.levels)
    parts.push_back(level.empty() ? "blank" : runtime::in_quotes(level));
  if (parts.size() > most_named + 1) {
    parts[most_named] = fmt::format("{} others", parts.size() - most_named);
    parts.resize(most_named + 1);
  }
  // The end of a span is a single row's cell.
  const std::string text = runtime::joined(parts, " or ");
  return {"label_hole",
          {{"rows", std::ranges::count(rows_in({&hole, 1}, table), true)},
           {"values", hole.spans.empty() ? Notice::Value(text) : Notice::Detail{text}}},
          hole.column};
}

}  // namespace propense::inference
