// A stratified sample of a stream of rows whose length is not known. Each row has a ticket, and is
// kept while that is below its stratum's rate. The rates fall whenever the sample outgrows its
// room, and so depend a little on where the batches end.
#pragma once

#include <array>

#include "tables/dataset.hpp"
#include "tables/readers/raw_rows.hpp"

namespace propense::tables {

// What a row takes at the peak of a fit, by an estimate that errs on the high side.
double bytes_per_row(const RawRows& raw);

class RowSampler {
 public:
  enum Stratum : std::uint8_t { unlabeled, labeled, certain };
  struct Mark {
    Stratum stratum;
    std::uint64_t key;  // rows with one key have one ticket
  };

  RowSampler(std::size_t columns, const Budget& budget);

  void add(const RawRows& batch, std::span<const Mark> marks);
  std::int64_t rows_seen() const { return seen_[unlabeled] + seen_[labeled] + seen_[certain]; }

  RawRows& rows() { return kept_; }
  // Gives the typed rows their weights, which bring each stratum back to its size.
  void describe(Dataset& data) const;

 private:
  struct Member {
    Stratum stratum;
    double ticket;
    std::int64_t place;
  };

  std::array<double, 3> counts() const;
  void thin(double rows);

  const Budget& budget_;
  RawRows kept_;
  std::vector<Member> members_;
  std::array<double, 3> rates_{1, 1, 1};
  std::array<std::int64_t, 3> seen_{};
};

}  // namespace propense::tables
