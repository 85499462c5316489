#include "client/memory_input.hpp"

#include <fmt/core.h>

#include <cmath>

#include "runtime/text.hpp"
#include "table/cells/words.hpp"
#include "table/screening.hpp"
#include "table/table_builder.hpp"

namespace propense {
namespace {

using detail::LabelsState;
using detail::TableState;
using Given = TableState::Column::Given;

// Copies of a handle share their state, so a change to one makes its own first.
template <class State>
State& unshared(std::shared_ptr<State>& state) {
  if (state.use_count() > 1) state = std::make_shared<State>(*state);
  return *state;
}

void add_column(TableState& table, std::string_view name, TableState::Column column) {
  if (table.matrix) throw InputError("columns cannot be added to a table that is a matrix");
  const auto length = std::ssize(column.numbers) + std::ssize(column.codes);
  if (length != table.rows) {
    throw InputError(fmt::format("column {} has {}, and the table {}", runtime::in_quotes(name),
                                 table::counted(length, "value"),
                                 table::counted(table.rows, "row")));
  }
  table.names.emplace_back(name);
  table.columns.push_back(std::make_shared<TableState::Column>(std::move(column)));
}

template <class IsValid>
std::vector<double> checked(std::span<const double> values, std::size_t rows, const char* what,
                            const char* expected, const IsValid& is_valid) {
  if (values.size() != rows) {
    throw InputError(fmt::format("{}: {} for {}", what, table::counted(std::ssize(values), "value"),
                                 table::counted(static_cast<std::int64_t>(rows), "label")));
  }
  const auto bad = std::ranges::find_if_not(values, is_valid);
  if (bad == values.end()) return {values.begin(), values.end()};
  throw InputError(fmt::format("{}: row {}: expected {}, not {}", what, bad - values.begin() + 1,
                               expected, *bad));
}

table::Table typed(const TableState& given, const table::DataSpec& spec,
                   std::vector<std::string>& warnings) {
  if (given.matrix) return table::table_from_matrix(*given.matrix, given.names, warnings, spec);
  table::TableBuilder builder(given.rows, spec);
  for (std::size_t j = 0; j < given.columns.size(); ++j) {
    const auto& [kind, numbers, codes, texts] = *given.columns[j];
    if (kind == Given::numbers) builder.add_numbers(given.names[j], numbers);
    if (kind == Given::categories) builder.add_categories(given.names[j], codes, texts);
    if (kind == Given::texts) builder.add_texts(given.names[j], codes, texts);
  }
  return std::move(builder).finish(warnings);
}

}  // namespace

Table::Table(const propense_matrix& matrix, std::span<const std::string> names,
             std::shared_ptr<const void> owner)
    : Table(matrix.rows) {
  if (matrix.size < offsetof(propense_matrix, row_starts)) {
    throw InputError("the matrix's `size` must be sizeof(propense_matrix)");
  }
  const propense_matrix& view = state_->matrix.emplace(runtime::widened(matrix));
  if (view.layout != PROPENSE_DENSE &&
      (view.layout != PROPENSE_SPARSE_ROWS || view.row_starts == nullptr)) {
    throw InputError("expected a dense matrix, or compressed sparse rows with their starts");
  }
  state_->names = {names.begin(), names.end()};
  state_->owner = std::move(owner);
}

Table::Table(std::int64_t rows) : state_(std::make_shared<TableState>(TableState{rows})) {
  if (rows < 0) throw InputError(fmt::format("a table cannot have {} rows", rows));
}

Table& Table::add_numbers(std::string_view name, std::span<const double> values) {
  add_column(unshared(state_), name, {.numbers = {values.begin(), values.end()}});
  return *this;
}

Table& Table::add_categories(std::string_view name, std::span<const std::int32_t> codes,
                             std::span<const std::string> levels) {
  add_column(unshared(state_), name,
             {Given::categories, {}, {codes.begin(), codes.end()}, {levels.begin(), levels.end()}});
  return *this;
}

Table& Table::add_texts(std::string_view name, std::span<const std::int32_t> codes,
                        std::span<const std::string> texts) {
  add_column(unshared(state_), name,
             {Given::texts, {}, {codes.begin(), codes.end()}, {texts.begin(), texts.end()}});
  return *this;
}

std::int64_t Table::rows() const { return state_->rows; }

Labels::Labels(std::span<const double> labels) : state_(std::make_shared<LabelsState>()) {
  state_->labels = checked(labels, labels.size(), "labels", "1 if labeled, or else 0, -1 or NaN",
                           [](double s) { return s == 1 || s == 0 || s == -1 || std::isnan(s); });
  for (double& s : state_->labels) s = s == 1 ? 1 : 0;
}

Labels& Labels::set_weights(std::span<const double> weights) {
  auto valid = checked(weights, state_->labels.size(), "weights", "a finite number at least 0",
                       [](double weight) { return weight >= 0 && std::isfinite(weight); });
  const auto all_are = [&](double value) {
    return std::ranges::count(valid, value) == std::ssize(valid);
  };
  if (all_are(0)) throw InputError("weights: every weight is zero");
  if (all_are(1)) valid.clear();
  unshared(state_).weights = std::move(valid);
  return *this;
}

Labels& Labels::set_verified(std::span<const double> classes,
                             std::span<const double> probabilities) {
  const std::size_t rows = state_->labels.size();
  auto verified = checked(classes, rows, "verified", "1, 0, or NaN if not checked",
                          [](double y) { return y == 1 || y == 0 || std::isnan(y); });
  auto chances = checked(probabilities, probabilities.empty() ? 0 : rows, "verified probabilities",
                         "a number above 0 and at most 1, or NaN",
                         [](double p) { return (p > 0 && p <= 1) || std::isnan(p); });
  LabelsState& state = unshared(state_);
  state.verified = std::move(verified);
  state.verified_probability = std::move(chances);
  return *this;
}

table::Dataset detail::training_data(const TableState& given, const LabelsState& known,
                                     table::DataSpec spec, runtime::ThreadPool& pool) {
  if (std::ssize(known.labels) != given.rows) {
    throw InputError(fmt::format("{} for a table of {}",
                                 table::counted(std::ssize(known.labels), "label"),
                                 table::counted(given.rows, "row")));
  }
  const auto require_values = [](const char* key, const std::string& column, const auto& values) {
    if (column.empty() || !values.empty()) return;
    throw InputError(
        fmt::format("data.{}: names a column of a file; give its values with the labels", key));
  };
  require_values("verified", spec.verified, known.verified);
  require_values("verified_probability", spec.verified_probability, known.verified_probability);
  for (const auto* role :
       {&spec.label, &spec.id, &spec.truth, &spec.verified, &spec.verified_probability}) {
    if (!role->empty() && table::lists(given.names, *role)) spec.ignore.push_back(*role);
  }
  table::Dataset data{.rows = given.rows,
                      .label = known.labels,
                      .verified = known.verified,
                      .verified_probability = known.verified_probability};
  if (!spec.truth.empty() && !table::lists(given.names, spec.truth)) {
    data.warnings.push_back(
        fmt::format("data.truth: the table has no column {}; if it has the true classes under "
                    "another name, they are a feature",
                    runtime::in_quotes(spec.truth)));
  }
  if (spec.positive) {
    data.warnings.emplace_back(
        "data.positive: applies to files that the model scores, not to the labels that came with "
        "this table");
  }
  data.features = typed(given, spec, data.warnings);
  std::ranges::move(table::leak_warnings(data.features, data.label, pool),
                    std::back_inserter(data.warnings));
  return data;
}

table::Table detail::scoring_features(const TableState& given, const pipeline::Model& model,
                                      std::vector<std::string>& warnings) {
  // The model's types hold, so that a row is read the same way whatever rows come with it.
  table::DataSpec spec{.missing = model.spec.data.missing,
                       .match_case = model.spec.data.match_case};
  const auto& sources = model.encoder.sources();
  const bool is_sparse = given.matrix && given.matrix->layout == PROPENSE_SPARSE_ROWS;
  if (!given.names.empty() && !sources.empty() && !is_sparse) {
    const table::NameIndex index(given.names, "the table");
    std::vector<bool> is_used(given.names.size());
    for (const auto& source : sources) {
      const auto place = index.at(source.name, "that the model was fitted on");
      is_used[place] = true;
      if (given.matrix || given.columns[place]->given == Given::numbers) continue;
      const bool is_category = source.kind == table::ColumnKind::category;
      (is_category ? spec.categorical : spec.numeric).push_back(given.names[place]);
      if (source.date_order != table::DateOrder::guess) spec.dialect.date_order = source.date_order;
    }
    for (std::size_t j = 0; j < is_used.size(); ++j) {
      if (!is_used[j]) spec.ignore.push_back(given.names[j]);
    }
  }
  table::Table features = typed(given, spec, warnings);
  // Scoring reads a column even if a fit would have left it out.
  for (const auto& column : features.left_out)
    std::erase(warnings, table::left_out_warning(column));
  return features;
}

}  // namespace propense
