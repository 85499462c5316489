// A lower bound on recall that holds however often one looks, and whatever ranks the rows.
//
// Suppose that the table has P positives, so that R of them are still unknown when a draw gives
// every row at least the chance q. Name D of those R at random, and bet that the draw misses all of
// them. The fair payoff is 1 / (1 - q)^D. Each find was one of the named with the chance D / R, so
// the draw multiplies the bettor's wealth by
//
//     (1 - q)^-D  x  product over its finds of (1 - (q / chance) D / R),
//
// where R falls by 1 with each find.
//
// A find that had a higher chance costs less: it is as if only the part q of its chance were in the
// bet. If P is right the wealth is a supermartingale, and by Ville's inequality it ever grows
// twentyfold in at most 5% of reviews. So every P whose wealth has done so is ruled out, and the
// largest one left bounds the recall. This is a confidence sequence by betting, as in Waudby-Smith
// and Ramdas (2020).
//
// It asks of a draw only that missing one row makes missing another no likelier. Pivotal sampling
// has that property, since each of its steps moves chance from one row to another.
#pragma once

#include "fitting/draws.hpp"
#include "fitting/study_design.hpp"

namespace propense::review {

// What the draws say of recall. It counts cases, each once.
struct Evidence {
  struct Bet {
    struct Find {
      double part = 1;      // q / chance
      bool is_sure = true;  // or else it has no yes or no, and may be a find
    };
    double target = 0;        // the recall that was wanted at the time, if any
    double chance = 0;        // q
    std::int64_t beyond = 0;  // of the positives known today, those that it could not reach
    std::vector<Find> finds{};
  };

  std::int64_t known = 0;     // positives, labeled or found
  std::int64_t unknown = 0;   // drawn, and left behind without a yes or no
  std::int64_t gone = 0;      // drawn, perhaps positive, and no longer in the table
  std::int64_t unread = 0;    // all the others without an answer
  std::int64_t answered = 0;  // with a yes or no
  std::vector<Bet> bets{};
  std::size_t first = 0;  // the bets from here on could reach every unread case

  // Whether it is ruled out that the unread cases hold any number of positives in this range.
  bool rules_out(std::int64_t fewest, std::int64_t most) const;
  // With 95% confidence. The unknown cases count as positives that were missed.
  double lower_recall() const;
};

// An unread case, by its first row.
struct Unread {
  std::int64_t row = 0;
  bool is_late = false;  // it came after some draw
};

// Only the draws that state their least chance make bets.
Evidence evidence_of(std::span<const double> labels, const fitting::StudyDesign& design,
                     const fitting::Draws& as_made, std::vector<Unread>* unread = nullptr);

// The fewest missed positives that would leave these known ones short of the target.
std::int64_t too_many_missed(std::int64_t known, double target);
bool reaches(double recall, double target);

}  // namespace propense::review
