#include "inference/prevalence.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/metrics.hpp"

namespace propense::inference {
namespace {

// Errors are relative: a share that is known badly is likelier doubled than wiped out.
void set_interval(Reading& reading, double margin, std::string basis, const fitting::Fit& fit) {
  reading.interval = statistics::relative_interval(reading.estimate, margin);
  reading.interval.low = std::max(reading.interval.low, statistics::mean(fit.data.facts.label));
  reading.basis = std::move(basis);
}

double margin_of(const Resamples& resamples) {
  std::vector<double> logarithms;
  logarithms.reserve(resamples.fits.size());
  for (const Refit& fit : resamples.fits) logarithms.push_back(std::log(fit.prevalence));
  return resamples.scale * statistics::student_margin(logarithms);
}

Reading known_reading(const fitting::Fit& fit) {
  const fitting::PipelineSpec& spec = fit.model.spec;
  const double share = statistics::mean(fit.data.facts.label);
  Reading reading{spec.prevalence ? "the given prevalence" : "the given label frequency",
                  "The figure that was given is right.",
                  spec.prevalence ? *spec.prevalence : share / *spec.label_frequency};
  // At a known frequency c, the number of labels still varies, by a share sqrt((1 - c) / labels).
  const double labels = share * static_cast<double>(fit.data.rows);
  const double error = std::sqrt((1 - spec.label_frequency.value_or(1)) / labels);
  set_interval(reading, statistics::normal_reach * error, "known", fit);
  // A method may only be guided by the figure.
  reading.estimate = fit.model.prevalence;
  reading.interval = {std::min(reading.interval.low, reading.estimate),
                      std::max(reading.interval.high, reading.estimate)};
  return reading;
}

}  // namespace

statistics::Interval verified_interval(const fitting::VerifiedSample& sample) {
  statistics::Interval hidden = statistics::wilson_interval(sample.hidden_share, sample.variance);
  if (sample.positives == 0) hidden.low = 0;
  if (sample.positives == sample.rows) hidden.high = 1;
  return {sample.prevalence(hidden.low), sample.prevalence(hidden.high)};
}

Reading own_reading(const fitting::Fit& fit, Refitter& refitter, Resamples& resamples) {
  const fitting::PipelineSpec& spec = fit.model.spec;
  if (fit.verified) {
    return {"verified rows", "The checked rows stand for the unchecked ones.", fit.model.prevalence,
            verified_interval(*fit.verified), "verified_rows"};
  }
  if (spec.prevalence || spec.label_frequency) return known_reading(fit);

  const auto& stage = spec.method.propensity ? spec.method.propensity : spec.method.learner;
  Reading reading{spec.method.name, stage->component->assumption, fit.model.prevalence};
  if (const auto error = reported_standard_error(fit.model.method)) {
    set_interval(reading, statistics::normal_reach * *error / reading.estimate, "standard_error",
                 fit);
  } else {
    resamples = refitter.resample(spec.method, fit.data.rows);
    set_interval(reading, margin_of(resamples), "resampling", fit);
  }
  return reading;
}

Reading reading_under(const Settings::Assumption& assumption, const fitting::Fit& fit,
                      Refitter& refitter) {
  const fitting::MethodSpec method = refitter.resolve(assumption.method);
  const Refit& refit = refitter.refit(method);
  // A sample of a large table gives the label frequency; the labeled share is known exactly.
  const double per_label = refit.prevalence / statistics::mean(refitter.sample().evidence.labels);
  Reading reading{assumption.name, assumption.meaning,
                  std::min(1.0, per_label * statistics::mean(fit.data.facts.label))};
  if (refit.standard_error) {
    set_interval(reading, statistics::normal_reach * *refit.standard_error / refit.prevalence,
                 "standard_error", fit);
  } else {
    set_interval(reading, margin_of(refitter.resample(method, std::ssize(refit.rows))),
                 "resampling", fit);
  }
  return reading;
}

}  // namespace propense::inference
