#include "tables/inspection.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "statistics/metrics.hpp"
#include "tables/cells/dates.hpp"
#include "tables/table_reader.hpp"

namespace propense::tables {
namespace {

using Json = nlohmann::ordered_json;

std::int64_t count_missing(const std::vector<double>& values) {
  return std::ranges::count_if(values, [](double value) { return std::isnan(value); });
}

void describe_numbers(const Column& column, Json& entry) {
  entry["missing"] = count_missing(column.numbers) -
                     std::ranges::count_if(column.codes, [](auto code) { return code >= 0; });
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
  if (column.kind == ColumnKind::category) entry["missing"] = counts[0];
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
                {"type", column.is_text ? "text" : name_of(column.kind)}};
  if (column.kind != ColumnKind::category) describe_numbers(column, entry);
  describe_levels(column, entry);
  if (column.kind == ColumnKind::number && column.numbers.empty()) entry.erase("type");
  if (!column.why_left_out.empty()) entry["reason"] = column.why_left_out;
  return entry;
}

Json describe_columns(const Layout& layout, const Assignment& assigned, const Dataset& data) {
  Json columns = Json::array();
  for (const auto& name : layout.names) columns.push_back({{"name", name}, {"role", "ignored"}});
  std::unordered_map<std::string_view, std::int64_t> field_of;
  for (const auto& feature : assigned.features) field_of[feature.expected.name] = feature.field;
  for (const auto* group : {&data.features.columns, &data.features.left_out}) {
    for (const auto& column : *group) columns[field_of.at(column.name)] = describe_column(column);
  }
  for (const Role& role : roles) {
    const auto field = assigned.by_role.find(role.key);
    if (field == assigned.by_role.end() || columns[field->second]["role"] != "ignored") continue;
    Json& entry = columns[field->second];
    entry["role"] = role.key;
    if (!is_yes_or_no(role.cells) || (data.facts.*role.values).empty()) continue;
    entry["missing"] = count_missing(data.facts.*role.values);
    entry["positive"] = std::ranges::count(data.facts.*role.values, 1.0);
  }
  for (const auto field : assigned.more_labels) columns[field]["role"] = "label";
  if (assigned.id) columns[*assigned.id]["role"] = "id";
  return columns;
}

}  // namespace

Json inspect(const DataSpec& spec, runtime::ThreadPool& pool) {
  DataSpec as_in_a_fit = spec;
  as_in_a_fit.finds_survey = true;
  TableReader reader(as_in_a_fit, nullptr, pool);
  const Dataset data = reader.read_what_is_sound();
  const Layout& layout = reader.source().layout();
  Json result = {{"format", layout.reader.empty() ? name_of(layout.format) : layout.reader}};
  reader.source().describe(result);
  if (layout.format == Format::csv && layout.reader.empty()) {
    result["delimiter"] = delimiter_name(layout.delimiter);
    if (layout.quoting != Quoting::doubled) result["quote"] = name_of(layout.quoting);
    if (reader.decimal() != DecimalMark::guess) result["decimal"] = name_of(reader.decimal());
  }
  if (layout.format == Format::csv && layout.header_line > 0)
    result["header_line"] = layout.header_line;
  result["rows"] = data.rows;
  if (!data.facts.frequency.empty())
    result["weighted_rows"] = statistics::sum(data.facts.frequency);
  result["features"] = data.features.width();
  result["encoded_columns"] =
      data.features.width() == 0 ? 0 : Encoder::fit(data.features, pool).width();
  if (const auto& sparse = data.features.sparse) {
    if (sparse->first_index) result["first_index"] = *sparse->first_index;
    result["entries"] = sparse->matrix.values.size();
  }
  result["columns"] = describe_columns(layout, reader.assignment(), data);
  add_notices(result, data.warnings);
  if (!reader.problems().empty()) result["problems"] = reader.problems();
  return result;
}

}  // namespace propense::tables
