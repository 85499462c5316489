#include "tables/few_rows.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/text.hpp"
#include "tables/cells/numbers.hpp"
#include "tables/cells/words.hpp"
#include "tables/sparse_columns.hpp"
#include "tables/table_reader.hpp"

namespace propense::tables {
namespace {

using CellType = Frame::Column::Type;

std::optional<double> plain_number(const Frame::Column& column, std::int64_t row, ColumnKind kind) {
  if (column.type == (kind == ColumnKind::date ? CellType::dates : CellType::numbers))
    return column.numbers[row];
  if (column.type != CellType::integers || kind == ColumnKind::date) return std::nullopt;
  const auto& integer = column.integers[row];
  const double number = integer ? static_cast<double>(*integer) : blank_cell;
  return std::abs(number) >= inexact_integers ? std::nullopt : std::optional(number);
}

// Empty for a blank.
std::optional<std::string_view> plain_word(const Frame::Column& column, std::int64_t row) {
  if (column.type != CellType::categories && column.type != CellType::texts) return std::nullopt;
  const auto code = column.codes[row];
  if (code >= std::ssize(column.texts)) return std::nullopt;
  return code < 0 ? std::string_view() : column.texts[code];
}

}  // namespace

FewRowsEncoder::FewRowsEncoder(const DataSpec& spec, const Encoder& encoder,
                               runtime::ThreadPool& pool)
    : encoder_(encoder), width_(encoder.width()) {
  const auto frame = spec.frames(0);
  header_ = {.matrix = frame->matrix, .matrix_names = frame->matrix_names};
  for (const auto& column : frame->columns)
    header_.columns.push_back(std::make_shared<Frame::Column>(Frame::Column{column->name}));

  const auto& sources = encoder.sources();
  if (sources.empty() || !spec.missing.empty()) return;
  const TableReader reader(spec, &encoder, pool);
  const Assignment& assigned = reader.assignment();
  if (assigned.features.size() != sources.size() || !assigned.by_role.empty() ||
      !reader.warnings().empty())
    return;
  places_ = encoder.places();
  words_.resize(sources.size());
  for (std::size_t k = 0; k < sources.size(); ++k) {
    fields_.push_back(assigned.features[k].field);
    if (sources[k].is_text) {
      words_[k].vocabulary.emplace(sources[k]);
    } else {
      for (const auto& level : sources[k].levels) words_[k].levels.code(level);
    }
  }
}

template <class Emit>
bool FewRowsEncoder::emit_number(std::size_t k, double cell, const Emit& emit) const {
  const Encoder::Source& source = encoder_.sources()[k];
  if (std::isnan(cell)) {
    if (!source.marks_missing()) return false;
    emit(places_[k].indicator, source.indicators[0]);
    cell = source.median;
  } else if (std::isinf(cell) || source.is_far_outside(cell) || source.unit == "%" ||
             std::ranges::count(source.no_data, cell) > 0) {
    return false;
  }
  const double value = source.encoded(cell);
  if (source.deviation > 0) emit(places_[k].value, value);
  return std::isfinite(value);
}

template <class Emit>
bool FewRowsEncoder::emit_word(std::size_t k, std::string_view cell, const Emit& emit) const {
  if (cell.empty()) return true;
  const auto& [levels, vocabulary] = words_[k];
  if (!vocabulary) {
    const auto level = levels.find(cell);
    if (level >= 0) emit(places_[k].indicator + level, encoder_.sources()[k].indicators[level]);
    return level >= 0;
  }
  if (!runtime::is_utf8(cell) || means_missing(folded(cell))) return false;
  for (const auto [term, value] : vocabulary->values(cell))
    emit(places_[k].indicator + term, value);
  return true;
}

template <class Emit>
bool FewRowsEncoder::emit_row(const Frame& frame, std::int64_t row, const Emit& emit) const {
  for (std::size_t k = 0; k < places_.size(); ++k) {
    const ColumnKind kind = encoder_.sources()[k].kind;
    const std::int64_t field = fields_[k];
    if (const auto& x = frame.matrix) {
      if (kind != ColumnKind::number || field >= x->columns ||
          !emit_number(k, x->values[row * x->row_stride + field * x->column_stride], emit))
        return false;
    } else if (kind == ColumnKind::category) {
      const auto word = plain_word(*frame.columns[field], row);
      if (!word || !emit_word(k, *word, emit)) return false;
    } else {
      const auto number = plain_number(*frame.columns[field], row, kind);
      if (!number || !emit_number(k, *number, emit)) return false;
    }
  }
  return true;
}

std::optional<runtime::Matrix> FewRowsEncoder::encode(const Frame& frame) const {
  if (places_.empty() || !frame.frequency.empty() ||
      (frame.matrix && frame.matrix->layout != PROPENSE_DENSE))
    return std::nullopt;
  runtime::Matrix x{frame.rows, width_, {}, {}, {}};
  if (!encoder_.has_sparse_output()) {
    x.values.resize(x.rows * width_);
    for (std::int64_t row = 0; row < x.rows; ++row) {
      double* const values = &x.values[row * width_];
      if (!emit_row(frame, row, [=](auto j, double value) { values[j] = value; }))
        return std::nullopt;
    }
    return x;
  }
  for (std::int64_t row = 0; row < frame.rows; ++row) {
    std::vector<SparseEntry> entries;
    if (!emit_row(frame, row, [&](auto j, double value) { entries.emplace_back(j, value); }))
      return std::nullopt;
    add_sparse_row(x, entries);
  }
  return x;
}

}  // namespace propense::tables
