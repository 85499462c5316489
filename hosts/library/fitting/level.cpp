#include "fitting/level.hpp"

#include <fmt/format.h>

#include "propense/errors.hpp"
#include "propense/numerics/shift.hpp"
#include "propense/random.hpp"
#include "statistics/metrics.hpp"
#include "statistics/odds.hpp"

namespace propense::fitting {
namespace {

// How many of the population each row stands for, if its class is not known.
std::vector<double> open_counts(const Fit& fit) {
  std::vector<double> counts = fit.design.counts();
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (fit.data.facts.label[row] == 1 || fit.has_answer(row)) counts[row] = 0;
  }
  return counts;
}

// Log odds can be shifted to any mean but 0 and 1.
double share_to_hold(double positives, double size) {
  return std::clamp(positives / size, 1e-4, 1 - 1e-4);
}

void set_level(Fit& fit) {
  fit.level = fit.design.level(fit.scores, fit.evidence);
  if (const auto given = given_prevalence(fit.model.spec, fit.design)) {
    if (std::abs(fit.level.prevalence() - *given) > std::min(0.02, 0.1 * *given)) {
      fit.warnings.push_back({"scores_off_level",
                              {{"method", Notice::Name{fit.model.spec.method.name}},
                               {"mean", 100 * fit.level.prevalence()},
                               {"given", 100 * *given}}});
    }
    fit.level = fit.level.at(*given);
  }
  fit.model_level = fit.level;
}

// Not every method's y e is a good h, and some have no e at all. Answers have no say in it.
// Returns the corrector with its h of each row.
std::pair<Corrector, std::vector<double>> corrector_of_labels(
    Fit& fit, const std::optional<Correction>& earlier) {
  const std::uint64_t seed = derive_seed(fit.model.spec.seed, "calibration");
  Corrector corrector(fit.model.method.engine(),
                      fit.model.review(PROPENSE_GOAL_ESTIMATE).label_corrector, seed);
  const ScoredRows rows(fit.x, fit.own_scores);
  if (earlier && earlier->of_label.settings() == corrector.settings())
    return {earlier->of_label, earlier->of_label.predict(rows)};
  Lesson lesson(fit.evidence);
  for (const auto row : fit.design.random_rows(4000, seed))
    lesson.set(row, lesson.label[row], lesson.weight[row]);
  corrector.fit(rows, lesson, fit.warnings);
  const auto p_label = corrector.predict(rows);
  corrector.shift_to_mean(p_label, lesson.weight, labeled_share(fit.evidence));
  return {corrector, corrector.shifted(p_label)};
}

// An earlier release did not say which answers its correction came from. If they are the same, its
// scores of the open rows still add up to its count.
bool still_adds_up(const Correction& earlier, const Fit& fit, double found) {
  const auto counts = open_counts(fit);
  const double mean =
      statistics::mean(earlier.of_hidden.predict(ScoredRows(fit.x, fit.own_scores)), counts);
  const double remaining = fit.level.at(fit.model.prevalence).hidden - found;
  const double size = statistics::sum(counts);
  return size == 0 || std::abs(mean - share_to_hold(remaining, size)) < 1e-9;
}

// The positives among the rows without an answer. `by_model` is what the method gave each row.
double remaining_positives(const Fit& fit, const Remainder& rest,
                           std::span<const double> by_model) {
  if (fit.basis() == Basis::checks) return rest.estimate;
  if (fit.basis() == Basis::given) return std::clamp(fit.level.hidden - rest.found, 0.0, rest.size);
  double remaining = 0;
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (!fit.has_answer(row)) remaining += fit.design.counts()[row] * by_model[row];
  }
  return std::min(remaining, rest.size);
}

// Any answer teaches the ranking. A random sample of them sets the level too.
void take_in_answers(Fit& fit, const std::optional<Correction>& earlier) {
  const std::vector<double> by_model = fit.hidden_by_row();
  Checks& checks = fit.checks.emplace(fit.data, fit.design, fit.draws, fit.scores, fit.warnings);
  if (checks.count() == 0) return fit.checks.reset();
  Corrector of_hidden = checks.learn(fit, fit.warnings);
  auto [of_label, p_label] = corrector_of_labels(fit, earlier);

  if (checks.is_sample && fit.model.spec.gives_level())
    fit.warnings.push_back({"checks_overrule", {}});
  const Remainder rest = checks.remainder(fit.design);
  const double remaining = remaining_positives(fit, rest, by_model);
  fit.level.hidden = rest.found + remaining;
  const auto counts = open_counts(fit);
  if (const double size = statistics::sum(counts); size > 0) {
    of_hidden.shift_to_mean(checks.taught, counts, share_to_hold(remaining, size),
                            checks.is_sample ? checks.reliability().ceiling() : 1);
  }

  // Without a new answer or other settings, the scores stay as they were.
  const std::uint64_t digest =
      derive_seed(0, fmt::format("{} {} {} {} {:.9g} {:.9g}", of_hidden.settings(), checks.goal,
                                 checks.count(), checks.count(true), rest.found, remaining));
  const bool is_as_before =
      earlier && (earlier->digest == 0 ? fit.model.spec.review.find("corrector") == nullptr &&
                                             still_adds_up(*earlier, fit, rest.found)
                                       : earlier->digest == digest);
  fit.model.correction = {is_as_before ? earlier->of_hidden : of_hidden, of_label, digest};
  fit.scores =
      scores_of(std::move(p_label),
                is_as_before ? earlier->of_hidden.predict(ScoredRows(fit.x, fit.own_scores))
                             : of_hidden.shifted(checks.taught));
}

}  // namespace

