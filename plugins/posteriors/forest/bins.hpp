// Features as one-byte ranks, which is all that a tree needs to know of them.
#pragma once

#include <cstdint>
#include <vector>

#include "propense/sdk/archive.hpp"

namespace propense::forest {

struct BinnedRows {
  std::size_t rows = 0;
  std::vector<std::uint8_t> codes;      // column after column
  std::vector<std::uint64_t> patterns;  // a hash of each row's codes

  const std::uint8_t* column(std::size_t index) const { return codes.data() + index * rows; }
};

// Cuts each column at its quantiles. Constant columns are dropped, and the rest renumbered.
class Bins {
 public:
  static constexpr std::size_t most = 256;

  void fit(const Context& context, const Features& x);
  BinnedRows encode(const Context& context, const Features& x) const;
  void state(Archive& archive);

  std::size_t columns() const { return sources_.size(); }
  std::size_t cuts(std::size_t column) const { return starts_[column + 1] - starts_[column]; }

 private:
  std::uint8_t code(std::size_t column, double value) const;
  void index();

  std::vector<std::size_t> sources_;  // each column's place among the features, ascending
  std::vector<std::size_t> starts_;   // of each column's cuts
  std::vector<double> cuts_;
  std::vector<std::uint8_t> codes_of_zero_;
};

}  // namespace propense::forest
