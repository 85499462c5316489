// What a table holds that training did not prepare for.
#include <fmt/format.h>

#include <cmath>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/encoding/matching.hpp"

namespace propense::tables {
namespace {

std::string described_unit(const std::string& unit) {
  return unit.empty() ? "plain numbers" : "numbers with " + runtime::in_quotes(unit);
}

}  // namespace

void Encoder::Surprises::OfColumn::add(const Source& source, const Column& column,
                                       std::span<const std::int32_t> levels, RowChoice rows) {
  if (source.is_text) return;  // any text has new words
  const bool has_numbers = column.kind != ColumnKind::category;
  const bool is_blank_new = has_numbers && !source.marks_missing();
  std::int64_t far = 0;
  for (std::int64_t i = 0; i < rows.count; ++i) {
    if (has_numbers && !std::isnan(column.numbers[rows[i]])) {
      far += source.is_far_outside(column.numbers[rows[i]]) ? 1 : 0;
      continue;
    }
    const auto code = column.codes.empty() ? Column::missing_code : column.codes[rows[i]];
    if (code < 0 ? !is_blank_new : levels[code] != new_level) continue;
    ++new_cells;
    if (new_word.empty()) new_word = column.word_at(rows[i]);
  }
  far_outside += far;
}

void Encoder::Surprises::OfColumn::check_unit(const Source& source, const Column& column) {
  if (!source.unit || !column.unit || source.unit == column.unit) return;
  // A currency sign that comes or goes leaves the numbers alone. A percent sign, or another
  // currency, may not.
  if (source.unit != "%" && column.unit != "%" && (source.unit->empty() || column.unit->empty()))
    return;
  other_unit = column.unit;
  // 12% is 0.12, which is how a workbook or a frame stores it. It is not 12.
  double largest = 0;
  for (const double value : column.numbers) largest = std::fmax(largest, std::abs(value));
  const double trained = std::max(-source.least, source.most);
  const bool is_off = column.unit == "%"
                          ? trained > 1 && (trained > 10 || 10 * largest < trained)
                          : source.unit == "%" && largest > std::max(1.0, 10 * trained);
  if (!is_off) return;
  throw InputError(fmt::format(
      "column {} has {}, and in training had {}; 12% is read as 0.12, so write them as in training",
      runtime::in_quotes(source.name), described_unit(*column.unit), described_unit(*source.unit)));
}

Notices Encoder::warnings(const Surprises& surprises) const {
  Notices found;
  const auto names = surprises.columns.empty() ? std::vector<std::string>() : source_names();
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto& own = surprises.columns[k];
    if (own.new_cells == 0) continue;
    const std::string rows = counted(own.new_cells, "row");
    const bool is_number = sparse_source_ || sources_[k].kind != ColumnKind::category;
    if (is_number && own.new_word.empty()) {
      const std::string filler = sparse_source_ ? "0" : "the training median";
      found.push_back({"new_missing", {{"rows", rows}, {"filler", filler}}, names[k]});
    } else {
      found.push_back({is_number ? "new_word" : "new_category",
                       {{"rows", rows}, {"cell", Notice::Cell{own.new_word}}},
                       names[k]});
    }
  }
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (const auto rows = surprises.columns[k].far_outside; rows > 0)
      found.push_back({"far_outside", {{"rows", counted(rows, "row")}}, names[k]});
  }
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto& unit = surprises.columns[k].other_unit;
    if (!unit) continue;
    const std::string& trained = *sources_[k].unit;
    found.push_back({unit == "%" || trained == "%" ? "other_unit_percent" : "other_unit",
                     {{"unit", described_unit(*unit)}, {"trained", described_unit(trained)}},
                     names[k]});
  }
  if (surprises.entries_beyond > 0) {
    found.push_back({"entries_beyond",
                     {{"values", counted(surprises.entries_beyond, "value")},
                      {"columns", counted(width(), "column")}}});
  }
  return found;
}

}  // namespace propense::tables
