#include "tables/table.hpp"

#include <algorithm>

namespace propense::tables {

std::string_view name_of(ColumnKind kind) {
  if (kind == ColumnKind::category) return "category";
  return kind == ColumnKind::date ? "date" : "number";
}

std::string Table::name(std::int64_t column) const {
  if (!sparse) return columns[column].name;
  if (!sparse->names.empty()) return sparse->names[column];
  return numbered_name(column + sparse->first_index.value_or(1));
}

void Table::set_aside_left_out() {
  const auto gone = std::ranges::stable_partition(
      columns, [](const Column& column) { return column.why_left_out.empty(); });
  std::ranges::move(gone, std::back_inserter(left_out));
  columns.erase(gone.begin(), gone.end());
}

std::string numbered_name(std::int64_t number) { return "column" + std::to_string(number); }

}  // namespace propense::tables
