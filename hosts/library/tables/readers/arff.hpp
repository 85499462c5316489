// Weka's attribute-relation file format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tables/readers/layout.hpp"

namespace propense::tables {

bool looks_like_arff(std::string_view start);

class ArffSchema {
 public:
  explicit ArffSchema(std::string source) : source_(std::move(source)) {}

  // Takes the next line of the header. True once that is @data.
  bool read_header_line(std::string_view line, std::int64_t number);

  Layout layout(std::int64_t lines_above) const;

  // Lines of data, dense or sparse, as the same number of lines of CSV.
  std::string as_csv(std::string_view lines, std::int64_t first_line) const;

 private:
  struct Attribute {
    std::string name;
    std::optional<ColumnKind> kind{};
    std::string omitted = "0";  // what a sparse row means by leaving it out
  };

  std::vector<std::string> sparse_cells(std::string_view line, std::int64_t number) const;

  std::string source_;
  std::vector<Attribute> attributes_;
};

}  // namespace propense::tables
