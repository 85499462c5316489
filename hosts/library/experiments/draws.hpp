// Which rows a repeat trains on and which it tests on.
#pragma once

#include <string>
#include <vector>

#include "experiments/plan.hpp"
#include "notices/notice.hpp"

namespace propense::experiments {

// A data set's rows, encoded. `split` refers to these.
struct Rows {
  runtime::Matrix x{};
  tables::RowFacts facts{};
  Split split{};
  fitting::Evidence roles{};
  std::vector<std::int64_t> origin{};  // each one's row of the data file; -1 if a sampler made it
};

// Draws the rows of one repeat.
struct RowMaker {
  runtime::Engine& engine;
  const Plan& plan;
  const DataEntry& data;
  std::int64_t repeat;
  Notices& warnings;
  std::uint64_t seed = plan.seed_of(data, repeat);

  Rows drawn() const;
  Rows encoded(const tables::Dataset& table, const Split& split) const;

 private:
  Split random_split(const tables::Dataset& table) const;
  Split fold_split(const tables::Dataset& table) const;
  Rows sampled(const Rows& rows) const;
  Rows as_new_table(const Rows& sample) const;
};

// Turns one sample into two that share no row or case. A random half of `rows` is the sample of
// everyone, and its `labels` are erased. Of the other half, the labeled rows are the sample of
// positives. Returns the rows of both, ascending.
std::vector<std::int64_t> draw_case_control(std::vector<std::int64_t> rows,
                                            const tables::RowFacts& facts, std::uint64_t seed,
                                            std::vector<double>& labels);

}  // namespace propense::experiments
