// What a corrector is taught, and how it is kept from spoiling the count.
#include <algorithm>
#include <set>
#include <unordered_map>

#include "fitting/copies.hpp"
#include "fitting/fit.hpp"
#include "propense/random.hpp"
#include "statistics/selection.hpp"

namespace propense::fitting {
namespace {

// The rows of each fold, in whole cases. Neither the answers nor the order of the rows have a say.
std::vector<std::vector<std::int64_t>> folds_of(const Fit& fit, std::uint64_t count) {
  const auto rows = runtime::all_rows(fit.x.rows);
  std::vector<std::uint64_t> pattern(rows.size(), derive_seed(fit.model.spec.seed, "folds"));
  for (const auto row : rows) pattern[fit.design.case_of(row)] += pattern_of(fit.x, row);

  // Cases with the same features take turns: as they were drawn, then unlabeled, then labeled.
  std::unordered_map<std::uint64_t, std::uint64_t> turns(rows.size());
  std::vector<std::uint64_t> fold_of(rows.size(), count);
  const auto deal = [&](std::int64_t row) {
    const auto own = fit.design.case_of(row);
    if (fold_of[own] == count)
      fold_of[own] = (mix_bits(pattern[own]) + turns[pattern[own]]++) % count;
    return fold_of[own];
  };
  for (const Draw& draw : fit.draws) {
    for (std::size_t k = 0; k < draw.worked(); ++k) {
      if (draw.picks[k].row != Draw::gone) deal(draw.picks[k].row);
    }
  }
  std::vector<std::vector<std::int64_t>> folds(count);
  for (const double label : {0.0, 1.0}) {
    for (const auto row : rows) {
      if (fit.evidence.labels[row] == label) folds[deal(row)].push_back(row);
    }
  }
  return folds;
}

}  // namespace

Lesson Checks::lesson(const Fit& fit, std::string_view for_goal) const {
  Lesson lesson(fit.evidence);
  lesson.is_sample = is_sample;
  lesson.goal = for_goal;
  // A case teaches through its first row. One that was passed over holds the level, since the rows
  // that do get an answer may be all of one class.
  std::set<std::int64_t> cases;
  std::vector<std::int64_t> open;
  for (std::int64_t row = 0; row < fit.x.rows; ++row) {
    if (is_open(row)) open.push_back(row);
    if ((has_answer(row) || is_unknown(row)) && cases.insert(fit.design.unit_of(row)).second)
      lesson.set(row, has_answer(row) ? answer[row] : by_method_[row]);
  }

  // Rows that were picked, or removed, for their class would teach nothing but one class. They are
  // set against the other unlabeled rows, each of which is as positive as the model says.
  constexpr std::int64_t fewest_of_a_class = 5;
  const auto yes = std::ranges::count(answer, 1.0);
  const auto no = std::ranges::count(answer, 0.0);
  if ((is_sample && pooled_.gone.empty()) || std::min(yes, no) >= fewest_of_a_class) return lesson;
  const auto chosen =
      statistics::random_rows(std::ssize(open), 3000, derive_seed(fit.model.spec.seed, "anchors"));
  const double weight = static_cast<double>(open.size() * (cases.size() + 1e-9)) /
                        static_cast<double>(chosen.size() * (yes + no + 1e-9));
  for (const auto row : runtime::select_rows(open, chosen))
    lesson.set(row, by_method_[row], lesson.answer_weight[row] + weight);
  return lesson;
}

// A drawn row's residual stands for those of the undrawn ones only if its p was made as theirs
// were: without its answer. So every row, drawn or not, is scored by the corrector of its fold.
void Checks::hold_out(const Fit& fit, const ScoredRows& rows) {
  const Lesson whole = lesson(fit, PROPENSE_GOAL_ESTIMATE);
  const ReviewSpec review = fit.model.review(whole.goal);
  const auto folds = folds_of(fit, review.folds);
  expected = by_method_;
  runtime::Engine& engine = fit.model.method.engine();
  engine.pool().parallel_for(review.folds, [&](std::int64_t k) {
    const auto& fold = folds[k];
    Lesson others = whole;
    for (const auto row : fold) {
      others.set(row, std::nan(""), 0);
      if (is_reached(row)) others.label[row] = 0;  // one given since is an answer too
    }
    if (fold.empty() || std::ranges::max(others.answer_weight) == 0) return;
    Corrector corrector(engine, review.corrector, derive_seed(fit.model.spec.seed, "fold", k));
    Notices said_again;  // by the fit to all answers
    corrector.fit(rows, others, said_again);
    const runtime::Matrix x = runtime::select_rows(fit.x.view(), fold);
    const auto part = [&](const std::vector<double>& column) {
      return column.empty() ? column : runtime::select_rows(column, fold);
    };
    const auto& [y, e, hidden] = fit.own_scores;
    const Prediction scores{part(y), part(e), part(hidden)};
    const auto p = corrector.predict(ScoredRows(x, scores));
    for (std::size_t i = 0; i < fold.size(); ++i) expected[fold[i]] = std::max(p[i], 1e-9);
  });
}

std::pair<Corrector, std::vector<double>> Checks::teach(const Fit& fit, std::string_view wanted,
                                                        Notices& warnings) const {
  const ScoredRows rows(fit.x, fit.own_scores);
  Lesson all = lesson(fit, wanted);
  // Every answered row may have left the table, and no open one remain.
  if (std::ranges::max(all.answer_weight) == 0) all.set(0, by_method_[0], 1e-9);
  Corrector corrector(fit.model.method.engine(), fit.model.review(wanted).corrector,
                      derive_seed(fit.model.spec.seed, "corrector"));
  corrector.fit(rows, all, warnings);
  return {corrector, corrector.predict(rows)};
}

Corrector Checks::learn_to_rank(const Fit& fit, std::string_view wanted, Notices& warnings) {
  const auto [corrector, scores] = teach(fit, wanted, warnings);
  goal = wanted;
  expected = taught = scores;
  return corrector;
}

Corrector Checks::learn(const Fit& fit, Notices& warnings) {
  std::string_view last = PROPENSE_GOAL_ESTIMATE;
  for (const Draw& draw : fit.draws) {
    if (!draw.goal.empty() && draw.worked() > 0) last = draw.goal;
  }
  Corrector corrector = learn_to_rank(fit, last, warnings);
  if (is_sample) {
    hold_out(fit, ScoredRows(fit.x, fit.own_scores));
    judge_unreached(fit.own_scores, fit.design);
  }
  return corrector;
}

std::vector<double> Checks::taught_for(const Fit& fit, std::string_view wanted) const {
  Notices unheard;
  return wanted == goal ? taught : teach(fit, wanted, unheard).second;
}

}  // namespace propense::fitting
