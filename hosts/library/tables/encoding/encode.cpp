// Applying what the encoder learned.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "propense/errors.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"
#include "tables/encoder.hpp"
#include "tables/encoding/matching.hpp"
#include "tables/encoding/text.hpp"
#include "tables/sparse_columns.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;
using runtime::Matrix;
using Source = Encoder::Source;

[[noreturn]] void fail_on_size(std::string_view name, double value) {
  throw InputError(
      fmt::format("column {}: {} is too far from the training values to be standardised",
                  in_quotes(name), value));
}

class RowEncoder {
 public:
  RowEncoder(const std::vector<Source>& sources, const MatchedColumns& columns, RowChoice rows,
             bool match_case, DecimalMark decimal, runtime::ThreadPool& pool)
      : sources_(sources),
        columns_(columns),
        rows_(rows),
        places_(Encoder::places_of(sources)),
        levels_(sources.size()),
        words_(sources.size()) {
    for (std::size_t k = 0; k < sources.size(); ++k) {
      if (!sources[k].is_text) {
        levels_[k] = match_levels(sources[k], columns[k], match_case, decimal);
        continue;
      }
      const auto& texts = columns[k].levels;
      words_[k].resize(texts.size());
      const Vocabulary vocabulary(sources[k]);
      constexpr std::int64_t tasks = 16;
      pool.parallel_for(tasks, [&](std::int64_t task) {
        for (auto text = task; text < std::ssize(texts); text += tasks)
          words_[k][text] = vocabulary.values(texts[text]);
      });
    }
  }

  Matrix dense(std::int64_t width, runtime::ThreadPool& pool) const {
    Matrix x = Matrix::dense(rows_.count, width);
    double* values = x.values.data();
    for_each_entry(pool, [=](auto i, auto j, double value) { values[i * width + j] = value; });
    return x;
  }

  Matrix sparse(std::int64_t width, runtime::ThreadPool& pool) const {
    Matrix x{rows_.count, width, {}, std::vector<std::int64_t>(rows_.count + 1), {}};
    for_each_entry(pool, [&](auto i, auto, double) { ++x.row_starts[i + 1]; });
    std::partial_sum(x.row_starts.begin(), x.row_starts.end(), x.row_starts.begin());
    runtime::require_memory(16.0 * static_cast<double>(x.row_starts.back()), "the encoded table");
    x.values.resize(x.row_starts.back());
    x.column_indices.resize(x.row_starts.back());
    std::vector<std::int64_t> next = x.row_starts;
    for_each_entry(pool, [&](auto i, auto j, double value) {
      x.column_indices[next[i]] = j;
      x.values[next[i]++] = value;
    });
    return x;
  }

  void count_surprises(Encoder::Surprises& surprises, runtime::ThreadPool& pool) const {
    surprises.columns.resize(sources_.size());
    pool.parallel_for(std::ssize(sources_), [&](std::int64_t k) {
      surprises.columns[k].add(sources_[k], columns_[k], levels_[k], rows_);
    });
    for (std::size_t k = 0; k < sources_.size(); ++k)
      surprises.columns[k].check_unit(sources_[k], columns_[k]);
  }

 private:
  // Negative unless the cell is one of the source's levels.
  std::int32_t level_at(std::int64_t k, std::int64_t i) const {
    const auto& codes = columns_[k].codes;
    return codes.empty() || codes[rows_[i]] < 0 ? Column::missing_code
                                                : levels_[k][codes[rows_[i]]];
  }

  // Calls emit(row, column, value) for each stored entry; a row's come in order, on one thread.
  // The table is in columns and the matrix in rows, so they meet in blocks that fit the cache.
  template <class Emit>
  void for_each_entry(runtime::ThreadPool& pool, const Emit& emit) const {
    const std::int64_t block = std::clamp<std::int64_t>(32768 / std::ssize(sources_), 16, 2048);
    pool.parallel_for((rows_.count + block - 1) / block, [&](std::int64_t task) {
      const std::int64_t begin = task * block;
      const std::int64_t end = std::min(rows_.count, begin + block);
      for (std::size_t k = 0; k < sources_.size(); ++k) {
        if (sources_[k].deviation > 0) emit_values(k, begin, end, emit);
      }
      for (const bool of_categories : {false, true}) {
        for (std::size_t k = 0; k < sources_.size(); ++k) {
          if (places_[k].indicator >= 0 && of_categories == (places_[k].value < 0))
            emit_indicators(k, begin, end, emit);
        }
      }
    });
  }

