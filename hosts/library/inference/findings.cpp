#include "inference/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inference/attempt.hpp"
#include "inference/hidden_list.hpp"
#include "runtime/text.hpp"

namespace propense::inference {
namespace {

Findings::Range range_of(std::span<const Reading> readings) {
  const Reading low = std::ranges::min(readings, {}, [](const auto& r) { return r.interval.low; });
  const Reading high =
      std::ranges::max(readings, {}, [](const auto& r) { return r.interval.high; });
  return {{low.interval.low, high.interval.high},
          {low.hidden.low, high.hidden.high},
          low.name,
          high.name};
}

void read_under_assumptions(const fitting::Fit& fit, const Settings& settings, Refitter& refitter,
                            Findings& findings) {
  auto& readings = findings.readings;
  const bool has_own = !readings.empty();
  for (const auto& assumption : settings.assumptions) {
    if (are_seeds(fit) || (assumption.needs_roles && !fit.evidence.has_roles())) continue;
    attempt("the assumption " + runtime::in_quotes(assumption.name), findings.warnings, [&] {
      const auto method = refitter.resolve(assumption.method);
      if (has_own && refitter.is_own(method)) {
        readings[0].name = assumption.name;
        readings[0].meaning = assumption.meaning;
        return;
      }
      readings.push_back(reading_by({assumption.name, assumption.meaning}, refitter.refit(method),
                                    method, fit, refitter));
      for (const auto& warning : refitter.refit(method).warnings) {
        findings.warnings.push_back(
            warning.within("under the assumption " + runtime::in_quotes(assumption.name)));
      }
    });
  }
  if (!has_few_labels(fit) || fit.rests_on_checks() || fit.model.spec.gives_level() ||
      settings.assumptions.empty())
    return;
  attempt("the allowance for few labels", findings.warnings, [&] {
    readings.push_back(
        reading_without_priors(fit, refitter.refit(refitter.resolve(settings.constant))));
  });
}

void read_holes(const fitting::Fit& fit, const Settings& settings, Refitter& refitter,
                Findings& findings) {
  if (settings.assumptions.empty()) return;
  attempt("the search for groups without labels", findings.warnings, [&] {
    auto holes = find_holes(fit, refitter, refitter.resolve(settings.label_model));
    if (holes.empty()) return;
    const auto method = refitter.resolve(settings.constant);
    std::vector<std::string> names;
    names.reserve(holes.size());
    for (const Hole& hole : holes) names.push_back(runtime::in_quotes(hole.column));
    const Reading reading{
        "unlabeled group",
        fmt::format("The rows that have no labels at all, by their {}, hold as many positives as "
                    "like rows elsewhere.",
                    runtime::joined(names, " or "))};
    findings.readings.push_back(reading_by(
        reading, refit_as_unlabeled(holes, fit, refitter, method), method, fit, refitter));
    findings.holes = std::move(holes);
  });
}

// Without column roles, labels cannot tell a bias from a class that the model fits badly.
void test_bias(const Settings& settings, Refitter& refitter, Findings& findings) {
  if (!refitter.sample().evidence.has_roles()) return;
  const auto scores = [&](const runtime::Config& method) -> const fitting::Prediction& {
    return refitter.refit(refitter.resolve(method)).scores;
  };
  attempt("the bias test", findings.warnings, [&] {
    const auto& constant = scores(settings.constant_with_roles);
    findings.bias_test =
        likelihood_ratio_test(refitter.sample(), constant, scores(settings.free_with_roles));
  });
}

// From the readings of the labels alone to all that needs no further fit.
void conclude(const fitting::Fit& fit, const Resamples& resamples, runtime::ThreadPool& pool,
              Findings& findings) {
  auto& readings = findings.readings;
  if (fit.rests_on_checks())
    findings.own = *readings.insert(readings.begin(), checked_reading(fit));
  // What was checked or given leaves nothing for assumptions to decide.
  if (findings.own && (fit.rests_on_checks() || fit.model.spec.gives_level())) {
    findings.range = range_of(std::span(readings).first(1));
  } else if (const auto others = std::span(readings).subspan(findings.own ? 1 : 0);
             !others.empty() && only_ranks(fit)) {
    findings.range = range_of(others);
  } else if (!others.empty()) {
    const double own = fit.level.prevalence();
    auto& [ends, hidden, low, high] = findings.range.emplace(range_of(readings));
    ends = {std::min(ends.low, own), std::max(ends.high, own)};
    hidden = {std::min(hidden.low, fit.level.hidden), std::max(hidden.high, fit.level.hidden)};
  }
  findings.has_own_count = has_own_count(fit);
  if (fit.basis() == fitting::Basis::assumption) {
    for (const Hole& hole : findings.holes)
      findings.doubts.push_back(notice_of(hole, fit.data.features));
    if (std::ranges::count(readings, few_labels_reading, &Reading::name) > 0) {
      findings.doubts.push_back(
          {"few_labels", {{"rows", std::ranges::count(fit.data.facts.label, 1.0)}}});
    }
  }
  findings.counts = Counter(fit).of_all();
  if (findings.range) findings.counts.bound_value_by(findings.range->hidden);
  if (auto direct = test_on_checked_rows(fit)) findings.bias_test = std::move(direct);
  attempt("groups and drivers", findings.warnings, [&] {
    const auto columns = telling_columns(fit, pool);
    const Trust trust{findings.own,
                      findings.range ? std::optional(findings.range->hidden) : std::nullopt,
                      resamples};
    if (!fit.scores.propensity.empty() || !fit.model.spec.data.by.empty()) {
      findings.groups = group_figures(fit, columns, trust, pool);
    }
    if (fit.model.spec.report) findings.drivers = drivers(fit, columns);
  });
}

}  // namespace

// Where priors decide the labels' count, only checks can give one, and only if they pin it down.
bool has_own_count(const fitting::Fit& fit) {
  const auto tells_nothing = [](const Notice& notice) {
    return notice.code == "all_positive" || notice.code == "constant_scores";
  };
  if (only_ranks(fit)) return false;
  if (fit.basis() == fitting::Basis::assumption && std::ranges::any_of(fit.warnings, tells_nothing))
    return false;
  if (fit.basis() == fitting::Basis::given || !has_few_labels(fit)) return true;
  if (!fit.rests_on_checks()) return false;
  const fitting::Remainder rest = fit.checks->remainder(fit.design);
  return rest.interval.high <= 3 * (rest.estimate + 1);
}

Findings investigate(runtime::Engine& engine, const fitting::Fit& fit) {
  Findings findings;
  Resamples resamples;
  attempt("intervals and tests", findings.warnings, [&] {
    const Settings settings = Settings::load(fit.model.spec.analysis);
    Refitter refitter(engine, fit, settings);
    // Beside checked rows the model's own reading is only for comparison, and not worth refits.
    if (!fit.rests_on_checks() || fit.model.method.prevalence_error()) {
      attempt("the interval", findings.warnings, [&] {
        findings.own = findings.readings.emplace_back(model_reading(fit, refitter, resamples));
        if (auto swapped = swapped_reading(fit, *findings.own))
          findings.readings.push_back(std::move(*swapped));
      });
    }
    read_under_assumptions(fit, settings, refitter, findings);
    read_holes(fit, settings, refitter, findings);
    test_bias(settings, refitter, findings);
    std::ranges::move(refitter.warnings, std::back_inserter(findings.warnings));
  });
  conclude(fit, resamples, engine.pool(), findings);
  return findings;
}

Findings update(runtime::Engine& engine, const fitting::Fit& fit, Findings earlier) {
  Findings findings{.readings = std::move(earlier.readings),
                    .holes = std::move(earlier.holes),
                    .warnings = std::move(earlier.warnings)};
  std::erase_if(findings.readings,
                [](const Reading& reading) { return reading.basis == "verified_rows"; });
  if (earlier.bias_test && !earlier.bias_test->is_direct()) findings.bias_test = earlier.bias_test;
  if (earlier.own && !findings.readings.empty()) {
    // Answers that are no random sample move the estimate, and its interval must keep up.
    Reading& own = findings.readings[0];
    if (!fit.rests_on_checks()) own.estimate = fit.level.prevalence();
    own.interval = {std::min(own.interval.low, own.estimate),
                    std::max(own.interval.high, own.estimate)};
  }
  for (Reading& reading : findings.readings) reading.hidden = fit.level.hidden_at(reading.interval);
  if (earlier.own && !findings.readings.empty()) findings.own = findings.readings[0];
  conclude(fit, {}, engine.pool(), findings);
  return findings;
}

void allow_for_unreached(fitting::Fit& fit, const Findings& findings) {
  if (!fit.rests_on_checks()) return;
  const double by_method = fit.design.hidden_by(fit.own_scores) + 1e-9;
  for (const Reading& reading : findings.readings) {
    if (reading.basis == "verified_rows") continue;
    const auto [low, high] = fit.level.hidden_at(reading.interval);
    fit.checks->allow_for_unreached({low / by_method, high / by_method});
  }
}

}  // namespace propense::inference
