#include "api/memory_input.hpp"

#include <fmt/format.h>

#include <cmath>

#include "api/access.hpp"
#include "api/booleans.hpp"
#include "runtime/text.hpp"
#include "tables/cells/labels.hpp"
#include "tables/cells/words.hpp"
#include "tables/positives.hpp"
#include "tables/screening.hpp"
#include "tables/table_builder.hpp"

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
                                 tables::counted(length, "value"),
                                 tables::counted(table.rows, "row")));
  }
  table.names.emplace_back(name);
  table.columns.push_back(std::make_shared<TableState::Column>(std::move(column)));
}

template <class IsValid>
std::vector<double> checked(std::span<const double> values, std::size_t rows, const char* what,
                            const char* expected, const IsValid& is_valid) {
  if (values.size() != rows) {
    throw InputError(fmt::format("{}: {} for {}", what,
                                 tables::counted(std::ssize(values), "value"),
                                 tables::counted(static_cast<std::int64_t>(rows), "label")));
  }
  const auto bad = std::ranges::find_if_not(values, is_valid);
  if (bad == values.end()) return {values.begin(), values.end()};
  throw InputError(fmt::format("{}: row {}: expected {}, not {}", what, bad - values.begin() + 1,
                               expected, *bad));
}

std::vector<double> checked(std::span<const double> values, std::size_t rows,
                            std::string_view key) {
  const tables::Role& role = *std::ranges::find(tables::roles, key, &tables::Role::key);
  const auto is_valid = [&](double value) { return tables::objection(role, value) == nullptr; };
  const auto bad = std::ranges::find_if_not(values, is_valid);
  return checked(values, rows, role.key, bad == values.end() ? "" : tables::objection(role, *bad),
                 is_valid);
}

// The cells of a named column, with words as their name codes.
std::vector<double> cells_of(const TableState& table, const std::string& name,
                             const tables::Role& role) {
  const auto place =
      tables::NameIndex(table.names, "the table").at(name, fmt::format("for data.{}", role.key));
  std::vector<double> cells(table.rows);
  if (table.matrix) {
    for (std::int64_t row = 0; row < table.rows; ++row) {
      runtime::for_each_entry(*table.matrix, row, [&](auto column, double value) {
        if (column == place) cells[row] = value;
      });
    }
    return cells;
  }
  const auto& [kind, numbers, codes, texts] = *table.columns[place];
  if (kind == Given::numbers) return numbers;
  if (role.cells != tables::Cells::name) {
    throw InputError(
        fmt::format("data.{}: expected numbers in column {}", role.key, runtime::in_quotes(name)));
  }
  for (std::int64_t row = 0; row < table.rows; ++row) {
    const bool is_there = codes[row] >= 0 && codes[row] < std::ssize(texts);
    cells[row] = is_there ? tables::name_code(texts[codes[row]]) : std::nan("");
  }
  return cells;
}

void group_by_id(tables::Dataset& data, const TableState& table, const std::string& name) {
  tables::Dataset named{.rows = data.rows, .id_name = name};
  for (const double cell : cells_of(table, name, {"id", tables::Cells::name, nullptr, nullptr})) {
    named.ids.push_back(std::isnan(cell) ? "" : fmt::format("{}", cell));
  }
  if (tables::group_repeated_ids(named).empty()) return;
  data.facts.group = std::move(named.facts.group);
  data.warnings.push_back(
      fmt::format("column {} repeats, so rows with the same id are taken for one case",
                  runtime::in_quotes(name)));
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
  state_->label = checked(labels, labels.size(), "labels", "1 if labeled, or else 0, -1 or NaN",
                          [](double s) { return s == 1 || s == 0 || s == -1 || std::isnan(s); });
  if (std::ranges::count(labels, 0.0) > 0 && std::ranges::count(labels, -1.0) > 0) {
    state_->warnings.push_back(tables::two_marks_warning("the labels", "0", "-1"));
  }
  for (double& s : state_->label) s = s == 1 ? 1 : 0;
}

Labels& Labels::set_weights(std::span<const double> weights) {
  auto valid = checked(weights, state_->label.size(), "weights", "a finite number at least 0",
                       [](double weight) { return weight >= 0 && std::isfinite(weight); });
  const auto all_are = [&](double value) {
    return std::ranges::count(valid, value) == std::ssize(valid);
  };
  if (all_are(0)) throw InputError("weights: every weight is zero");
  if (all_are(1)) valid.clear();
  unshared(state_).frequency = std::move(valid);
  return *this;
}

