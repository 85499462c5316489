#include "fitting/fit.hpp"

#include <fmt/core.h>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"

namespace propense::fitting {
namespace {

void check_labels(const tables::DataSpec& spec, const tables::Dataset& data) {
  const auto labeled = std::ranges::count(data.facts.label, 1.0);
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
  Calibration calibration{std::move(of_hidden), calibrate_labels(fit.data.facts.label, fit.x,
                                                                 fit.scores, fit.model.spec.seed)};
  calibration.apply(fit.x, fit.scores);
  for (const auto row : checked) fit.scores.p_hidden[row] = fit.data.facts.verified[row];
  sample.model_prevalence = fit.level.prevalence();
  fit.level = fit.level.at(sample.prevalence(sample.hidden_share));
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

Fit fit(runtime::Engine& engine, const PipelineSpec& spec, tables::Dataset data) {
  check_labels(spec.data, data);
  const Stopwatch encoding;
  Model model{spec, tables::Encoder::fit(data.features, engine.pool(), {}, data.facts.frequency),
              Method(engine, spec.method, spec.seed)};
  std::vector<std::string> warnings = data.warnings;
  runtime::Matrix x = model.encoder.encode(data.features, engine.pool(), warnings);
  const double encode_seconds = encoding.seconds();

  if (spec.labels) {
    data.facts.label =
        hide_labels(engine, spec.labels, x, data.facts.truth, spec.seed, warnings).labels;
  }
  Study study(data.facts);
  Evidence evidence = study.evidence();
  evidence.class_columns = model.encoder.columns_of(spec.data.class_features);
  evidence.propensity_columns = model.encoder.columns_of(spec.data.propensity_features);
  evidence.prevalence = spec.prevalence;
  evidence.label_frequency = spec.label_frequency;

  const auto checked = verified_rows(data);
  if (!checked.empty() && !evidence.weights.empty()) {
    throw InputError("verified rows cannot be combined with row weights");
  }

  const Stopwatch fitting;
  model.method.fit(x.view(), evidence);
  Prediction scores = model.method.predict(x.view());
  const Level level = study.level(scores);
  std::ranges::move(model.method.warnings(), std::back_inserter(warnings));

  Fit fitted{std::move(data),  std::move(x),      std::move(study),    std::move(evidence),
             std::move(model), std::move(scores), std::move(warnings), level,
             encode_seconds};
  if (!fitted.data.facts.verified.empty()) overrule(fitted, checked);
  fitted.model.prevalence = fitted.level.prevalence();
  fitted.fit_seconds = fitting.seconds();
  if (std::ranges::all_of(fitted.scores.p_positive, [](double y) { return y > 0.5; })) {
    fitted.warnings.emplace_back(
        "the model calls every row positive, so it tells nothing apart; do not rely on it");
  }
  return fitted;
}

}  // namespace propense::fitting