  template <class Emit>
  void emit_values(std::size_t k, std::int64_t begin, std::int64_t end, const Emit& emit) const {
    const Source& source = sources_[k];
    const auto& numbers = columns_[k].numbers;
    const std::int64_t place = places_[k].value;
    for (auto i = begin; i < end; ++i) {
      const double cell = numbers[rows_[i]];
      const double value = source.encoded(std::isnan(cell) ? source.median : cell);
      if (!std::isfinite(value)) fail_on_size(source.name, cell);
      emit(i, place, value);
    }
  }

  template <class Emit>
  void emit_indicators(std::size_t k, std::int64_t begin, std::int64_t end,
                       const Emit& emit) const {
    const Source& source = sources_[k];
    const Column& column = columns_[k];
    const std::int64_t first = places_[k].indicator;
    if (source.is_text) {
      for (auto i = begin; i < end; ++i) {
        const auto code = column.codes[rows_[i]];
        if (code < 0) continue;
        for (const auto [word, value] : words_[k][code]) emit(i, first + word, value);
      }
      return;
    }
    const bool has_numbers = source.kind != ColumnKind::category;
    const int before_levels = source.marks_missing() ? 1 : 0;
    for (auto i = begin; i < end; ++i) {
      if (has_numbers && !std::isnan(column.numbers[rows_[i]])) continue;
      const auto place = std::max(level_at(k, i), -1) + before_levels;
      if (place >= 0) emit(i, first + place, source.indicators[place]);
    }
  }

  const std::vector<Source>& sources_;
  const MatchedColumns& columns_;
  RowChoice rows_;
  std::vector<Encoder::Place> places_;
  std::vector<std::vector<std::int32_t>> levels_;
  std::vector<std::vector<std::vector<TermValue>>> words_;  // of each text of each source
};

Matrix encode_sparse(const Encoder::SparseSource& source, const Table& table, RowChoice rows,
                     Encoder::Surprises& surprises) {
  const auto places = match_sparse_columns(source, table);
  const propense_matrix given = table.sparse->matrix.view();
  Matrix x{rows.count, std::ssize(source.deviations), {}, {0}, {}};
  x.row_starts.reserve(rows.count + 1);
  std::int64_t most = 0;
  for (std::int64_t i = 0; i < rows.count; ++i)
    most += given.row_starts[rows[i] + 1] - given.row_starts[rows[i]];
  x.values.reserve(most);
  x.column_indices.reserve(most);
  std::vector<SparseEntry> entries;
  for (std::int64_t i = 0; i < rows.count; ++i) {
    entries.clear();
    runtime::for_each_entry(given, rows[i], [&](auto j, double cell) {
      const auto place = j < std::ssize(places) ? places[j] : -1;
      if (place < 0 && !table.named) ++surprises.entries_beyond;
      if (place < 0 || cell == 0 || source.deviations[place] == 0) return;
      entries.emplace_back(place, cell / source.deviations[place]);
      if (!std::isfinite(entries.back().second)) fail_on_size(table.name(j), cell);
    });
    add_sparse_row(x, entries);
  }
  return x;
}

// A model that was fitted on a sparse table sees a dense one as numbers that are not centred.
std::vector<Source> as_sources(const Encoder::SparseSource& sparse,
                               std::vector<std::string> names) {
  std::vector<Source> sources(names.size());
  for (std::size_t j = 0; j < names.size(); ++j) {
    sources[j] = {.name = std::move(names[j]), .deviation = sparse.deviations[j]};
  }
  return sources;
}

}  // namespace

Matrix Encoder::encode(const Table& features, runtime::ThreadPool& pool, Surprises& surprises,
                       std::span<const std::int64_t> rows) const {
  const RowChoice choice(features, rows);
  if (sparse_source_ && features.sparse)
    return encode_sparse(*sparse_source_, features, choice, surprises);
  const auto made =
      sparse_source_ ? as_sources(*sparse_source_, source_names()) : std::vector<Source>();
  const auto& sources = sparse_source_ ? made : sources_;
  const MatchedColumns columns(sources, unnamed_width_, features);
  const RowEncoder encoder(sources, columns, choice, match_case_, features.decimal, pool);
  encoder.count_surprises(surprises, pool);
  return sparse_output_ ? encoder.sparse(width(), pool) : encoder.dense(width(), pool);
}

Matrix Encoder::encode(const Table& features, runtime::ThreadPool& pool, Notices& warnings,
                       std::span<const std::int64_t> rows) const {
  Surprises surprises;
  Matrix x = encode(features, pool, surprises, rows);
  std::ranges::move(this->warnings(surprises), std::back_inserter(warnings));
  return x;
}

}  // namespace propense::tables
