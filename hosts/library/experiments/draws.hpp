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
class RowMaker {
 public:
  RowMaker(runtime::Engine& engine, const Plan& plan, const DataEntry& data, std::int64_t repeat,
           Notices& warnings);

  Rows listed(const Split& split) const { return encoded(*data_.table, split); }
  Rows drawn() const;

 private:
  std::vector<std::int64_t> shuffled_rows(const tables::Dataset& table, std::uint64_t seed) const;
  Split random_split(const tables::Dataset& table) const;
  Split fold_split(const tables::Dataset& table) const;
  Rows encoded(const tables::Dataset& table, const Split& split) const;
  Rows sampled(const Rows& rows) const;
  Rows as_new_table(const Rows& sample) const;

  runtime::Engine& engine_;
  const Plan& plan_;
  const DataEntry& data_;
  std::int64_t repeat_;
  std::uint64_t seed_;
  Notices& warnings_;
};

// Turns one sample into two that share no row or case. A random half of `rows` is the sample of
// everyone, and its `labels` are erased. Of the other half, the labeled rows are the sample of
// positives. Returns the rows of both, ascending.
std::vector<std::int64_t> draw_case_control(std::vector<std::int64_t> rows,
                                            const tables::RowFacts& facts, std::uint64_t seed,
                                            std::vector<double>& labels);

}  // namespace propense::experiments
