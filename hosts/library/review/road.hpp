// The cheapest road to a bound on recall: by rank while that finds enough, and then evenly.
//
// A positive that rank finds costs the bound nothing, and one that chance finds sets it back. But
// only chance can rule anything out. Nothing here bears on whether the bound holds.
#pragma once

#include <optional>

#include "review/draw.hpp"
#include "review/recall.hpp"

namespace propense::review {

class Road {
 public:
  // Keeps the study.
  Road(std::span<const double> labels, const fitting::StudyDesign& design,
       const fitting::Draws& draws, double target);

  // How many more answers the target should take. Nothing, if the unknown cases alone fail it.
  std::optional<std::int64_t> rows_left() const { return rows_left_; }

  bool is_ranking() const { return !is_even_ && late_.empty(); }
  // While ranking pays, this changes nothing and returns `chooser`. After that it shortens the
  // order to what the target needs, and makes the candidates alike for a plain random sample.
  Chooser steer(std::vector<Candidate>& candidates, Order& order, Chooser chooser) const;

 private:
  bool ranking_pays(double recent_finds, double ranked, const Evidence& evidence) const;
  std::optional<std::int64_t> forecast(Evidence evidence) const;

  const fitting::StudyDesign& design_;
  double target_;
  double ranked_ = 0, recent_finds_ = 0;   // of the answered picks that rank chose
  double even_rows_ = 0, even_finds_ = 0;  // of those that had only the least chance
  std::int64_t follow_up_ = 0;             // rows that the next even draws owe to rank
  std::vector<std::int64_t> late_;         // ascending; empty unless it is best to read them all
  bool is_even_ = false;
  std::optional<std::int64_t> rows_left_;
};

}  // namespace propense::review
