// The remaining positives are the sum of p_hidden over the unchecked rows, plus each checked row's
// residual times the rows that it stands for: the regression estimator of survey sampling (Sarndal,
// Swensson and Wretman 1992). It holds however wrong p_hidden is, which only widens the interval.
#include "fitting/checks.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "statistics/metrics.hpp"

namespace propense::fitting {

// A row whose class enters the count. If that class is unknown, y is the method's guess.
struct Checks::Term {
  std::int64_t of_case;
  double count, reach, spread, y, p;
  bool is_unknown;
  bool counts_itself;  // as an unknown row of the table does; a known one is no longer open
};

Checks::Checks(const tables::Dataset& data, const StudyDesign& design, const Draws& draws,
               const Prediction& scores, Notices& notices)
    : answer(data.rows, std::nan("")),
      reach(data.rows),
      second_look(second_look_at(draws)),
      labels_(data.facts.label),
      class_(data.rows),
      doubt_(data.rows),
      by_method_(scores.p_hidden),
      pooled_(pool_draws(data, design, draws, scores, notices)) {
  std::int64_t unknown = 0;
  bool is_all_known = true;
  for (std::int64_t row = 0; row < data.rows; ++row) {
    const Pooled::Row& own = pooled_.rows[row];
    if (is_class(own.verdict) || (own.verdict == Verdict::unsure && labels_[row] == 1))
      answer[row] = own.verdict == Verdict::yes ? 1 : labels_[row];
    if (has_answer(row)) reach[row] = own.reach;
    class_[row] = std::fmax(labels_[row], answer[row]);
    is_sample = is_sample || own.is_reached;
    is_all_known = is_all_known && !is_open(row);
    unknown += is_unknown(row) && design.unit_of(row) == row ? 1 : 0;
  }
  is_sample = is_sample || is_all_known;
  for (std::size_t k = 0; second_look && k < second_look->rows.size(); ++k) {
    const auto& [row, y, variance, was_yes] = second_look->rows[k];
    if (labels_[row] == 0)
      std::tie(class_[design.unit_of(row)], doubt_[design.unit_of(row)]) = std::pair(y, variance);
  }
  for (std::int64_t row = 0; second_look && row < data.rows; ++row) {
    if (labels_[row] == 0)
      std::tie(class_[row], doubt_[row]) =
          std::pair(class_[design.unit_of(row)], doubt_[design.unit_of(row)]);
  }
  if (unknown > 0) notices.push_back({"unanswered", {{"rows", unknown}}});
}

bool Checks::is_unknown(std::int64_t row) const {
  return pooled_.rows[row].verdict == Verdict::unsure && is_open(row) && is_reached(row);
}

std::int64_t Checks::count(bool positive) const {
  const auto with = [&](double y, Verdict verdict) {
    return std::ranges::count(answer, y) +
           std::ranges::count(pooled_.gone, verdict, &Pooled::Row::verdict);
  };
  return with(1, Verdict::yes) + (positive ? 0 : with(0, Verdict::no));
}

// New rows may be labeled as the old ones were, or their labels may not have come yet. The estimate
// takes them to be as positive as old rows with their scores, whatever their labels.
void Checks::judge_unreached(const Prediction& scores, const StudyDesign& design) {
  struct Part {
    double size = 0, score = 0, known = 0, expected = 0, by_method = 0, variance = 0;
  };
  Part reached;
  Part beyond;
  for (std::int64_t row = 0; row < std::ssize(labels_); ++row) {
    Part& part = is_reached(row) ? reached : beyond;
    const double count = design.counts()[row];
    const double p = expected[row];
    part.size += count;
    part.score += count * (scores.p_positive[row] + 1e-9);
    if (!is_open(row)) {
      part.known += count * class_[row];
      continue;
    }
    part.expected += count * p;
    part.by_method += count * by_method_[row];
    part.variance += count * count * p * (1 - p);
  }
  if (beyond.expected == 0 || reached.size == 0) return;
  const Remainder rest =
      of_reached(runtime::all_rows(std::ssize(labels_)), design, design.counts());
  const double positives = reached.known + rest.estimate + 1e-9;
  const double by_scores = positives * beyond.score / reached.score;
  const auto [least, most] = std::minmax(
      {by_scores, positives * beyond.size / reached.size, beyond.known + beyond.expected});
  const double noise = statistics::normal_reach * std::sqrt(beyond.variance);
  const auto multiple = [&](double all) {
    return std::max(0.0, all - beyond.known) / beyond.expected;
  };
  unreached_ = multiple(by_scores);
  unreached_ends_ = {multiple(least * (reached.known + rest.interval.low) / positives - noise),
                     multiple(most * (reached.known + rest.interval.high) / positives + noise)};
  method_over_expected_ = beyond.by_method / beyond.expected;
}

void Checks::allow_for_unreached(statistics::Interval multiples) {
  unreached_ends_ = {std::min(unreached_ends_.low, multiples.low * method_over_expected_),
                     std::max(unreached_ends_.high, multiples.high * method_over_expected_)};
}

// The picks are no guide to it, since a draw favours the rows that count for much. The method may
// be wrong about how the class goes with the count, by a correlation of the order of 0.15.
Checks::Usual Checks::usual_count(bool of_positive, StudyDesign::Rows rows,
                                  std::span<const double> counts) const {
  double units = 1e-300;
  double sum = 0;
  double squares = 0;
  for (const auto row : rows) {
    if (!is_open(row) || !is_reached(row)) continue;
    const double chance = (of_positive ? by_method_[row] : 1 - by_method_[row]) + 1e-9;
    const double own_units = pooled_.rows[row].units;
    units += chance * own_units;
    sum += chance * counts[row];
    squares += chance * counts[row] * counts[row] / std::max(1.0, own_units);
  }
  const double mean = sum / units;
  return {mean, 0.15 * std::sqrt(std::max(0.0, squares / units - mean * mean))};
}

Remainder Checks::of_reached(StudyDesign::Rows rows, const StudyDesign& design,
                             std::span<const double> counts) const {
  Remainder rest;
  std::vector<Term> terms;
  double undrawn = 0;
  for (const auto row : rows) {
    const double count = counts[row];
    const Pooled::Row& own = pooled_.rows[row];
    if (!own.is_reached || count == 0) continue;
    if (is_open(row)) {
      rest.size += count;
      rest.estimate += count * expected[row];
    }
    if (is_open(row) && !is_unknown(row)) {
      undrawn += count;
    } else if (own.reach != 0 || is_open(row)) {
      const double y = is_open(row) ? by_method_[row] : class_[row];
      terms.push_back({design.case_of(row), count, own.reach, own.spread, y, expected[row],
                       is_open(row), is_open(row)});
    }
  }
  // Nothing tells which group a row that has left was in, so in a group its class is unknown.
  const auto present = std::ssize(terms);
  const double share = static_cast<double>(rows.size()) / static_cast<double>(labels_.size());
  std::array<Usual, 2> usual{};
  if (!pooled_.gone.empty())
    usual = {usual_count(false, rows, counts), usual_count(true, rows, counts)};
  for (const Pooled::Row& own : pooled_.gone) {
    const int y = own.verdict == Verdict::yes ? 1 : 0;
    terms.push_back({-std::ssize(terms) - 1, share * usual[y].mean, own.reach, own.spread,
                     static_cast<double>(y), 0, share < 1 || !is_class(own.verdict), false});
  }

  // The picks are made to stand for just as many rows as there are.
  double reached = 0;
  double owed = 0;  // by rows that a draw stood for, and that have come to be known since
  for (const Term& term : terms) (term.reach > 0 ? reached : owed) += term.count * term.reach;
  rest.interval = {0, rest.size};
  if (reached == 0 || rest.size == 0) return rest;
  const double scale = (undrawn - owed) / reached;
  double unexplained = rest.estimate;
  double of_gone = 0;
  for (std::int64_t k = 0; Term & term : terms) {
    if (term.reach > 0) term.reach *= scale;
    term.spread *= scale * scale;
    const double weight = term.count * (term.reach + (term.counts_itself ? 1 : 0));
    unexplained -= weight * term.p;
    if (k++ >= present) of_gone += weight;
  }
  // Rows that have left cannot be scored. They get the p at which the model drops out of the count.
  double error_of_gone = 0;
  for (Term& term : std::span(terms).subspan(present)) {
    term.p = of_gone > 0 ? std::clamp(unexplained / of_gone, 0.0, 1.0) : 0;
    error_of_gone += term.y * term.reach * share * usual[1].error;
  }

  // The rows of a case err together.
  std::ranges::stable_sort(terms, {}, &Term::of_case);
  std::vector<double> weights;
  const auto corrected = [&](std::optional<double> unknown_class) {
    double correction = 0;
    // The residuals are too small where a rare answer happened not to turn up; p covers that.
    double seen = 0;
    double foreseen = 0;
    weights.clear();
    for (auto term = terms.begin(); term != terms.end();) {
      const Term& first = *term;
      double residual = 0;
      double deviation = 0;
      double weight = 0;
      for (; term != terms.end() && term->of_case == first.of_case; ++term) {
        const double y = term->is_unknown ? unknown_class.value_or(term->y) : term->y;
        correction += (term->reach + (term->counts_itself ? 1 : 0)) * term->count * (y - term->p);
        residual += std::sqrt(term->spread) * term->count * (std::clamp(y, 0.0, 1.0) - term->p);
        deviation += std::sqrt(term->spread * term->p * (1 - term->p)) * term->count;
        weight += std::max(0.0, term->reach) * term->count;
      }
      seen += residual * residual;
      foreseen += deviation * deviation;
      weights.push_back(weight);
    }
    return std::pair(correction, std::max(seen, foreseen) + error_of_gone * error_of_gone);
  };
  const auto interval = [&](double unknown_class) {
    const auto [correction, variance] = corrected(unknown_class);
    const double typical = statistics::sum(weights) > 0 ? statistics::mean(weights, weights) : 0;
    return statistics::count_interval(rest.estimate + correction, variance, rest.size, typical);
  };
  rest.interval = {interval(0).low, interval(1).high};
  const auto [correction, variance] = corrected(std::nullopt);
  rest.variance = variance;
  rest.effective_checks = std::fmax(0, statistics::effective_size(weights));

  // A handful of random checks bounds the count, but says less of it than all the answers taught.
  const double trust = rest.effective_checks / (rest.effective_checks + 10);
  rest.estimate = std::fmax(rest.interval.low,
                            std::fmin(rest.estimate + trust * correction, rest.interval.high));
  return rest;
}

Remainder Checks::remainder(StudyDesign::Rows rows, const StudyDesign& design,
                            std::span<const double> counts) const {
  const double most = counts.empty() && !second_look ? most_remaining : HUGE_VAL;
  if (counts.empty()) counts = design.counts();
  Remainder rest = of_reached(rows, design, counts);
  double size = 0;
  double sum = 0;
  double unlabeled = 0;
  bool is_whole = true;
  std::map<std::int64_t, double> errors;  // of first answers, by case
  for (const auto row : rows) {
    const double count = labels_[row] == 0 ? counts[row] : 0;
    is_whole = is_whole && (count == 0 || count == 1);
    if (has_answer(row)) rest.found += count * class_[row];
    unlabeled += count;
    if (doubt_[row] > 0)
      errors[design.unit_of(row)] += count * (1 + reach[row]) * std::sqrt(doubt_[row]);
    if (has_answer(row) || is_reached(row)) continue;
    size += count;
    sum += count * expected[row];
  }
  if (!errors.empty()) {
    // What was found is then unsure too, so the ends may lie beyond what remains.
    double variance = 0;
    for (const auto& [unit, error] : errors) variance += error * error;
    const double margin = statistics::normal_reach * std::sqrt(variance);
    rest.variance += variance;
    rest.interval = {rest.estimate - std::hypot(rest.estimate - rest.interval.low, margin),
                     rest.estimate + std::hypot(rest.interval.high - rest.estimate, margin)};
  }
  // No chance lies behind these ends, so they add up as bounds do.
  const auto positives = [&](double multiple) { return std::min(size, multiple * sum); };
  rest.size += size;
  rest.estimate += positives(unreached_);
  rest.interval.low += positives(unreached_ends_.low);
  rest.interval.high += positives(unreached_ends_.high);
  if (is_whole && rest.interval.low < 1) rest.interval.low = std::min(rest.interval.low, 0.0);
  if (!errors.empty())
    rest.interval.high =
        std::min(rest.interval.high, std::max(rest.estimate, unlabeled - rest.found));
  if (most >= rest.estimate) rest.interval.high = std::min(rest.interval.high, most);
  return rest;
}

std::vector<double> Checks::corrected(std::optional<double> unknown_class) const {
  std::vector<double> z(labels_.size());
  for (std::int64_t row = 0; row < std::ssize(z); ++row) {
    const double p = expected[row];
    if (is_open(row) && !is_unknown(row)) {
      z[row] = is_reached(row) ? p : p * unreached_;
      continue;
    }
    const double y = is_open(row) ? unknown_class.value_or(by_method_[row]) : class_[row];
    z[row] = y + pooled_.rows[row].reach * (y - p);
  }
  return z;
}

Remainder Checks::remainder(const StudyDesign& design) const {
  return remainder(runtime::all_rows(std::ssize(labels_)), design);
}

}  // namespace propense::fitting