std::optional<double> given_prevalence(const PipelineSpec& spec, const StudyDesign& design) {
  if (!spec.gives_level()) return std::nullopt;
  if (spec.label_frequency && design.is_case_control()) {
    throw InputError("a separate sample of positives has no label frequency; give " +
                     runtime::setting("data.prevalence"));
  }
  const double share = design.level().labeled_share();
  const double given = spec.prevalence ? spec.prevalence->high : *spec.label_frequency;
  if (given < share) {
    throw InputError(fmt::format(
        "a {} of {} is impossible: it must lie between the labeled share, {:.4g}, and 1",
        spec.prevalence ? "prevalence" : "label frequency", given, share));
  }
  return spec.prevalence ? (std::max(share, spec.prevalence->low) + given) / 2 : share / given;
}

void keep_the_ranking(Fit& fit) {
  constexpr double clear_loss = 0.05;
  Method& method = fit.model.method;
  if (!fit.evidence.prevalence || fit.evidence.has_roles() || method.spec().learner) return;
  const auto ranking = [&](const std::vector<double>& scores) {
    return statistics::auc(scores, fit.evidence.labels);
  };
  const double held = ranking(fit.own_scores.p_hidden);
  if (held > 0.5 + clear_loss) return;
  Evidence untold = fit.evidence;
  untold.prevalence.reset();
  method.fit(fit.x.view(), untold);
  const Prediction free = method.predict(fit.x.view());
  if (ranking(free.p_hidden) < held + clear_loss) return method.fit(fit.x.view(), fit.evidence);
  const double hidden = fit.design.level().at(*given_prevalence(fit.model.spec, fit.design)).hidden;
  std::vector<double> z;
  std::ranges::transform(free.p_hidden, std::back_inserter(z), statistics::log_odds);
  const auto counts = open_counts(fit);
  fit.model.hidden_shift =
      numerics::shift_to_mean(z, counts, share_to_hold(hidden, statistics::sum(counts)));
  fit.own_scores = fit.model.own_scores(fit.x);
  fit.own_warnings.push_back({"level_moved", {}});
}

void settle(Fit& fit) {
  fit.scores = fit.own_scores;
  fit.warnings = fit.own_warnings;
  fit.checks.reset();
  const auto earlier = std::exchange(fit.model.correction, std::nullopt);
  set_level(fit);
  if (!fit.draws.empty()) take_in_answers(fit, earlier);
  fit.model.to_population(fit.scores);
  fit.model.prevalence = fit.level.prevalence();
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (fit.has_answer(row)) fit.scores.p_hidden[row] = fit.checks->answer[row];
  }
}

std::vector<double> Fit::hidden_by_row() const {
  std::vector<double> hidden(data.rows);
  double answered = 0;
  double guessed = 0;
  for (std::int64_t row = 0; row < data.rows; ++row) {
    hidden[row] = (1 - data.facts.label[row]) * scores.p_hidden[row];
    (has_answer(row) ? answered : guessed) += design.counts()[row] * hidden[row];
  }
  for (std::int64_t row = 0; row < data.rows && guessed > 0; ++row) {
    if (!has_answer(row)) hidden[row] *= std::max(0.0, level.hidden - answered) / guessed;
  }
  return hidden;
}

std::optional<Level> level_in_cases(const Fit& fit) {
  const StudyDesign& design = fit.design;
  if (!design.cases_share_a_class()) return std::nullopt;
  std::vector<double> sizes(fit.data.rows);
  for (std::int64_t row = 0; row < fit.data.rows; ++row) ++sizes[design.case_of(row)];
  if (std::ranges::max(sizes) == 1) return std::nullopt;
  const auto hidden = fit.hidden_by_row();
  Level level;
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    const double part = design.counts()[row] / sizes[design.case_of(row)];
    level.population += part;
    level.labeled += part * fit.data.facts.label[row];
    level.hidden += part * hidden[row];
  }
  return level;
}

}  // namespace propense::fitting
