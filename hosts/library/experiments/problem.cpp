#include "experiments/problem.hpp"

#include <fmt/format.h>

#include <cmath>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "statistics/metrics.hpp"

namespace propense::experiments {
namespace {

using runtime::select_rows;

// Of the `chosen` rows. `propensity` is empty, or has a value for each of the `rows`.
Answers answers_of(const Rows& rows, const std::vector<std::int64_t>& chosen, tables::Design design,
                   const std::vector<double>& propensity) {
  tables::RowFacts facts = rows.facts.select(chosen);
  Answers answers{.classes = facts.truth,
                  .labels = facts.label,
                  .label_counts = facts.weight,
                  .labels_are_one_sample = design != tables::Design::case_control};
  answers.label_counts.resize(chosen.size(), 1);
  if (!propensity.empty()) answers.propensity = select_rows(propensity, chosen);
  facts.label.resize(chosen.size());
  answers.class_counts = answers.counts = fitting::StudyDesign(std::move(facts), design).counts();
  return answers;
}

}  // namespace

Problem::Problem(runtime::Engine& engine, const Plan& plan, ProblemId id)
    : engine_(engine), plan_(plan), id_(id) {
  record_failure(preparation_, [&] { prepare(); });
}

void Problem::prepare() {
  const LabelsEntry& labels = plan_.labels[id_.labels];
  const FixedLabeling* fixed = labels.fixed.empty() ? nullptr : &labels.fixed[id_.data].labeling;
  const RowMaker maker{engine_, plan_, data_, id_.repeat, preparation_.warnings};
  Rows rows = fixed != nullptr ? maker.encoded(*data_.table, fixed->split) : maker.drawn();
  const auto hidden = labels.generator ? generate_labels(labels, rows) : fitting::HiddenLabels();
  const auto& [train, test] = rows.split;
  train_ = select_rows(rows.x.view(), train);
  test_ = select_rows(rows.x.view(), test);
  roles_ = rows.roles;
  train_facts_ = rows.facts.select(train);
  // Verified rows judge the methods, so no method may learn from them.
  train_facts_.verified.clear();
  train_facts_.verified_probability.clear();
  train_answers_ = answers_of(rows, train, design_, hidden.propensity);
  test_answers_ = answers_of(rows, test, design_, hidden.propensity);
  test_answers_.propensity_of_negatives = hidden.propensity_of_negatives;
  test_answers_.top = plan_.top;
  test_origin_ = select_rows(rows.origin, test);
  if (fixed != nullptr) {
    train_facts_.label = fixed->labels;
    test_answers_.propensity = fixed->propensity;
  } else if (labels.generator && design_ == tables::Design::case_control) {
    test_answers_.labels.clear();
  }
  if (!data_.answers.empty()) judge_by_verified_rows();
  if (plan_.reference) {
    test_answers_.reference =
        fit_and_predict(*plan_.reference, preparation_.warnings).test.p_positive;
  }
}

// The result has no propensity if no method could recover it.
fitting::HiddenLabels Problem::generate_labels(const LabelsEntry& labels, Rows& rows) {
  auto hidden =
      fitting::hide_labels(engine_, labels.generator, rows.x, rows.roles.column_infos,
                           rows.facts.truth, derive_seed(seed_, labels.generator->component->name),
                           preparation_.warnings, rows.facts.group);
  rows.facts.label = hidden.labels;
  if (design_ != tables::Design::case_control) return hidden;
  rows.split.train = draw_case_control(rows.split.train, rows.facts, seed_, rows.facts.label);
  for (const auto row : rows.split.test) rows.facts.label[row] = 0;  // they are everyone too
  return {};
}

// A labeled row is a positive that stands for itself. The verified rows stand for the unlabeled.
void Problem::judge_by_verified_rows() {
  Answers& test = test_answers_;
  test.classes = select_rows(data_.answers, test_origin_);
  const auto reach = select_rows(data_.reach, test_origin_);
  double unchecked = 0;
  double reached = 0;
  for (std::size_t i = 0; i < reach.size(); ++i) {
    if (test.labels[i] == 1) test.classes[i] = 1;
    if (std::isnan(test.classes[i])) unchecked += test.counts[i];
    reached += test.counts[i] * reach[i];
  }
  if (unchecked > 0 && reached == 0) {
    preparation_.warnings.emplace_back("no_verified_test_rows", Notice::Values());
    return test.classes.clear();
  }
  for (std::size_t i = 0; i < reach.size(); ++i) {
    if (std::isnan(test.classes[i])) test.class_counts[i] = 0;
    if (reach[i] > 0) test.class_counts[i] *= 1 + reach[i] * unchecked / reached;
  }
}

Problem::Scores Problem::fit_and_predict(const MethodEntry& method, Notices& warnings) const {
  fitting::PipelineSpec spec{.seed = derive_seed(seed_, "method"), .method = method.spec};
  tables::Dataset data{.rows = train_.rows, .facts = train_facts_};
  if (method.knows_prevalence) {
    // Where every positive is labeled, rounding must not put the prevalence below their share.
    const double share =
        std::max(statistics::mean(train_answers_.classes, train_answers_.counts),
                 fitting::StudyDesign(train_facts_, design_).level().labeled_share());
    spec.prevalence = {share, share};
  }
  if (!method.sees_truth) {
    spec.data.design = design_;
  } else {
    // With the true classes, a separate sample of positives would only distort their share.
    for (std::int64_t row = 0; row < data.rows && design_ == tables::Design::case_control; ++row) {
      data.facts.frequency.push_back(1 - data.facts.label[row]);
    }
    data.facts.label = data.facts.truth;
    data.facts.known.clear();
  }
  auto fit = fitting::fit_encoded(
      {spec, {}, fitting::Method(engine_, method.spec, spec.seed)}, std::move(data), train_,
      method.sees_truth ? fitting::Evidence{.column_infos = roles_.column_infos} : roles_);
  std::set<std::string> of_test_rows;
  auto scores = fit.model.predict(test_, of_test_rows);
  std::ranges::copy(fit.warnings, std::back_inserter(warnings));
  for (const auto& text : of_test_rows)
    warnings.push_back({"component", {{"text", Notice::Detail{text}}}});
  return {std::move(fit.scores), std::move(scores)};
}

std::string Problem::prediction_lines(const fitting::Prediction& scores) const {
  std::string text;
  for (std::size_t i = 0; i < test_origin_.size(); ++i) {
    if (test_origin_[i] >= 0) text += std::to_string(test_origin_[i]);
    for (const auto* column : {&test_answers_.labels, &test_answers_.classes,
                               &test_answers_.propensity, &scores.p_positive, &scores.propensity}) {
      text += column->empty() || std::isnan((*column)[i]) ? "," : fmt::format(",{}", (*column)[i]);
    }
    text += '\n';
  }
  return text;
}

Outcome Problem::solve(const MethodEntry& method) const {
  Outcome outcome = preparation_;
  if (!outcome.failure.empty()) return outcome;
  record_failure(outcome, [&] {
    const fitting::Stopwatch stopwatch;
    const Scores scores = fit_and_predict(method, outcome.warnings);
    const double seconds = stopwatch.seconds();
    outcome.values = measure(scores.test, test_answers_);
    outcome.values["seconds"] = seconds;
    const double on_training_rows = propensity_error(scores.train, train_answers_);
    if (!std::isnan(on_training_rows)) outcome.values["training_propensity_mae"] = on_training_rows;
    for (const Metric& metric : plan_.metrics) {
      if (!metric.own_measure) continue;
      const double value = measure(metric, scores.test, test_answers_);
      if (std::isfinite(value)) outcome.values[metric.name] = value;
    }
    if (plan_.keeps_predictions) outcome.predictions = prediction_lines(scores.test);
  });
  return outcome;
}

}  // namespace propense::experiments
