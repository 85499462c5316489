// Frames as a source of rows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "propense/errors.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"
#include "tables/cells/dates.hpp"
#include "tables/cells/numbers.hpp"
#include "tables/cells/words.hpp"
#include "tables/limits.hpp"
#include "tables/readers/row_source.hpp"
#include "tables/row_facts.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;
using Type = Frame::Column::Type;

constexpr std::int64_t batch_rows = 65'536;

bool is_coded(Type type) { return type == Type::categories || type == Type::texts; }

std::int64_t length_of(const Frame::Column& column) {
  if (column.type == Type::integers) return std::ssize(column.integers);
  return is_coded(column.type) ? std::ssize(column.codes) : std::ssize(column.numbers);
}

std::vector<std::int64_t> columns_with_roles(const std::vector<std::string>& names,
                                             const DataSpec& spec) {
  std::vector<std::string> wanted{spec.id};
  for (const Role& role : roles) wanted.push_back(spec.*role.column);
  std::erase(wanted, "");
  auto places = runtime::all_rows(std::ssize(names));
  std::erase_if(places, [&](auto j) { return !lists(wanted, names[j]); });
  return places;
}

// Its fields are the columns of a dense matrix, or those of a sparse one that have a role, and then
// the frame's own.
class FrameRows final : public RowSource {
 public:
  FrameRows(const DataSpec& spec, runtime::ThreadPool& pool)
      : source_(spec.source_name()), frames_(spec.frames), pool_(pool), frame_(frames_(0)) {
    if (frame_ == nullptr) fail_in(source_, "the table has no rows of data");
    check(*frame_);
    reach_a_row();  // an empty part may not know its types
    const auto& names = frame_->matrix_names;
    if (frame_->is_sparse()) {
      of_matrix_ = columns_with_roles(names, spec);
      layout_.sparse = {frame_->matrix->columns, names, of_matrix_};
    } else if (frame_->matrix) {
      of_matrix_ = runtime::all_rows(frame_->matrix->columns);
    }
    for (const auto j : of_matrix_)
      layout_.add_column(names.empty() ? numbered_name(j + 1) : names[j]);
    for (const auto& column : frame_->columns) {
      layout_.add_column(column->name);
      if (column->type == Type::categories) layout_.columns.back().kind = ColumnKind::category;
      if (column->type == Type::dates) layout_.columns.back().kind = ColumnKind::date;
    }
    for (const auto& name : layout_.names) {
      if (!runtime::is_utf8(name))
        throw InputError("the name " + in_quotes(name) + " is not UTF-8");
    }
    layout_.by_position = frame_->matrix && names.empty();
    if (frame_->matrix) layout_.feature_fields = layout_.sparse ? 0 : std::ssize(of_matrix_);
  }

  const Layout& layout() const override { return layout_; }

  bool read(const Request& request, RawRows& raw) override {
    if (!reach_a_row()) return false;
    const std::int64_t end = std::min(frame_->rows, row_ + batch_rows);
    if (raw.rows == 0) {
      const std::int64_t last = request.keeps_all ? frame_->rows : end;
      if (request.keeps_all) {
        runtime::require_memory(
            8.0 * static_cast<double>(last) * static_cast<double>(raw.columns.size()),
            "a copy of " + source_);
      }
      for (RawColumn& column : raw.columns) column.cells.reserve(last - row_);
      const std::int64_t* starts = layout_.sparse ? frame_->matrix->row_starts : nullptr;
      raw.entries.values.reserve(starts != nullptr ? starts[last] - starts[row_] : 0);
      raw.entries.column_indices.reserve(raw.entries.values.capacity());
    }
    // A cache line's worth of columns at a time, so that a matrix in row order is read only once.
    constexpr std::int64_t group = 8;
    constexpr std::int64_t block = 256;
    const auto fields = std::ssize(request.fields);
    pool_.parallel_for((fields + group - 1) / group, [&](std::int64_t task) {
      for (auto begin = row_; begin < end; begin += block) {
        for (auto j = task * group; j < std::min(fields, (task + 1) * group); ++j) {
          const Field& field = request.fields[j];
          if (field.column < 0 || raw.columns[field.column].too_varied) continue;
          const auto* column = column_at(j);
          const bool is_words =
              field.keep == Field::Keep::words ||
              (column != nullptr && (is_coded(column->type) || column->type == Type::booleans));
          if (!is_words)
            append_numbers(j, begin, std::min(end, begin + block), raw.columns[field.column]);
          if (is_words && begin == row_) append_words(j, end, raw.columns[field.column]);
        }
      }
    });
    if (layout_.sparse) append_entries(end, raw.entries);
    const auto id = std::ranges::find_if(request.fields, &Field::is_id) - request.fields.begin();
    for (auto row = row_; row < end && id < fields; ++row) raw.ids.push_back(text_at(id, row));
    for (auto row = row_; row < end && !frame_->frequency.empty(); ++row) {
      const double weight = frame_->frequency[row];
      if (weight < 0 || !std::isfinite(weight))
        fail(row, "weights", fmt::format("expected a finite number at least 0, not {}", weight));
      if (weight != 1) raw.weights.push_back({rows_before_ + row + 1, weight});
    }
    raw.lines.add(raw.rows, rows_before_ + row_ + 1);
    raw.rows += end - std::exchange(row_, end);
    return true;
  }

