#include "inference/probes.hpp"

#include <cmath>

namespace propense::inference {

Entries entries_of(const runtime::Matrix& x, std::int64_t row) {
  Entries entries;
  entries.reserve(x.is_sparse() ? x.row_starts[row + 1] - x.row_starts[row] : x.columns);
  runtime::for_each_entry(x.view(), row, [&](std::int64_t column, double value) {
    if (value != 0) entries.emplace_back(column, value);
  });
  return entries;
}

double value_at(const Entries& entries, std::int64_t column) {
  const auto found = std::ranges::lower_bound(entries, column, {}, &Entries::value_type::first);
  return found != entries.end() && found->first == column ? found->second : 0;
}

Entries replaced(Entries row, const Entries& old, const Entries& given) {
  for (const auto& entry : old) row.erase(std::ranges::lower_bound(row, entry));
  for (const auto& entry : given) row.insert(std::ranges::lower_bound(row, entry), entry);
  return row;
}

runtime::Matrix empty_like(const runtime::Matrix& like) {
  return runtime::select_rows(like.view(), {});
}

void append_row(runtime::Matrix& x, const Entries& row) {
  if (x.is_sparse()) {
    for (const auto& [column, value] : row) {
      x.column_indices.push_back(column);
      x.values.push_back(value);
    }
    x.row_starts.push_back(std::ssize(x.values));
  } else {
    x.values.resize(x.values.size() + x.columns);
    for (const auto& [column, value] : row) x.values[x.rows * x.columns + column] = value;
  }
  ++x.rows;
}

void Probes::add(Entries row) {
  // Enough to show in single precision; downwards, as a tree's cut includes the value that it
  // names.
  constexpr double nudge = 1e-6;
  if (row.empty()) row = {{0, nudge}};
  for (auto& [column, value] : row) value -= nudge * std::abs(value);
  append_row(x_, row);
}

fitting::Prediction Probes::scores(const fitting::Model& model) const {
  std::set<std::string> of_made_up_rows;
  return x_.rows == 0 ? fitting::Prediction() : model.predict(x_, of_made_up_rows);
}

}  // namespace propense::inference
