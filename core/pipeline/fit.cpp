#include "pipeline/fit.hpp"

#include <fmt/core.h>

#include <numeric>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"

namespace propense::pipeline {
namespace {

double mean(const std::vector<double>& values, const std::vector<double>& weights) {
  if (!weights.empty()) {
    return std::inner_product(values.begin(), values.end(), weights.begin(), 0.0) /
           std::accumulate(weights.begin(), weights.end(), 0.0);
  }
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void check_labels(const table::DataSpec& spec, const table::Dataset& data) {
  const auto labeled = std::ranges::count(data.label, 1.0);
  if (spec.label.empty() || (labeled > 0 && labeled < data.rows)) return;
  throw InputError(fmt::format(
      "{}: column {}: {} of the {} rows are labeled; expected both labeled and unlabeled rows",
      spec.source_name(), runtime::in_quotes(spec.label), labeled == 0 ? "none" : "all",
      data.rows));
}

// Corrects the model and its scores by the `checked` rows.
void overrule(Fit& fit, const std::vector<std::int64_t>& checked) {
  if (checked.empty()) {
    fit.warnings.emplace_back("no unlabeled row is verified as yes or no, so nothing is corrected");
    return;
  }
  if (fit.evidence.prevalence || fit.evidence.label_frequency) {
    fit.warnings.emplace_back("the verified rows overrule the given prevalence or label frequency");
  }
  auto [of_hidden, sample] = calibrate(fit.data, fit.x, fit.scores, fit.warnings);
  Calibration calibration{std::move(of_hidden),
                          calibrate_labels(fit.data.label, fit.x, fit.scores, fit.model.spec.seed)};
  calibration.apply(fit.x, fit.scores);
  for (const auto row : checked) fit.scores.p_hidden[row] = fit.data.verified[row];
  sample.model_prevalence = fit.model.prevalence;
  fit.model.prevalence = sample.prevalence(sample.hidden_share);
  fit.model.calibration = std::move(calibration);
  fit.verified = sample;
}

}  // namespace

HiddenLabels hide_labels(runtime::Engine& engine, std::shared_ptr<const runtime::Spec> generator,
                         const runtime::Matrix& x, const std::vector<double>& truth,
                         std::uint64_t seed, std::vector<std::string>& warnings) {
  runtime::Instance instance(engine, std::move(generator), derive_seed(seed, "labels"));
  const auto view = x.view();
  auto products = instance.generate(runtime::fit_input(view, truth));
  std::ranges::move(instance.warnings(), std::back_inserter(warnings));
  HiddenLabels hidden{std::move(products.at(PROPENSE_PRODUCT_LABELS).values),
                      std::move(products.at(PROPENSE_PRODUCT_PROPENSITY).values)};
  if (std::ranges::count(hidden.labels, 1.0) > 0) return hidden;
  throw InputError(fmt::format("{}: labeled none of the {} positive rows", instance.spec().label(),
                               std::ranges::count(truth, 1.0)));
}

Fit fit(runtime::Engine& engine, const PipelineSpec& spec, table::Dataset data,
        const std::vector<double>& weights) {
  check_labels(spec.data, data);
  const Stopwatch encoding;
  Model model{spec, table::Encoder::fit(data.features, engine.pool(), {}, weights),
              runtime::Method(engine, spec.method, spec.seed)};
  std::vector<std::string> warnings = data.warnings;
  runtime::Matrix x = model.encoder.encode(data.features, engine.pool(), warnings);
  const double encode_seconds = encoding.seconds();

  if (spec.labels) {
    data.label = hide_labels(engine, spec.labels, x, data.truth, spec.seed, warnings).labels;
  }
  runtime::Evidence evidence{
      .labels = data.label,
      .weights = weights,
      .verified = data.verified,
      .class_columns = model.encoder.columns_of(spec.data.class_features),
      .propensity_columns = model.encoder.columns_of(spec.data.propensity_features),
      .prevalence = spec.prevalence,
      .label_frequency = spec.label_frequency};

  const auto checked = verified_rows(data);
  if (!checked.empty() && !evidence.weights.empty()) {
    throw InputError("verified rows cannot be combined with row weights");
  }

  const Stopwatch fitting;
  model.method.fit(x.view(), evidence);
  runtime::Prediction scores = model.predict(x);
  // Every labeled row is positive, whatever the model says.
  model.prevalence = std::max(mean(scores.p_positive, weights), mean(data.label, weights));
  std::ranges::move(model.method.warnings(), std::back_inserter(warnings));

  Fit fitted{std::move(data),   std::move(x),        std::move(evidence), std::move(model),
             std::move(scores), std::move(warnings), encode_seconds};
  if (!fitted.data.verified.empty()) overrule(fitted, checked);
  fitted.fit_seconds = fitting.seconds();
  if (std::ranges::all_of(fitted.scores.p_positive, [](double y) { return y > 0.5; })) {
    fitted.warnings.emplace_back(
        "the model calls every row positive, so it tells nothing apart; do not rely on it");
  }
  return fitted;
}

}  // namespace propense::pipeline
