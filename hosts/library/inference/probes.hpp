// Encoded rows one at a time, and made-up ones for asking a model what it would say.
#pragma once

#include <utility>
#include <vector>

#include "fitting/model.hpp"

namespace propense::inference {

// The cells of an encoded row that are not zero, in the order of their columns.
using Entries = std::vector<std::pair<std::int64_t, double>>;

Entries entries_of(const runtime::Matrix& x, std::int64_t row);
// 0 if it is not among them.
double value_at(const Entries& entries, std::int64_t column);
// `row` without its entries `old`, and with `given`.
Entries replaced(Entries row, const Entries& old, const Entries& given);

// No rows, with the width and the layout of `like`.
runtime::Matrix empty_like(const runtime::Matrix& like);
void append_row(runtime::Matrix& x, const Entries& row);

// A method may know its training rows by their exact values, and give them the scores that it held
// out. A real row and a changed copy would then differ for that reason alone. So every value of a
// probe is lowered by a millionth of itself, and each is scored as a new row.
class Probes {
 public:
  explicit Probes(const runtime::Matrix& like) : x_(empty_like(like)) {}

  void add(Entries row);
  // Whether it is time to score these and start again.
  bool is_full() const { return x_.rows >= 8192 || x_.values.size() >= 250'000; }
  fitting::Prediction scores(const fitting::Model& model) const;

 private:
  runtime::Matrix x_;
};

}  // namespace propense::inference
