#include "api/memory_input.hpp"

#include <fmt/format.h>

#include <cmath>

#include "api/access.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/positives.hpp"

namespace propense {
namespace {

using detail::LabelsState;
using detail::TableState;
using Type = tables::Frame::Column::Type;

// Copies of a handle share their state, so a change to one makes its own first.
template <class State>
State& unshared(std::shared_ptr<State>& state) {
  if (state.use_count() > 1) state = std::make_shared<State>(*state);
  return *state;
}

void add_column(TableState& table, TableState::Column column) {
  if (table.matrix) throw InputError("columns cannot be added to a table that is a matrix");
  const auto length = std::ssize(column.numbers) + std::ssize(column.codes);
  if (length != table.rows) {
    throw InputError(fmt::format("column {} has {}, and the table {}",
                                 runtime::in_quotes(column.name), tables::counted(length, "value"),
                                 tables::counted(table.rows, "row")));
  }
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
  state_->matrix_names = {names.begin(), names.end()};
  state_->owner = std::move(owner);
}

Table::Table(std::int64_t rows) : state_(std::make_shared<TableState>(TableState{{rows}})) {
  if (rows < 0) throw InputError(fmt::format("a table cannot have {} rows", rows));
}

Table& Table::add_numbers(std::string_view name, std::span<const double> values) {
  add_column(unshared(state_),
             {.name = std::string(name), .numbers = {values.begin(), values.end()}});
  return *this;
}

Table& Table::add_categories(std::string_view name, std::span<const std::int32_t> codes,
                             std::span<const std::string> levels) {
  add_column(unshared(state_), {std::string(name),
                                Type::categories,
                                {},
                                {},
                                {codes.begin(), codes.end()},
                                {levels.begin(), levels.end()}});
  return *this;
}

Table& Table::add_texts(std::string_view name, std::span<const std::int32_t> codes,
                        std::span<const std::string> texts) {
  add_column(unshared(state_), {std::string(name),
                                Type::texts,
                                {},
                                {},
                                {codes.begin(), codes.end()},
                                {texts.begin(), texts.end()}});
  return *this;
}

std::int64_t Table::rows() const { return state_->rows; }

Labels::Labels(std::span<const double> labels) : state_(std::make_shared<LabelsState>()) {
  state_->label = checked(labels, labels.size(), "labels", "1 if labeled, or else 0, -1 or NaN",
                          [](double s) { return s == 1 || s == 0 || s == -1 || std::isnan(s); });
  for (double& s : state_->label) s = std::isnan(s) ? 0 : s;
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

void detail::read_from(const TableState& given, const LabelsState& known, tables::DataSpec& spec) {
  if (std::ssize(known.label) != given.rows) {
    throw InputError(fmt::format("{} for a table of {}",
                                 tables::counted(std::ssize(known.label), "label"),
                                 tables::counted(given.rows, "row")));
  }
  tables::Frame frame = given;
  frame.frequency = known.frequency;
  std::vector<std::string> names = given.matrix_names;
  for (const auto& column : given.columns) names.push_back(column->name);
  if (!tables::lists(names, spec.id)) spec.id.clear();
  for (const tables::Role& role : tables::roles) {
    std::string& column = spec.*role.column;
    const bool is_given = !(known.*role.values).empty();
    if (!is_given && role.cells != tables::Cells::truth) continue;
    if (!column.empty() && tables::lists(names, column)) spec.ignore.push_back(column);
    column = is_given ? fmt::format("({})", role.key) : "";
    if (is_given)
      frame.columns.push_back(std::make_shared<TableState::Column>(
          TableState::Column{.name = column, .numbers = known.*role.values}));
  }
  spec.positive.reset();
  spec.frames = tables::only(std::move(frame));
  if (known.positives) spec.frames_of_positives = tables::only(*known.positives);
}

}  // namespace propense