  bool next_record(std::vector<std::string>* cells) override {
    if (!reach_a_row()) return false;
    const std::int64_t row = row_++;
    if (cells == nullptr) return true;
    cells->resize(layout_.names.size());
    for (std::int64_t j = 0; j < std::ssize(*cells); ++j) (*cells)[j] = text_at(j, row);
    if (!layout_.sparse) return true;
    std::string& entries = cells->emplace_back();
    runtime::for_each_entry(*frame_->matrix, row, [&](std::int64_t j, double value) {
      entries += fmt::format("{}{}:{}", entries.empty() ? "" : " ", j + 1, value);
    });
    return true;
  }

 private:
  void check(const Frame& frame) const {
    const auto require_rows = [&](std::int64_t length, const std::string& what) {
      if (length == frame.rows) return;
      fail_in(source_, fmt::format("{} has {}, and the table {}", what, counted(length, "value"),
                                   counted(frame.rows, "row")));
    };
    const auto width = frame.matrix ? frame.matrix->columns : std::ssize(frame.columns);
    if (frame.rows < 0 || width < 0) fail_in(source_, "its size is negative");
    if (const auto most = frame.is_sparse() ? limits::sparse_columns : limits::columns;
        width > most)
      fail_in(source_, fmt::format("has {} columns, and the limit is {}", width, most));
    for (const auto& column : frame.columns)
      require_rows(length_of(*column), "column " + in_quotes(column->name));
    if (!frame.frequency.empty()) require_rows(std::ssize(frame.frequency), "the list of weights");
    if (!frame.matrix) return;
    require_rows(frame.matrix->rows, "each column of the matrix");
    if (const auto names = std::ssize(frame.matrix_names); names > 0 && names != width)
      fail_in(source_, counted(names, "name") + " for " + counted(width, "column"));
    if (frame.matrix->layout == PROPENSE_DENSE) return;
    const std::int64_t* starts = frame.matrix->row_starts;
    if (!frame.is_sparse() || starts == nullptr)
      fail_in(source_, "expected a dense matrix, or compressed sparse rows with their starts");
    if (starts[0] < 0 || !std::is_sorted(starts, starts + frame.rows + 1))
      fail_in(source_, "the row starts of a sparse matrix must not fall, nor be negative");
  }

  bool reach_a_row() {
    while (row_ == frame_->rows) {
      auto next = frames_ ? frames_(++part_) : nullptr;
      if (next == nullptr) {
        frames_ = nullptr;
        return false;
      }
      check(*next);
      if (!next->has_columns_of(*frame_))
        fail_in(source_, fmt::format("part {} has other columns than the first", part_ + 1));
      rows_before_ += std::exchange(row_, 0);
      frame_ = std::move(next);
    }
    return true;
  }

  [[noreturn]] void fail(std::int64_t row, std::string_view column,
                         std::string_view problem) const {
    fail_in(source_, fmt::format("row {}: {}: {}", rows_before_ + row + 1, column, problem));
  }

  // Null for a column of the matrix.
  const Frame::Column* column_at(std::int64_t field) const {
    const auto own = field - std::ssize(of_matrix_);
    return own < 0 ? nullptr : frame_->columns[own].get();
  }

  double number_at(std::int64_t field, std::int64_t row) const {
    if (const auto* column = column_at(field)) return column->numbers[row];
    const propense_matrix& x = *frame_->matrix;
    if (!layout_.sparse) return x.values[row * x.row_stride + field * x.column_stride];
    double found = 0;
    runtime::for_each_entry(x, row, [&](std::int64_t j, double value) {
      if (j == of_matrix_[field]) found = value;
    });
    return found;
  }

