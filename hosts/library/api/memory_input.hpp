// What a program hands over, and how it becomes what a file would have given.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fitting/model.hpp"
#include "notices/notice.hpp"
#include "propense/model.hpp"
#include "tables/dataset.hpp"

namespace propense::detail {

struct TableState : tables::Frame {};

struct LabelsState : tables::RowFacts {
  std::shared_ptr<const TableState> positives{};
};

void read_from(const TableState& given, const LabelsState& known, tables::DataSpec& spec);

}  // namespace propense::detail
