#include "inference/prevalence.hpp"

#include <algorithm>
#include <cmath>

#include "inference/counts.hpp"
#include "statistics/metrics.hpp"

namespace propense::inference {
namespace {

using statistics::Interval;

// A reading of the labels alone, with the rows of known class counted for what they are.
Reading with_known_rows(Reading reading, const fitting::Fit& fit) {
  const fitting::Level& level = fit.level;
  Interval& ends = reading.interval;
  if (fit.checks && !fit.checks->is_sample && !fit.model.spec.gives_level()) {
    const auto rest = fit.checks->remainder(fit.design);
    const double per_hidden = (level.hidden - rest.found) / std::max(fit.model_level.hidden, 1e-9);
    const auto prevalence = [&](double remaining) {
      return (level.labeled + rest.found + std::min(remaining, rest.size)) / level.population;
    };
    const auto restated = [&](double share) {
      return prevalence(per_hidden * level.at(share).hidden);
    };
    // Rows that were picked for being negative say nothing against a high total.
    reading.estimate = restated(reading.estimate);
    ends = {restated(ends.low), std::clamp(ends.high, restated(ends.high), prevalence(rest.size))};
  }
  reading.hidden = level.hidden_at(ends);
  return reading;
}

// Errors are relative: a share that is known badly is likelier doubled than wiped out.
Reading with_interval(Reading reading, double margin, std::string basis, const fitting::Fit& fit) {
  margin *= std::sqrt(fit.design.cluster_effect()) * fit.design.reach() / statistics::normal_reach;
  reading.interval =
      statistics::relative_interval(reading.estimate, std::isfinite(margin) ? margin : 0);
  reading.interval.low = std::max(reading.interval.low, fit.level.labeled_share());
  reading.basis = std::move(basis);
  return with_known_rows(std::move(reading), fit);
}

double margin_of(const Resamples& resamples) {
  std::vector<double> logarithms;
  logarithms.reserve(resamples.fits.size());
  for (const Refit& fit : resamples.fits) logarithms.push_back(std::log(fit.level.prevalence()));
  return resamples.scale * statistics::student_margin(logarithms);
}

double effective_labels(const fitting::Fit& fit) {
  const auto& labels = fit.data.facts.label;
  return fit.design.effective_cases(
      fit.design.is_case_control() ? labels : statistics::product(fit.design.counts(), labels));
}

Reading given_reading(const fitting::Fit& fit) {
  const fitting::PipelineSpec& spec = fit.model.spec;
  Reading reading{spec.prevalence ? "the given prevalence" : "the given label frequency",
                  "The figure that was given is right.",
                  fit.model_level.prevalence(),
                  {},
                  "known"};
  if (spec.prevalence) {
    reading.interval = {std::max(spec.prevalence->low, fit.level.labeled_share()),
                        spec.prevalence->high};
    return with_known_rows(reading, fit);
  }
  // At a known frequency c, the number of labels still varies, by a share sqrt((1 - c) / labels).
  const double error = std::sqrt((1 - *spec.label_frequency) / effective_labels(fit));
  return with_interval(reading, statistics::normal_reach * error, "known", fit);
}

}  // namespace

Reading checked_reading(const fitting::Fit& fit) {
  const Counts counts = Counter(fit).of_all();
  return {"verified rows",        "The checked rows stand for the unchecked ones.",
          fit.level.prevalence(), *counts.prevalence_interval,
          "verified_rows",        *counts.missed_interval};
}

Reading model_reading(const fitting::Fit& fit, Refitter& refitter, Resamples& resamples) {
  const fitting::PipelineSpec& spec = fit.model.spec;
  if (spec.gives_level()) return given_reading(fit);
  const auto& stage = spec.method.propensity ? spec.method.propensity : spec.method.learner;
  const Reading reading{spec.method.name, stage->component->assumption,
                        fit.model_level.prevalence()};
  if (const auto error = fit.model.method.prevalence_error()) {
    const double relative = *error * fit.design.sensitivity(fit.evidence) / reading.estimate;
    return with_interval(reading, statistics::normal_reach * relative, "standard_error", fit);
  }
  resamples = refitter.resample(spec.method, fit.data.rows);
  return with_interval(reading, margin_of(resamples), "resampling", fit);
}

Reading reading_by(Reading reading, const Refit& refit, const fitting::MethodSpec& method,
                   const fitting::Fit& fit, Refitter& refitter) {
  // A sample of a large table gives the label frequency; the labeled share is known exactly.
  const double prevalence = refit.level.prevalence();
  const double ratio =
      refit.level.labeled > 0 ? fit.level.labeled_share() / refit.level.labeled_share() : 1;
  reading.estimate = std::min(1.0, prevalence * ratio);
  if (const auto error = refit.standard_error) {
    return with_interval(reading, statistics::normal_reach * *error / prevalence, "standard_error",
                         fit);
  }
  return with_interval(reading, margin_of(refitter.resample(method, std::ssize(refit.rows))),
                       "resampling", fit);
}

std::optional<Reading> swapped_reading(const fitting::Fit& fit, const Reading& own) {
  if (!fit.model.method.has_swapped_reading()) return std::nullopt;
  fitting::Prediction scores = fit.own_scores;
  std::swap(scores.p_positive, scores.propensity);
  std::ranges::transform(scores.p_positive, scores.propensity, scores.p_hidden.begin(),
                         fitting::hidden_probability);
  const double estimate = fit.design.level(scores, fit.evidence).prevalence();
  Reading reading{
      "swapped", "What the method took for the propensity is the class.", estimate,
      statistics::relative_interval(estimate, std::log(own.interval.high / own.estimate)),
      own.basis};
  reading.interval.low = std::max(reading.interval.low, fit.level.labeled_share());
  return with_known_rows(std::move(reading), fit);
}

// The rarer the labels, the further the truth can lie from a prior on the label frequency.
bool has_few_labels(const fitting::Fit& fit) {
  const double labels = effective_labels(fit);
  return labels < 50 ||
         (labels < 500 && !fit.design.is_case_control() && fit.level.labeled_share() < 0.01);
}

bool are_seeds(const fitting::Fit& fit) { return effective_labels(fit) < 10; }

// Above any score lie a share q of the population and a share r of the positives, so the prevalence
// is at most q / r. The labeled rows give r, and a limit for it (Blanchard, Lee and Scott 2010).
Reading reading_without_priors(const fitting::Fit& fit, const Refit& constant) {
  auto order = runtime::all_rows(std::ssize(constant.rows));
  std::ranges::stable_sort(order, std::greater(),
                           [&](auto k) { return constant.scores.p_positive[k]; });
  const auto labels = runtime::select_rows(fit.data.facts.label, constant.rows);
  const auto counts = runtime::select_rows(fit.design.counts(), constant.rows);
  const auto labeled = fit.design.is_case_control() ? labels : statistics::product(labels, counts);
  const double all_labeled = statistics::sum(labeled);
  const double size =
      effective_labels(fit) * statistics::sum(labels) / statistics::sum(fit.data.facts.label);
  Reading reading{few_labels_reading,
                  "Every positive is as likely to be labeled, and as many rows are positive as "
                  "look like the labeled ones.",
                  1,
                  {fit.level.labeled_share(), 1},
                  "standard_error"};
  // A handful of known rows are seldom a fair sample: they tend to be the clearest cases.
  if (are_seeds(fit)) {
    reading.meaning = "So few labeled rows set no limit to the positives that are unlike them.";
    reading.estimate = constant.level.prevalence();
    return with_known_rows(reading, fit);
  }
  double q = 0;
  double r = 0;
  for (std::size_t place = 0; place < order.size(); ++place) {
    q += counts[order[place]] / constant.level.population;
    r += labeled[order[place]] / all_labeled;
    const bool is_tied =
        place + 1 < order.size() &&
        constant.scores.p_positive[order[place]] == constant.scores.p_positive[order[place + 1]];
    if (is_tied || r < 0.5) continue;
    const double share = std::min(r, 1 - 1e-9);
    const double limit = q / statistics::wilson_interval(share, share * (1 - share) / size).low;
    if (limit >= reading.interval.high) continue;
    reading.interval.high = std::max(limit, reading.interval.low);
    reading.estimate = std::clamp(q / r, reading.interval.low, reading.interval.high);
  }
  return with_known_rows(reading, fit);
}

}  // namespace propense::inference
