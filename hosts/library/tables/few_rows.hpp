// A program that scores one row at a time sends the same columns again and again, and matching them
// to the model's would cost far more than the row. So that is done once.
#pragma once

#include <optional>

#include "tables/cells/raw_column.hpp"
#include "tables/encoder.hpp"
#include "tables/encoding/text.hpp"

namespace propense::tables {

class FewRowsEncoder {
 public:
  // More rows are quicker to read by columns, and on several threads.
  static bool suits(const Frame& frame) { return frame.rows <= 64; }

  // For frames with the columns of the one that `spec` reads. Keeps a reference to `encoder`.
  FewRowsEncoder(const DataSpec& spec, const Encoder& encoder, runtime::ThreadPool& pool);

  bool has_columns_of(const Frame& frame) const { return frame.has_columns_of(header_); }

  // What BatchReader would give. Empty unless every cell is like those of the training table: all
  // that takes a conversion, a warning or an error is left to that.
  std::optional<runtime::Matrix> encode(const Frame& frame) const;

 private:
  struct Words {
    Dictionary levels{};
    std::optional<Vocabulary> vocabulary{};
  };

  template <class Emit>
  bool emit_number(std::size_t k, double cell, const Emit& emit) const;
  template <class Emit>
  bool emit_word(std::size_t k, std::string_view cell, const Emit& emit) const;
  template <class Emit>
  bool emit_row(const Frame& frame, std::int64_t row, const Emit& emit) const;

  const Encoder& encoder_;
  std::int64_t width_;
  Frame header_;  // the names and the shape, without a cell
  // Of each source; none if such frames need the whole reader.
  std::vector<std::int64_t> fields_;
  std::vector<Encoder::Place> places_;
  std::vector<Words> words_;
};

}  // namespace propense::tables
