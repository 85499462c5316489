// Weka's attribute-relation file format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tables/readers/layout.hpp"

namespace propense::tables {

bool looks_like_arff(std::string_view start);

struct ArffAttribute {
  std::string name;
  SourceColumn column{};
  std::string omitted = "0";  // what a sparse row means by leaving it out
  std::string date_pattern{};
};

class ArffSchema {
 public:
  // The dates of the columns that `spec` calls categorical stay as they are written.
  explicit ArffSchema(const DataSpec& spec);

  // Takes the next line of the header. True once that is @data.
  bool read_header_line(std::string_view line, std::int64_t number);

  Layout layout(std::int64_t lines_above) const;

  // Lines of data, dense or sparse, as the same number of lines of CSV.
  std::string as_csv(std::string_view lines, std::int64_t first_line,
                     std::vector<RowWeight>& weights) const;

 private:
  std::string source_;
  std::vector<std::string> kept_as_written_;
  int first_year_;
  std::vector<ArffAttribute> attributes_;
};

}  // namespace propense::tables
