// What each column of a file is for.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tables/cells/typing.hpp"
#include "tables/encoder.hpp"
#include "tables/readers/row_source.hpp"
#include "tables/row_facts.hpp"

namespace propense::tables {

struct Assignment {
  struct Feature {
    std::int64_t field = 0;
    Expectation expected{};
    bool declared = false;       // its type is not a guess
    bool is_for_groups = false;  // of `by`, and not to be learned from
  };

  std::vector<Field> fields;  // one for each column of the file
  std::int64_t kept = 0;      // the number of fields that are kept
  std::vector<Feature> features;
  std::optional<std::int64_t> id;
  std::map<std::string_view, std::int64_t> by_role;  // the fields of those that the file has
  std::vector<std::int64_t> more_labels;             // beside the one in `by_role`
  std::vector<std::string> ignored;

  // Of a field that is kept.
  auto& cells_of(auto& raw, std::int64_t field) const { return raw.columns[fields[field].column]; }
};

// Without an `encoder` every column that `spec` names must be there, and the rest are features.
// With one, its columns must be there, and no other need be.
Assignment assign_roles(const Layout& layout, const DataSpec& spec, const Encoder* encoder);

}  // namespace propense::tables
