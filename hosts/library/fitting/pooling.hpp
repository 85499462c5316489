// From draws to one weight a row.
//
// Each draw alone gives an unbiased count of the positives among the rows that were in the table
// (Des Raj 1956): those known before it, p for each row that it could reach, and (y - p) / chance
// for each that it picked. Rows that were there for the same draws are a cohort, and a cohort pools
// its draws by how many of its rows chance gave to each, which the answers have no say in. With
// those parts a row counts as
//
//     z = y + reach (y - p),   reach = sum over the draws that could reach it of
//                                      part (picked / chance - 1),
//
// or as p while its class is unknown. A row that was labeled later has y = 1 like any other, so it
// makes no difference why it was.
#pragma once

#include "fitting/draws.hpp"
#include "fitting/method.hpp"
#include "fitting/study_design.hpp"
#include "notices/notice.hpp"

namespace propense::fitting {

struct Pooled {
  struct Row {
    double reach = 0;
    double spread = 0;                 // the variance of z, over (y - p)^2
    Verdict verdict = Verdict::blank;  // unsure also if it was passed over
    float units = 0;  // of the table, that it stands for; 0 for the further rows of a case
    bool is_picked = false;
    bool is_reached = false;  // whether some answered draw speaks for it
  };
  std::vector<Row> rows;
  // Picks that left the table because they were picked. They still stand for rows that stayed.
  std::vector<Row> gone{};
};

// `scores` show whether a draw that claims equal chances was picked by hand.
Pooled pool_draws(const tables::Dataset& data, const StudyDesign& design, Draws draws,
                  const Prediction& scores, Notices& notices);

}  // namespace propense::fitting
