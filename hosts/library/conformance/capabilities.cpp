// What each declared capability must show:
//   weights            weight 0 is as good as no row, and weight k as good as k copies
//   sparse_input       the same result as for dense input
//   soft_targets, targets_above_one   a posterior's scores average about what its targets do
//   warm_start         a warm step stays near a finished fit, and a warm fit follows new data
//   verified_rows, column_roles       the input changes the result
//   known_prevalence   a higher prevalence raises y, or lowers e
//   needs_propensity   a lower propensity raises y
//   out_of_sample      the scores do not echo random labels
//   groups             nor the labels of the other rows of a case
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "conformance/checks.hpp"
#include "propense/random.hpp"
#include "statistics/metrics.hpp"

namespace propense::conformance {
namespace {

void zero_weights(const Subject& subject) {
  // The rows without weight contradict the others, so any attention to them shows.
  Problem weighted = subject.simulated(450, 4, 6);
  weighted.weight.assign(weighted.x.rows, 1);
  std::vector<std::int64_t> kept;
  for (std::int64_t i = 0; i < weighted.x.rows; ++i) {
    if (i % 3 != 0) {
      kept.push_back(i);
      continue;
    }
    weighted.weight[i] = 0;
    weighted.target[i] = 1 - weighted.truth[i];
  }
  Problem shorter = weighted.with_rows(kept);
  shorter.weight.clear();
  subject.expect_alike(weighted, shorter, "fits with rows of weight 0 and without those rows");
}

void integer_weights(const Subject& subject) {
  // The weights depend on the target, so that they move the answer.
  Problem weighted = subject.problem();
  std::vector<std::int64_t> copies;
  for (std::int64_t i = 0; i < weighted.x.rows; ++i) {
    const int count = weighted.target[i] == 0 ? 2 + static_cast<int>(i % 2) : 1;
    weighted.weight.push_back(count);
    copies.insert(copies.end(), count, i);
  }
  // The host names the copies of a row as one case, so that they are held out together.
  Problem repeated = subject.problem().with_rows(copies);
  repeated.group = copies;
  weighted.group = runtime::all_rows(weighted.x.rows);
  subject.expect_alike(weighted, repeated, "fits with whole weights and with repeated rows");
}

void sparse_input(const Subject& subject) {
  Problem sparse = subject.problem();
  sparse.layout = Layout::sparse;
  subject.expect_alike(subject.problem(), sparse, "results for dense and for sparse input");
}

// A posterior that rounds or clips its targets misses their mean.
void expect_mean_of_targets(const Subject& subject, double multiple) {
  Problem problem = subject.problem();
  for (double& target : problem.target) target *= multiple;
  const double fitted = statistics::mean(subject.scores(*subject.fitted(problem), problem.x));
  const double wanted = statistics::mean(problem.target);
  expect(
      !subject.is(PROPENSE_KIND_POSTERIOR) || std::abs(fitted / wanted - 1) < 0.25,
      fmt::format("targets that average {:.2f} gave scores that average {:.2f}", wanted, fitted));
}

void soft_targets(const Subject& subject) { expect_mean_of_targets(subject, 0.6); }

void targets_above_one(const Subject& subject) { expect_mean_of_targets(subject, 1.7); }

void warm_start(const Subject& subject) {
  const auto instance = subject.create();
  const Values converged = subject.outcome(*instance, subject.problem());
  Problem one_step = subject.problem();
  one_step.step_limit = 1;
  const double from_cold = distance(subject.outcome(one_step), converged);
  one_step.warm_start = true;
  const double from_warm = distance(subject.outcome(*instance, one_step), converged);
  expect(from_warm <= std::max(0.02, from_cold / 2),
         fmt::format("one warm step ends {:.2g} from the finished fit, and one cold step {:.2g}",
                     from_warm, from_cold));

  Problem mirrored = subject.problem();
  for (double& value : mirrored.x.values) value = -value;
  const Values afresh = subject.outcome(mirrored);
  mirrored.warm_start = true;
  expect(distance(subject.outcome(*instance, mirrored), afresh) <= distance(converged, afresh) / 2,
         "a warm start on other data stays near the earlier fit");
}

void expect_an_effect(const Subject& subject, const Problem& informed, const char* what) {
  expect(subject.outcome(informed) != subject.outcome(subject.problem()),
         fmt::format("{} made no difference", what));
}

void verified_rows(const Subject& subject) {
  Problem problem = subject.problem();
  problem.verified.assign(problem.x.rows, std::nan(""));
  subject.outcome(problem);
  for (std::int64_t i = 0; i < problem.x.rows; i += 2) {
    if (problem.target[i] == 0) problem.verified[i] = problem.truth[i];
  }
  expect_an_effect(subject, problem, "verified rows");
}

void column_roles(const Subject& subject) {
  Problem problem = subject.problem();
  problem.class_columns = {0, 1};
  problem.propensity_columns = {2};
  expect_an_effect(subject, problem, "column roles");
}

// The more positives a fit believes in, the higher its y and the lower its e.
void expect_more_positives(const Subject& subject, const Problem& fewer, const Problem& more,
                           const char* what) {
  const char* output = subject.outputs().back();
  const auto level = [&](const Problem& problem) {
    return statistics::mean(subject.fitted(problem)->predict(output, problem.x.view()));
  };
  const bool is_propensity = std::string_view(output) == PROPENSE_OUTPUT_PROPENSITY;
  expect((level(more) - level(fewer)) * (is_propensity ? -1 : 1) > 0.02,
         fmt::format("{} did not {} its mean {} output", what, is_propensity ? "lower" : "raise",
                     output));
}

void known_prevalence(const Subject& subject) {
  Problem fewer = subject.problem();
  Problem more = subject.problem();
  fewer.prevalence = 0.35;
  more.prevalence = 0.7;
  expect_more_positives(subject, fewer, more, "a higher known prevalence");
}

void needs_propensity(const Subject& subject) {
  Problem fewer = subject.problem();
  std::ranges::fill(fewer.propensity, 1);
  expect_more_positives(subject, fewer, subject.problem(), "a lower propensity");
}

// Targets that the features say nothing about: scores that tell them apart have memorised them.
Problem noise(const Subject& subject) {
  Problem problem = subject.problem();
  Random random(7);
  random.shuffle(problem.target);
  return problem;
}

double held_out_auc(const Subject& subject, const Problem& problem) {
  return statistics::auc(subject.out_of_sample(*subject.fitted(problem), problem), problem.target);
}

void out_of_sample(const Subject& subject) {
  const double area = held_out_auc(subject, noise(subject));
  expect(area < 0.75, fmt::format("its scores echo random labels, with an AUC of {:.2f}", area));
}

// Each case is listed four times, a little apart, so a row's label can be learned from its twins.
void groups(const Subject& subject) {
  std::vector<std::int64_t> cases(240);
  for (std::int64_t i = 0; i < std::ssize(cases); ++i) cases[i] = i / 4;
  Problem problem = subject.simulated(60, 30, 8);
  Random random(7);
  random.shuffle(problem.target);
  problem = problem.with_rows(cases);
  problem.group = cases;
  for (double& value : problem.x.values) value += 0.05 * random.normal();
  const double area = held_out_auc(subject, problem);
  expect(area < 0.8,
         fmt::format("its scores echo the labels of a row's group, with an AUC of {:.2f}", area));
}

void overfits(const Subject& subject) {
  if (subject.component().can(PROPENSE_CAN_OVERFITS)) return;
  const Problem problem = noise(subject);
  const double area =
      statistics::auc(subject.scores(*subject.fitted(problem), problem.x), problem.target);
  expect(area < 0.9, fmt::format("it memorises random labels, with an AUC of {:.2f}, and does not "
                                 "declare that it overfits",
                                 area));
}

}  // namespace

std::span<const Check> capability_checks() {
  static constexpr auto checks = std::to_array<Check>({
      {"zero_weights", trainable, PROPENSE_CAN_WEIGHTS, zero_weights},
      {"integer_weights", trainable, PROPENSE_CAN_WEIGHTS, integer_weights},
      {"sparse_input", any_kind, PROPENSE_CAN_SPARSE_INPUT, sparse_input},
      {"soft_targets", trainable, PROPENSE_CAN_SOFT_TARGETS, soft_targets},
      {"targets_above_one", PROPENSE_KIND_POSTERIOR, PROPENSE_CAN_TARGETS_ABOVE_ONE,
       targets_above_one},
      {"warm_start", trainable, PROPENSE_CAN_WARM_START, warm_start},
      {"verified_rows", trainable, PROPENSE_CAN_VERIFIED_ROWS, verified_rows},
      {"column_roles", any_kind, PROPENSE_CAN_COLUMN_ROLES, column_roles},
      {"known_prevalence", trainable, PROPENSE_CAN_KNOWN_PREVALENCE, known_prevalence},
      {"needs_propensity", trainable, PROPENSE_CAN_NEEDS_PROPENSITY, needs_propensity},
      {"out_of_sample", trainable, PROPENSE_CAN_OUT_OF_SAMPLE, out_of_sample},
      {"groups", trainable, PROPENSE_CAN_GROUPS, groups},
      {"overfits", PROPENSE_KIND_POSTERIOR, nullptr, overfits},
  });
  return checks;
}

}  // namespace propense::conformance
