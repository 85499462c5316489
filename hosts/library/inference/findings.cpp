#include "inference/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "propense/errors.hpp"
#include "runtime/text.hpp"

namespace propense::inference {
namespace {

template <class Work>
void attempt(std::string_view part, Findings& findings, const Work& work) {
  try {
    work();
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    findings.warnings.push_back(fmt::format("skipped {}: {}", part, error.what()));
  }
}

Findings::Range range_of(std::span<const Reading> readings) {
  const Reading low = std::ranges::min(readings, {}, [](const auto& r) { return r.interval.low; });
  const Reading high =
      std::ranges::max(readings, {}, [](const auto& r) { return r.interval.high; });
  return {{low.interval.low, high.interval.high}, low.name, high.name};
}

void find_range(const fitting::Fit& fit, const Settings& settings, Refitter& refitter,
                Findings& findings) {
  auto& readings = findings.readings;
  if (findings.own) readings.push_back(*findings.own);
  bool has_alternative = false;
  for (const auto& assumption : settings.assumptions) {
    if (assumption.needs_roles && !fit.evidence.has_roles()) continue;
    attempt("the assumption " + runtime::in_quotes(assumption.name), findings, [&] {
      const auto method = refitter.resolve(assumption.method);
      if (findings.own && refitter.is_own(method)) {
        readings[0].name = assumption.name;
        readings[0].meaning = assumption.meaning;
      } else {
        readings.push_back(reading_under(assumption, fit, refitter));
        has_alternative = true;
        for (const auto& warning : refitter.refit(method).warnings) {
          findings.warnings.push_back(fmt::format("under the assumption {}: {}",
                                                  runtime::in_quotes(assumption.name), warning));
        }
      }
    });
  }
  // What was checked or given leaves nothing for assumptions to decide.
  if (fit.verified || fit.evidence.prevalence || fit.evidence.label_frequency) {
    findings.range = range_of(std::span(readings).first(1));
  } else if (has_alternative) {
    findings.range = range_of(readings);
    statistics::Interval& ends = findings.range->ends;
    ends = {std::min(ends.low, fit.model.prevalence), std::max(ends.high, fit.model.prevalence)};
  }
}

void test_bias(const Settings& settings, Refitter& refitter, Findings& findings) {
  const auto scores = [&](const runtime::Config& method) -> const fitting::Prediction& {
    return refitter.refit(refitter.resolve(method)).scores;
  };
  if (refitter.sample().evidence.has_roles()) {
    attempt("the bias test by column roles", findings, [&] {
      const auto& constant = scores(settings.constant_with_roles);
      findings.bias_test =
          likelihood_ratio_test(refitter.sample(), constant, scores(settings.free_with_roles));
    });
  }
  if (findings.bias_test) return;
  attempt("the bias test", findings,
          [&] { findings.bias_test = score_test(refitter.sample(), scores(settings.constant)); });
}

}  // namespace

Findings investigate(runtime::Engine& engine, const fitting::Fit& fit) {
  Findings findings;
  if (!fit.evidence.weights.empty()) {
    findings.warnings.emplace_back("skipped intervals and tests: they hold for unweighted rows");
    return findings;
  }
  std::optional<Reading>& own = findings.own;
  Resamples resamples;
  attempt("intervals and tests", findings, [&] {
    const Settings settings = Settings::load(fit.model.spec.analysis);
    Refitter refitter(engine, fit, settings);
    attempt("the interval", findings, [&] { own = own_reading(fit, refitter, resamples); });
    find_range(fit, settings, refitter, findings);
    test_bias(settings, refitter, findings);
    std::ranges::move(refitter.warnings, std::back_inserter(findings.warnings));
  });
  attempt("groups and drivers", findings, [&] {
    const auto columns = telling_columns(fit, engine.pool());
    if (!fit.scores.propensity.empty()) {
      findings.groups = group_figures(fit, columns, own, resamples, engine.pool());
    }
    findings.drivers = drivers(fit, columns);
  });
  return findings;
}

}  // namespace propense::inference
