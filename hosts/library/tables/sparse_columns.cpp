#include "tables/sparse_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/encoder.hpp"
#include "tables/limits.hpp"

namespace propense::tables {
namespace {

// Memory follows the entries: of a very wide LIBSVM file, only the columns that have any are kept,
// under their names. A table that `is_scored` gets those of the model `known`, and then one more
// for all other entries.
void drop_unused_columns(Table& table, const Encoder* known, bool is_scored) {
  auto& [x, names, first_index] = *table.sparse;
  const auto* source =
      known != nullptr && known->sparse_source() ? &*known->sparse_source() : nullptr;
  const bool was_narrowed = source != nullptr && source->first_index && !source->names.empty();
  if (table.named ||
      (source != nullptr ? !was_narrowed
                         : is_scored || !first_index || x.columns <= limits::columns))
    return;
  std::vector<std::int64_t> used;
  if (is_scored) {
    for (const auto& name : source->names)
      used.push_back(
          numbered_column(name, *source->first_index, limits::sparse_columns + 1, "in the model"));
  } else {
    used = x.column_indices;
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    if (used.empty() || (!was_narrowed && 4 * std::ssize(used) > x.columns)) return;
    for (const auto j : used) names.push_back(numbered_name(j + *first_index));
    table.named = true;
  }
  for (auto& j : x.column_indices) {
    const auto found = std::ranges::lower_bound(used, j);
    j = (found != used.end() && *found == j ? found : used.end()) - used.begin();
  }
  x.columns = std::ssize(used) + (is_scored ? 1 : 0);
}

}  // namespace

void add_sparse_row(runtime::Matrix& x, std::span<SparseEntry> entries) {
  if (!x.is_sparse()) x.row_starts = {0};
  if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
  for (const auto& [column, value] : entries) {
    x.column_indices.push_back(column);
    x.values.push_back(value);
  }
  x.rows = std::ssize(x.row_starts);
  x.row_starts.push_back(std::ssize(x.values));
}

void append_sparse_rows(runtime::Matrix& x, const runtime::Matrix& more) {
  if (!more.is_sparse()) return;
  if (!x.is_sparse()) x.row_starts = {0};
  for (const auto end : std::span(more.row_starts).subspan(1))
    x.row_starts.push_back(std::ssize(x.values) + end);
  x.values.insert(x.values.end(), more.values.begin(), more.values.end());
  x.column_indices.insert(x.column_indices.end(), more.column_indices.begin(),
                          more.column_indices.end());
  x.rows += more.rows;
  x.columns = std::max(x.columns, more.columns);
}

std::int64_t numbered_column(std::string_view name, std::int64_t first_index, std::int64_t width,
                             std::string_view purpose) {
  const std::string word = folded(name);
  const auto index = runtime::parse_integer(word.substr(word.starts_with("column") ? 6 : 0));
  if (index && *index >= first_index && *index - first_index < width) return *index - first_index;
  throw InputError(fmt::format("no column {} {}; those of this sparse table are {} to {}",
                               runtime::in_quotes(name), purpose, numbered_name(first_index),
                               numbered_name(first_index + width - 1)));
}

void clear_columns(runtime::Matrix& sparse, const std::vector<std::int64_t>& columns) {
  if (columns.empty()) return;
  std::vector<bool> cleared(sparse.columns);
  for (const auto column : columns) cleared[column] = true;
  std::int64_t kept = 0;
  for (std::int64_t row = 0, k = 0; row < sparse.rows; ++row) {
    for (; k < sparse.row_starts[row + 1]; ++k) {
      if (cleared[sparse.column_indices[k]]) continue;
      sparse.column_indices[kept] = sparse.column_indices[k];
      sparse.values[kept++] = sparse.values[k];
    }
    sparse.row_starts[row + 1] = kept;
  }
  sparse.column_indices.resize(kept);
  sparse.values.resize(kept);
}

std::optional<std::int64_t> known_first_index(const DataSpec& spec, const Encoder* encoder) {
  if (spec.dialect.first_index || encoder == nullptr || !encoder->sparse_source())
    return spec.dialect.first_index;
  return encoder->sparse_source()->first_index.value_or(1);
}

void set_sparse_features(Table& table, runtime::Matrix entries, const Layout& layout,
                         const DataSpec& spec, const Encoder* encoder) {
  auto& [x, names, first_index] = table.sparse.emplace(SparseColumns{std::move(entries)});
  std::vector<std::int64_t> cleared;
  if (layout.sparse) {
    x.columns = layout.sparse->width;
    names = layout.sparse->names;
    cleared = layout.sparse->with_roles;
  } else {
    first_index = known_first_index(spec, encoder)
                      .value_or(std::ranges::count(x.column_indices, 0) == 0 ? 1 : 0);
    for (auto& index : x.column_indices) {
      index -= *first_index;
      x.columns = std::max(x.columns, index + 1);
    }
  }
  table.named = !names.empty();
  if (encoder == nullptr) {
    const NameIndex index(names, spec.source_name());
    for (const auto& name : names) index.find(name);  // refuses one that is there twice
    const std::string purpose = "for " + runtime::setting("data.ignore");
    for (const auto& name : spec.ignore) {
      if (spec.frames && lists(layout.names, name)) continue;
      cleared.push_back(table.named
                            ? index.at(name, purpose)
                            : numbered_column(name, first_index.value_or(1), x.columns, purpose));
    }
  }
  clear_columns(x, cleared);
  drop_unused_columns(table, encoder != nullptr ? encoder : spec.earlier.get(), encoder != nullptr);
}

}  // namespace propense::tables
