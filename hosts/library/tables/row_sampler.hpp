// A stratified sample of a stream of rows whose length is not known. Each row has a ticket, and is
// kept while that is below its stratum's rate. The rates fall whenever the sample outgrows its
// room, and so depend a little on where the batches end.
#pragma once

#include <array>

#include "tables/assignment.hpp"
#include "tables/dataset.hpp"

namespace propense::tables {

// What a row takes at the peak of a fit, by an estimate that errs on the high side.
double bytes_per_row(const RawRows& raw);

class RowSampler {
 public:
  RowSampler(const Assignment& assigned, const Budget& budget)
      : assigned_(assigned),
        budget_(budget),
        kept_{.columns = std::vector<RawColumn>(assigned.kept)} {}

  // Of the facts, it needs the labels and the answers. A row whose class is known is always kept.
  void add(const RawRows& batch, RowFacts classes);

  RawRows& rows() { return kept_; }
  // Gives the typed rows their weights, which bring each stratum back to its size.
  void describe(Dataset& data) const;

 private:
  enum Stratum : std::uint8_t { unlabeled, labeled, certain };
  struct Member {
    Stratum stratum;
    double ticket;
    std::int64_t place;
  };

  std::int64_t rows_seen() const { return seen_[unlabeled] + seen_[labeled] + seen_[certain]; }
  double case_of(const RawRows& batch, std::int64_t row) const;
  std::array<double, 3> counts() const;
  void thin(double rows);

  const Assignment& assigned_;
  const Budget& budget_;
  RawRows kept_;
  std::vector<Member> members_;
  std::array<double, 3> rates_{1, 1, 1};
  std::array<std::int64_t, 3> seen_{};
};

}  // namespace propense::tables
