#include <fmt/format.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "conformance/checks.hpp"
#include "propense/errors.hpp"
#include "runtime/model_file.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"

namespace propense::conformance {
namespace {

// BLAS may sum a block of rows in another order than a single one.
constexpr double rounding = 1e-9;

void declaration(const Subject& subject) {
  const runtime::Component& component = subject.component();
  expect(!component.summary.empty(), "it has no summary");
  expect(!component.assumption.empty(), "it does not state its assumption");
  for (const auto& parameter : component.parameters) {
    expect(!parameter.help.empty(), "the parameter '" + parameter.name + "' has no help");
  }
  std::vector<std::string> fitting{PROPENSE_CAN_WEIGHTS, PROPENSE_CAN_SPARSE_INPUT,
                                   PROPENSE_CAN_COLUMN_ROLES, PROPENSE_CAN_SAMPLES_ROWS,
                                   PROPENSE_CAN_SAMPLES_COLUMNS};
  if (!generates(subject.component())) {
    fitting.insert(fitting.end(),
                   {PROPENSE_CAN_SOFT_TARGETS, PROPENSE_CAN_WARM_START, PROPENSE_CAN_VERIFIED_ROWS,
                    PROPENSE_CAN_KNOWN_PREVALENCE, PROPENSE_CAN_OUT_OF_SAMPLE,
                    PROPENSE_CAN_OVERFITS, PROPENSE_CAN_GROUPS, PROPENSE_CAN_FOLLOWS_CHILDREN});
  }
  if (subject.is(PROPENSE_KIND_POSTERIOR)) fitting.emplace_back(PROPENSE_CAN_TARGETS_ABOVE_ONE);
  if (subject.is(PROPENSE_KIND_ESTIMATOR)) fitting.emplace_back(PROPENSE_CAN_CLASS_POSTERIOR);
  if (subject.is(PROPENSE_KIND_LEARNER)) fitting.emplace_back(PROPENSE_CAN_NEEDS_PROPENSITY);
  if (subject.is(PROPENSE_KIND_CORRECTOR))
    fitting = {PROPENSE_CAN_SPARSE_INPUT, PROPENSE_CAN_SAMPLES_ROWS, PROPENSE_CAN_SAMPLES_COLUMNS};
  if (subject.is(PROPENSE_KIND_CHOOSER))
    fitting = {PROPENSE_CAN_SPARSE_INPUT, PROPENSE_CAN_NEEDS_FEATURES};
  for (const auto& capability : component.capabilities) {
    expect(std::ranges::count(fitting, capability) > 0,
           fmt::format("'{}' is not a capability of {}{}", capability,
                       runtime::kind_phrase(component.kind),
                       runtime::suggestion(capability, fitting)));
  }
  subject.create();  // checks each default against its limits
}

// The host refuses any output that is not a probability.
void output_range(const Subject& subject) {
  const auto instance = subject.create();
  expect(!subject.outcome(*instance, subject.problem()).empty(), "it gave no rows");
  if (generates(subject.component())) return;
  subject.scores(*instance, subject.problem().x);
  runtime::Matrix far = subject.unseen().x;
  for (double& value : far.values) value *= 1e4;
  subject.scores(*instance, far);
}

void learns(const Subject& subject) {
  const auto outputs = subject.outputs();
  // A propensity may be constant.
  if (!outputs.empty() && std::string_view(outputs.back()) == PROPENSE_OUTPUT_PROPENSITY) return;
  const Values& truth = subject.unseen().truth;
  Values scores = subject.outcome(subject.problem());
  scores.erase(scores.begin(), scores.end() - std::ssize(truth));  // the last output is left
  const double area = statistics::auc(scores, truth);
  expect(area > 0.7, fmt::format("its AUC is {:.2f} on a problem where 0.95 is possible", area));
}

// Some of the answers are guesses between 0 and 1.
void follows_answers(const Subject& subject) {
  Problem opposite = subject.problem();
  for (std::size_t i = 0; i < opposite.target.size(); ++i) {
    if (i % 4 < 2) opposite.target[i] = i % 20 == 0 ? 0.3 : 1 - opposite.target[i];
  }
  expect(distance(subject.outcome(opposite), subject.outcome(subject.problem())) > 1e-3,
         "the opposite answers made no difference");
}

void both_goals(const Subject& subject) {
  Problem problem = subject.problem();
  for (const char* goal : {PROPENSE_GOAL_ESTIMATE, PROPENSE_GOAL_FIND}) {
    problem.goal = goal;
    const Values outcome = subject.outcome(problem);
    expect(std::ranges::count(outcome, 0.0) < std::ssize(outcome),
           fmt::format("for the goal {}, it gave every row 0", goal));
  }
}

void same_seed(const Subject& subject) {
  const Problem& problem = subject.problem();
  const Values first = subject.outcome(problem);
  expect(subject.outcome(problem) == first, "two runs with one seed differ");
  expect(subject.outcome(*subject.create(0, Subject::Threads::several), problem) == first,
         "runs on one thread and on several differ");
}

void refit(const Subject& subject) {
  const Values fresh = subject.outcome(subject.problem());
  for (const std::int64_t columns : {subject.problem().x.columns, std::int64_t{6}}) {
    const auto used = subject.fitted(subject.simulated(200, columns, 3));
    expect(subject.outcome(*used, subject.problem()) == fresh, "a second fit remembers the first");
  }
}

void row_independence(const Subject& subject) {
  const auto instance = subject.create(0, Subject::Threads::several);
  const Values together = subject.outcome(*instance, subject.problem());
  const runtime::Matrix& x = subject.unseen().x;
  Values alone(together.size());
  instance->engine().pool().parallel_for(x.rows, [&](std::int64_t row) {
    const Values own = subject.scores(*instance, runtime::select_rows(x.view(), std::array{row}));
    for (std::size_t output = 0; output < own.size(); ++output)
      alone[output * x.rows + row] = own[output];
  });
  const double gap = distance(together, alone);
  expect(gap <= rounding, fmt::format("rows scored alone and together differ by {:.2g}", gap));
}

void strides(const Subject& subject) {
  Problem by_columns = subject.problem();
  by_columns.layout = Layout::columns;
  subject.expect_alike(subject.problem(), by_columns, "matrices in row order and in column order");
}

void save_and_reload(const Subject& subject) {
  const auto original = subject.create();
  const Values before = subject.outcome(*original, subject.problem());
  nlohmann::json content;
  const auto loaded = subject.create(1);
  loaded->load(runtime::unpack_model(runtime::pack_model(content, original->save()), content));
  const runtime::Matrix& x = subject.unseen().x;
  expect(subject.scores(*original, x) == before, "saving changed its scores");
  const double gap = distance(subject.scores(*loaded, x), before);
  expect(gap <= rounding, fmt::format("its scores differ by {:.2g} after a reload", gap));
}

void labels_follow_propensity(const Subject& subject) {
  const Problem problem = subject.simulated(2000, 4, 4);
  const auto products = subject.generate(*subject.create(), problem);
  const Values& e = products.at(PROPENSE_PRODUCT_PROPENSITY).values;
  const Values& s = products.at(PROPENSE_PRODUCT_LABELS).values;
  double labeled = 0;
  double expected = 0;
  double variance = 0;
  for (std::size_t i = 0; i < e.size(); ++i) {
    labeled += s[i];
    expected += problem.target[i] * e[i];
    variance += problem.target[i] * e[i] * (1 - e[i]);
  }
  expect(std::abs(labeled - expected) <= 5 * std::sqrt(variance) + 1,
         fmt::format("it labeled {} rows, and its propensities promise {:.0f}", labeled, expected));
}

std::vector<std::pair<const char*, Problem>> degenerate_problems(const Subject& subject) {
  std::vector<std::pair<const char*, Problem>> problems;
  const auto add = [&](const char* name, std::int64_t rows, std::int64_t columns) -> Problem& {
    return problems.emplace_back(name, subject.simulated(rows, columns, 5)).second;
  };
  add("one column", 60, 1);
  add("more columns than rows", 20, 40);
  add("one row", 1, 4).target = {1};
  add("two rows", 2, 4).target = {1, 0};
  std::ranges::fill(add("identical rows", 60, 4).x.values, 0);
  std::ranges::fill(add("no target of 1", 60, 4).target, 0);
  std::ranges::fill(add("no target of 0", 60, 4).target, 1);
  Values& lonely = add("a single target of 1", 60, 4).target;
  std::ranges::fill(lonely, 0);
  lonely[7] = 1;
  add("an outlier", 60, 4).at(7, 0) = 1e6;
  Problem& redundant = add("a constant and a repeated column", 60, 4);
  for (std::int64_t i = 0; i < redundant.x.rows; ++i) {
    redundant.at(i, 2) = 1;
    redundant.at(i, 3) = redundant.at(i, 0);
  }
  Problem& separable = add("classes with a gap between them", 60, 4);
  for (std::int64_t i = 0; i < separable.x.rows; ++i) separable.at(i, 0) = separable.target[i];
  return problems;
}

void degenerate_input(const Subject& subject) {
  for (const auto& [name, problem] : degenerate_problems(subject)) {
    try {
      const auto instance = subject.create();
      if (generates(subject.component())) {
        subject.generate(*instance, problem);
      } else {
        subject.fit(*instance, problem);
        subject.scores(*instance, problem.x);
      }
    } catch (const InputError&) {
      // A refusal that the user can act on is a right answer.
    } catch (const std::exception& error) {
      expect(false,
             fmt::format("with {}, expected a result or an InputError: {}", name, error.what()));
    }
  }
}

}  // namespace

std::span<const Check> invariant_checks() {
  static constexpr auto checks = std::to_array<Check>({
      {"declaration", any_kind, nullptr, declaration},
      {"output_range", any_kind, nullptr, output_range},
      {"same_seed", any_kind, nullptr, same_seed},
      {"strides", any_kind, nullptr, strides},
      {"learns", trainable, nullptr, learns},
      {"refit", trainable, nullptr, refit},
      {"row_independence", trainable, nullptr, row_independence},
      {"save_and_reload", trainable, nullptr, save_and_reload},
      {"labels_follow_propensity", PROPENSE_KIND_LABELER, nullptr, labels_follow_propensity},
      {"follows_answers", PROPENSE_KIND_CORRECTOR, nullptr, follows_answers},
      {"both_goals", PROPENSE_KIND_CORRECTOR, nullptr, both_goals},
      {"both_goals", PROPENSE_KIND_CHOOSER, nullptr, both_goals},
      {"degenerate_input", any_kind, nullptr, degenerate_input},
  });
  return checks;
}

}  // namespace propense::conformance