  // As a file would have the cell.
  std::string text_at(std::int64_t field, std::int64_t row) const {
    const auto* column = column_at(field);
    const auto refuse = [&](std::string_view problem) {
      fail(row, "column " + in_quotes(layout_.names[field]), problem);
    };
    const Type type = column != nullptr ? column->type : Type::numbers;
    if (type == Type::integers) {
      const auto& integer = column->integers[row];
      return integer ? std::to_string(*integer) : "";
    }
    if (is_coded(type)) {
      const auto code = column->codes[row];
      if (code < 0) return "";
      if (const auto levels = std::ssize(column->texts); code >= levels)
        refuse(fmt::format("the code {} is past the {}", code, counted(levels, "level")));
      if (!runtime::is_utf8(column->texts[code])) refuse("the text is not UTF-8");
      return column->texts[code];
    }
    const double number = number_at(field, row);
    if (std::isnan(number)) return "";
    if (type == Type::booleans) return number != 0 ? "True" : "False";
    return type == Type::dates ? date_and_time_text(number) : number_text(number);
  }

  void append_numbers(std::int64_t field, std::int64_t begin, std::int64_t end,
                      RawColumn& raw) const {
    const auto* column = column_at(field);
    raw.cells.resize(raw.cells.size() + end - begin);
    const auto cells = std::span(raw.cells).last(end - begin);
    const auto copy = [&](const auto& number_in) {
      for (auto row = begin; row < end; ++row) {
        const double number = number_in(row);
        if (std::isinf(number)) {
          fail(row, "column " + in_quotes(layout_.names[field]),
               "expected a finite number, or NaN if missing");
        }
        cells[row - begin] = std::isnan(number) ? blank_cell : number;  // R's NA has a payload
      }
    };
    if (column == nullptr && !layout_.sparse) {
      const double* values = frame_->matrix->values + field * frame_->matrix->column_stride;
      return copy(
          [values, stride = frame_->matrix->row_stride](auto row) { return values[row * stride]; });
    }
    if (column == nullptr) return copy([&](auto row) { return number_at(field, row); });
    if (column->type != Type::integers)
      return copy([values = column->numbers.data()](auto row) { return values[row]; });
    for (auto row = begin; row < end; ++row) {
      const auto& integer = column->integers[row];
      const double number = integer ? static_cast<double>(*integer) : blank_cell;
      cells[row - begin] = std::abs(number) >= inexact_integers
                               ? word_cell(raw.words.code(text_at(field, row)))
                               : number;
    }
  }

  // Each different value is spelt once.
  void append_words(std::int64_t field, std::int64_t end, RawColumn& raw) const {
    const auto* column = column_at(field);
    const Type type = column != nullptr ? column->type : Type::numbers;
    std::vector<double> of_code(is_coded(type) ? std::min(std::ssize(column->texts), end - row_)
                                               : 0);
    std::unordered_map<std::uint64_t, double> of_bits;
    for (auto row = row_; row < end; ++row) {
      double unseen = 0;
      double* cell = &unseen;
      if (type == Type::integers) {
        if (const auto& integer = column->integers[row]) cell = &of_bits[*integer];
      } else if (!is_coded(type)) {
        cell = &of_bits[std::bit_cast<std::uint64_t>(number_at(field, row))];
      } else if (const auto code = column->codes[row]; code >= 0 && code < std::ssize(of_code)) {
        cell = &of_code[code];
      }
      if (*cell == 0) {
        const std::string text = text_at(field, row);
        *cell = text.empty() ? blank_cell : word_cell(raw.words.code(text));
      }
      raw.cells.push_back(*cell);
    }
  }

  void append_entries(std::int64_t end, runtime::Matrix& entries) const {
    const propense_matrix& x = *frame_->matrix;
    if (!entries.is_sparse()) entries.row_starts = {0};
    for (auto row = row_; row < end; ++row) {
      std::int64_t least = 0;
      runtime::for_each_entry(x, row, [&](std::int64_t j, double value) {
        if (j < least || j >= x.columns) {
          fail(row, "the column indices of a sparse matrix must rise",
               fmt::format("from 0 to at most {}", x.columns - 1));
        }
        if (!std::isfinite(value)) {
          fail(row, fmt::format("column {}", j + 1),
               fmt::format("a sparse matrix must be finite, not {}", value));
        }
        least = j + 1;
        entries.column_indices.push_back(j);
        entries.values.push_back(value);
      });
      entries.row_starts.push_back(std::ssize(entries.values));
      ++entries.rows;
    }
  }

  std::string source_;
  Frames frames_;
  runtime::ThreadPool& pool_;
  Layout layout_{.format = Format::frame, .declares_columns = true};
  std::vector<std::int64_t> of_matrix_;  // for each of the first fields, its column there
  std::shared_ptr<const Frame> frame_;
  std::int64_t part_ = 0, rows_before_ = 0;  // of the frame
  std::int64_t row_ = 0;                     // the next within it
};

}  // namespace

std::unique_ptr<RowSource> frame_rows(const DataSpec& spec, runtime::ThreadPool& pool) {
  return std::make_unique<FrameRows>(spec, pool);
}

}  // namespace propense::tables
