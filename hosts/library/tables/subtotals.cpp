#include "tables/subtotals.hpp"

#include <algorithm>
#include <map>

namespace propense::tables {
namespace {

// A report shows its first subtotal long before this.
constexpr std::int64_t searched_rows = 20'000;

struct Run {
  double sum = 0, largest = 0;
  int terms = 0;

  void add(double value) {
    if (std::isnan(value) || value == 0) return;
    *this = {sum + value, std::max(largest, std::abs(value)), terms + 1};
  }
  bool adds_up_to(double value) const {
    return terms > 0 && std::abs(value - sum) <= 1e-6 * std::abs(sum);
  }
  // In a few small numbers, 3 below 1 and 2 is no sum.
  bool is_telling() const { return terms >= 5 && std::abs(sum) > 2 * largest; }
};

std::vector<std::int64_t> sums_in(std::span<const double> numbers) {
  std::vector<std::int64_t> rows;
  // The sum of a short run may be chance, so the runs before it go on too.
  constexpr std::size_t most_runs = 4;
  std::vector<Run> runs(1);
  for (std::int64_t row = 0; row < std::min(searched_rows, std::ssize(numbers)); ++row) {
    const auto ended =
        std::ranges::find_if(runs, [&](const Run& own) { return own.adds_up_to(numbers[row]); });
    const bool is_sum = ended != runs.end();
    if (is_sum && ended->is_telling()) rows.push_back(row);
    for (Run& own : runs) own.add(numbers[row]);
    if (is_sum && runs.size() == most_runs) runs.erase(runs.begin());
    if (is_sum) runs.emplace_back();
  }
  Run run;
  for (const double value : numbers.subspan(1)) {
    run.add(value);
    if (!(std::abs(run.sum) <= 2 * std::abs(numbers[0]))) return rows;
  }
  if (run.adds_up_to(numbers[0]) && run.is_telling()) rows.push_back(0);
  return rows;
}

}  // namespace

std::optional<std::int64_t> first_row_of_sums(const Dataset& data) {
  const auto& columns = data.features.columns;
  std::map<std::int64_t, int> sums_by_row;
  for (const Column& column : columns) {
    if (column.kind != ColumnKind::number) continue;
    for (const auto row : sums_in(column.numbers)) ++sums_by_row[row];
  }
  for (const auto& [row, sums] : sums_by_row) {
    int numbers = 0;
    bool has_blank = !data.ids.empty() && data.ids[row].empty();
    for (const Column& column : columns) {
      const bool has_number = !column.numbers.empty() && !std::isnan(column.numbers[row]);
      numbers += has_number && column.kind == ColumnKind::number ? 1 : 0;
      has_blank = has_blank || (!has_number && column.word_at(row).empty());
    }
    if (2 * sums >= numbers && (sums > 1 || has_blank)) return row;
  }
  return std::nullopt;
}

}  // namespace propense::tables