Labels& Labels::set_verified(std::span<const double> classes,
                             std::span<const double> probabilities) {
  const std::size_t rows = state_->label.size();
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

Labels& Labels::set_known(std::span<const double> classes) {
  unshared(state_).known = checked(classes, state_->label.size(), "known");
  return *this;
}

Labels& Labels::set_survey_weights(std::span<const double> weights) {
  unshared(state_).weight = checked(weights, state_->label.size(), "weight");
  return *this;
}

Labels& Labels::set_groups(std::span<const double> numbers) {
  unshared(state_).group = checked(numbers, state_->label.size(), "group");
  return *this;
}

Labels& Labels::set_strata(std::span<const double> numbers) {
  unshared(state_).stratum = checked(numbers, state_->label.size(), "strata");
  return *this;
}

Labels& Labels::set_clusters(std::span<const double> numbers) {
  unshared(state_).cluster = checked(numbers, state_->label.size(), "cluster");
  return *this;
}

Labels& Labels::set_positives(const Table& positives) {
  unshared(state_).positives = std::make_shared<TableState>(detail::Access::state(positives));
  return *this;
}

tables::Table detail::typed_features(const TableState& given, const tables::DataSpec& spec,
                                     Notices& warnings) {
  if (given.matrix) return tables::table_from_matrix(*given.matrix, given.names, warnings, spec);
  tables::TableBuilder builder(given.rows, spec);
  for (std::size_t j = 0; j < given.columns.size(); ++j) {
    const auto& [kind, numbers, codes, texts] = *given.columns[j];
    if (kind == Given::numbers) builder.add_numbers(given.names[j], numbers);
    if (kind == Given::categories) builder.add_categories(given.names[j], codes, texts);
    if (kind == Given::texts) builder.add_texts(given.names[j], codes, texts);
  }
  return std::move(builder).finish(warnings);
}

tables::Dataset detail::training_data(const TableState& given, const LabelsState& known,
                                      tables::DataSpec& stated, runtime::ThreadPool& pool) {
  if (std::ssize(known.label) != given.rows) {
    throw InputError(fmt::format("{} for a table of {}",
                                 tables::counted(std::ssize(known.label), "label"),
                                 tables::counted(given.rows, "row")));
  }
  tables::DataSpec spec = stated;
  tables::Dataset data{.rows = given.rows, .facts = known, .warnings = known.warnings};
  for (const tables::Role& role : tables::roles) {
    const std::string& column = spec.*role.column;
    if (column.empty()) continue;
    const bool is_there = tables::lists(given.names, column);
    if (is_there) spec.ignore.push_back(column);
    if (role.cells == tables::Cells::truth || !(known.*role.values).empty()) continue;
    if (!is_there || std::string_view(role.key).starts_with("verified")) {
      throw InputError(fmt::format(
          "data.{}: names a column of a file; give its values with the labels", role.key));
    }
    data.facts.*role.values = checked(cells_of(given, column, role), given.rows, role.key);
  }
  if (!spec.id.empty() && tables::lists(given.names, spec.id)) {
    spec.ignore.push_back(spec.id);
    if (data.facts.group.empty()) group_by_id(data, given, spec.id);
  }
  if (!spec.truth.empty() && !tables::lists(given.names, spec.truth)) {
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
  data.features = typed_features(given, spec, data.warnings);
  std::ranges::move(tables::leak_warnings(data.features, data.facts.label, pool),
                    std::back_inserter(data.warnings));
  std::ranges::move(tables::code_warnings(data.features, pool), std::back_inserter(data.warnings));
  if (known.positives) {
    const auto encoder = tables::Encoder::fit(data.features, pool);
    tables::Dataset positives{known.positives->rows};
    positives.features = scoring_features(*known.positives, encoder, spec, positives.warnings);
    tables::stack_positives(data, stated, std::move(positives), encoder);
  }
  return data;
}

tables::Table detail::scoring_features(const TableState& offered, const tables::Encoder& encoder,
                                       const tables::DataSpec& trained, Notices& warnings) {
  // The model's types hold, so that a row is read the same way whatever rows come with it.
  tables::DataSpec spec{.missing = trained.missing,
                        .first_year = trained.first_year,
                        .match_case = trained.match_case};
  const auto& sources = encoder.sources();
  const TableState given = with_booleans_as_fitted(offered, sources);
  const bool is_sparse = given.matrix && given.matrix->layout == PROPENSE_SPARSE_ROWS;
  if (!given.names.empty() && !sources.empty() && !is_sparse) {
    const tables::NameIndex index(given.names, "the table");
    std::vector<bool> is_used(given.names.size());
    for (const auto& source : sources) {
      const auto place = index.at(source.name, "that the model was fitted on");
      is_used[place] = true;
      if (given.matrix || given.columns[place]->given == Given::numbers) continue;
      const bool is_category = source.kind == tables::ColumnKind::category;
      (source.is_text ? spec.text
       : is_category  ? spec.categorical
                      : spec.numeric)
          .push_back(given.names[place]);
      if (source.date_order != tables::DateOrder::guess)
        spec.dialect.date_order = source.date_order;
    }
    for (std::size_t j = 0; j < is_used.size(); ++j) {
      if (!is_used[j]) spec.ignore.push_back(given.names[j]);
    }
  }
  tables::Table features = typed_features(given, spec, warnings);
  // Scoring reads a column even if a fit would have left it out.
  for (const auto& column : features.left_out)
    std::erase(warnings, tables::left_out_warning(column));
  return features;
}

}  // namespace propense
