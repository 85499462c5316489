// The part of TableReader that goes on once a table has outgrown its budget.
#include <fmt/format.h>

#include <cmath>

#include "propense/errors.hpp"
#include "tables/limits.hpp"
#include "tables/table_reader.hpp"

namespace propense::tables {

Dataset TableReader::read_sample(RawRows first, const Budget& budget) {
  if (!budget.refusal.empty()) {
    const bool is_long = first.rows > budget.most_rows.value_or(first.rows);
    throw InputError(fmt::format(
        "{}: the table {}, and {}", source_,
        is_long ? fmt::format("has over {} rows", *budget.most_rows) : "does not fit in memory",
        budget.refusal));
  }
  RowSampler sampler(assigned_.kept, budget);
  RawRows batch = std::move(first);
  do {
    sampler.add(batch, marks_of(batch, sampler.rows_seen(), budget));
    discard_free_text(sampler.rows());
    batch = {.columns = std::vector<RawColumn>(assigned_.kept)};
  } while (sampler.rows().problems.size() < limits::problems && read_more(batch, false));
  Dataset data = finish(std::move(sampler.rows()));
  sampler.describe(data);
  return data;
}

// A row whose class is known is always kept, and the rows of a case share their ticket.
std::vector<RowSampler::Mark> TableReader::marks_of(RawRows& raw, std::int64_t first_row,
                                                    const Budget& budget) {
  auto labels = role_values(raw, roles.front());
  labels.resize(raw.rows);
  const RawColumn* const group = column_of(raw, "group");
  std::vector<RowSampler::Mark> marks(raw.rows);
  for (std::int64_t row = 0; row < raw.rows; ++row) {
    const auto code = group != nullptr ? word_code(group->cells[row]) : -1;
    const double name = code >= 0         ? name_code(group->words[code])
                        : raw.ids.empty() ? blank_cell
                                          : name_code(raw.ids[row]);
    marks[row] = {labels[row] == 1 ? RowSampler::labeled : RowSampler::unlabeled,
                  std::isnan(name) ? first_row + row : static_cast<std::uint64_t>(name)};
    if (std::ranges::binary_search(budget.kept_places, first_row + row))
      marks[row].stratum = RowSampler::certain;
  }
  for (const Role& role : roles) {
    if (role.cells != Cells::answer) continue;
    const auto classes = role_values(raw, role);
    for (std::int64_t row = 0; row < std::ssize(classes); ++row) {
      if (!std::isnan(classes[row]) && labels[row] != 1) marks[row].stratum = RowSampler::certain;
    }
  }
  return marks;
}

}  // namespace propense::tables
