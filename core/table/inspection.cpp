#include "table/inspection.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "table/cells/dates.hpp"
#include "table/table_reader.hpp"

namespace propense::table {
namespace {

using Json = nlohmann::ordered_json;

std::int64_t count_missing(const std::vector<double>& values) {
  return std::ranges::count_if(values, [](double value) { return std::isnan(value); });
}

void describe_numbers(const Column& column, Json& entry) {
  entry["missing"] = count_missing(column.numbers);
  double least = blank_cell;
  double most = blank_cell;
  for (const double value : column.numbers) {
    least = std::fmin(least, value);
    most = std::fmax(most, value);
  }
  if (std::isnan(least)) return;
  const bool dates = column.kind == ColumnKind::date;
  entry["min"] = dates ? Json(date_text(least)) : Json(least);
  entry["max"] = dates ? Json(date_text(most)) : Json(most);
  if (column.date_order != DateOrder::guess) entry["date_order"] = name_of(column.date_order);
}

void describe_levels(const Column& column, Json& entry) {
  if (column.codes.empty()) return;
  std::vector<std::int64_t> counts(column.levels.size() + 1);
  for (const auto code : column.codes) ++counts[code + 1];
  entry["missing"] = counts[0];
  entry["levels"] = column.levels.size();
  auto order = runtime::all_rows(std::ssize(column.levels));
  std::ranges::stable_sort(order, std::greater(), [&](auto level) { return counts[level + 1]; });
  constexpr std::size_t shown = 5;
  order.resize(std::min(shown, order.size()));
  entry["commonest"] = runtime::select_rows(column.levels, order);
}

Json describe_column(const Column& column) {
  Json entry = {{"name", column.name},
                {"role", column.why_left_out.empty() ? "feature" : "left_out"},
                {"type", name_of(column.kind)}};
  (column.kind == ColumnKind::category ? describe_levels : describe_numbers)(column, entry);
  if (!column.why_left_out.empty()) entry["reason"] = column.why_left_out;
  return entry;
}

Json describe_columns(const Roles& roles, const Dataset& data) {
  Json columns = Json::array();
  for (const auto& name : roles.names) columns.push_back({{"name", name}, {"role", "ignored"}});
  std::unordered_map<std::string_view, std::int64_t> field_of;
  for (const auto& feature : roles.features) field_of[feature.expected.name] = feature.field;
  for (const auto* group : {&data.features.columns, &data.features.left_out}) {
    for (const auto& column : *group) columns[field_of.at(column.name)] = describe_column(column);
  }
  const auto describe_answers = [&](auto field, const char* role,
                                    const std::vector<double>& values) {
    if (!field) return;
    Json& entry = columns[*field];
    entry["role"] = role;
    entry["missing"] = count_missing(values);
    entry["positive"] = std::ranges::count(values, 1.0);
  };
  describe_answers(roles.verified, "verified", data.verified);
  describe_answers(roles.truth, "truth", data.truth);
  describe_answers(roles.label, "label", data.label);
  if (roles.id) columns[*roles.id]["role"] = "id";
  if (roles.verified_probability)
    columns[*roles.verified_probability]["role"] = "verified_probability";
  return columns;
}

}  // namespace

Json inspect(const DataSpec& spec, runtime::ThreadPool& pool) {
  TableReader reader(spec, nullptr, pool);
  const Dataset data = reader.read_all();
  const Layout& layout = reader.file().layout();
  const TextSource& text = reader.file().text();
  Json result = {{"format", name_of(layout.format)},
                 {"gzip", text.bytes().is_compressed()},
                 {"encoding", text.encoding().empty() ? "utf-8" : text.encoding()}};
  if (layout.format == Format::csv) {
    result["delimiter"] = delimiter_name(layout.delimiter);
    if (reader.decimal() != DecimalMark::guess) result["decimal"] = name_of(reader.decimal());
    if (layout.header_line > 0) result["header_line"] = layout.header_line;
  }
  result["rows"] = data.rows;
  result["features"] = data.features.width();
  result["encoded_columns"] =
      data.features.width() == 0 ? 0 : Encoder::fit(data.features, pool).width();
  if (const auto& sparse = data.features.sparse) {
    result["first_index"] = *sparse->first_index;
    result["entries"] = sparse->matrix.values.size();
  }
  result["columns"] = describe_columns(reader.roles(), data);
  result["warnings"] = data.warnings;
  return result;
}

}  // namespace propense::table
