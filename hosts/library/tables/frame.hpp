// Rows that a program hands over, with the types that it knows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "propense/abi.h"

namespace propense::tables {

// Labels, weights and the other roles are columns like any other, which a DataSpec names.
struct Frame {
  struct Column {
    enum class Type {
      numbers,     // in `numbers`, with NaN for missing
      booleans,    // the same, as 1 and 0
      dates,       // the same, as days since 1970
      integers,    // in `integers`, exactly
      categories,  // in `codes`, whose `texts` are levels as they stand
      texts,       // the same, but read as the cells of a file are
    };
    std::string name{};
    Type type = Type::numbers;
    std::vector<double> numbers{};
    std::vector<std::optional<std::int64_t>> integers{};
    std::vector<std::int32_t> codes{};  // a place in `texts`, or negative if missing
    std::vector<std::string> texts{};
  };

  std::int64_t rows = 0;
  std::vector<std::shared_ptr<const Column>> columns{};

  // Features that are borrowed, dense or sparse. None of `columns` is then a feature.
  std::optional<propense_matrix> matrix{};
  std::vector<std::string> matrix_names{};  // if empty, its columns go by position
  std::shared_ptr<const void> owner{};

  std::vector<double> frequency{};  // how many alike rows each stands for; empty means 1

  bool is_sparse() const { return matrix && matrix->layout == PROPENSE_SPARSE_ROWS; }

  bool has_columns_of(const Frame& other) const {
    const auto name = [](const auto& column) -> const std::string& { return column->name; };
    const auto width = [](const Frame& frame) { return frame.matrix ? frame.matrix->columns : -1; };
    return is_sparse() == other.is_sparse() && width(*this) == width(other) &&
           matrix_names == other.matrix_names &&
           std::ranges::equal(columns, other.columns, {}, name, name);
  }
};

// A table as frames with the same columns: the part with this number, or null past the last. It is
// asked for each part in order, and may be read several times.
using Frames = std::function<std::shared_ptr<const Frame>(std::int64_t part)>;

// A table of one part.
inline Frames only(Frame frame) {
  return [whole = std::make_shared<const Frame>(std::move(frame))](std::int64_t part) {
    return part == 0 ? whole : nullptr;
  };
}

}  // namespace propense::tables
