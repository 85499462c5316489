// Tables from a program's memory. They encode exactly as the same table read from a file would.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "notices/notice.hpp"
#include "propense/abi.h"
#include "tables/data_spec.hpp"
#include "tables/table.hpp"

namespace propense::tables {

struct RawColumn;

// In a dense matrix NaN is missing. Without `names`, columns are matched by position, and
// none is taken for an id.
Table table_from_matrix(const propense_matrix& x, const std::vector<std::string>& names,
                        Notices& warnings, const DataSpec& spec = {});

// Of the DataSpec, only what says how to type, read and scale a column applies, and `ignore`.
// Everything is copied.
class TableBuilder {
 public:
  explicit TableBuilder(std::int64_t rows, DataSpec spec = {});

  // NaN is missing.
  void add_numbers(std::string name, std::span<const double> values);
  // Each code is a place in `levels`, or negative if missing.
  void add_categories(std::string name, std::span<const std::int32_t> codes,
                      std::span<const std::string> levels);
  // The same, but the type is guessed as in a file: the texts may be numbers or dates.
  void add_texts(std::string name, std::span<const std::int32_t> codes,
                 std::span<const std::string> texts);

  // Adds a warning for each column that a fit would leave out.
  Table finish(Notices& warnings) &&;

 private:
  friend Table table_from_matrix(const propense_matrix& x, const std::vector<std::string>& names,
                                 Notices& warnings, const DataSpec& spec);

  void add(RawColumn raw, std::string name, bool categorical);
  void add_coded(std::string name, std::span<const std::int32_t> codes,
                 std::span<const std::string> texts, bool categorical);
  bool accepts(const std::string& name, std::size_t length);

  DataSpec spec_;
  Table table_;
  std::vector<std::string> names_;
  Notices warnings_;
};

}  // namespace propense::tables
