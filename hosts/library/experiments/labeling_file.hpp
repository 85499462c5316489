// Splits and labels that were made beforehand, so that other tools can be given the same ones.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/thread_pool.hpp"
#include "tables/data_spec.hpp"

namespace propense::experiments {

struct Split {
  std::vector<std::int64_t> train, test;  // rows of the table
};

struct FixedLabeling {
  std::string scenario{};
  Split split{};
  std::vector<double> labels{};      // of the training rows
  std::vector<double> propensity{};  // of the test rows; empty if it is not known
};

// Reads the columns `row` (from 0), `split`, `s` and, if they are there, `scenario` and `e`.
// `truth` is that of the table whose rows are meant. Scenarios come in order of appearance.
std::vector<FixedLabeling> read_labelings(const tables::DataSpec& file,
                                          const std::vector<double>& truth,
                                          runtime::ThreadPool& pool);

}  // namespace propense::experiments
