// What each column of a file is for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "table/cells/typing.hpp"
#include "table/encoder.hpp"
#include "table/files/raw_rows.hpp"
#include "table/files/table_file.hpp"

namespace propense::table {

struct Roles {
  struct Feature {
    std::int64_t field = 0;
    Expectation expected{};
    bool declared = false;  // its type is not a guess
  };

  std::vector<std::string> names;  // of the fields
  std::vector<Field> fields;       // one for each column of the file
  std::int64_t kept = 0;           // the number of fields that are kept
  std::vector<Feature> features;
  std::optional<std::int64_t> id, label, truth, verified, verified_probability;  // fields
};

// Without an `encoder` every column that `spec` names must be there, and the rest are features.
// With one, its columns must be there, and no other need be.
Roles assign_roles(const TableFile& file, const DataSpec& spec, const Encoder* encoder);

}  // namespace propense::table
