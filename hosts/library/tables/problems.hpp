// What is wrong with a file, gathered so that one run can tell all of it.
#pragma once

#include <string>
#include <vector>

#include "propense/errors.hpp"
#include "tables/data_spec.hpp"

namespace propense::tables {

class Problems {
 public:
  void add(std::string message);
  void add(const InputError& error);
  void add(const Problems& more);

  bool empty() const { return messages_.empty(); }
  // A line for each, and then the `missing` that would settle the stray words.
  std::vector<std::string> lines(const DataSpec& spec) const;

 private:
  std::vector<std::string> messages_, strays_;
};

}  // namespace propense::tables
