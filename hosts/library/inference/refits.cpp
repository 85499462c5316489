#include "inference/refits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"
#include "statistics/metrics.hpp"

namespace propense::inference {
namespace {

// The same for two methods that differ only in name.
std::string identity(const fitting::MethodSpec& method) {
  runtime::Config config = method.to_config();
  config.erase("name");
  return runtime::to_flow_yaml(config);
}

}  // namespace

Refitter::Refitter(runtime::Engine& engine, const fitting::Fit& fit, const Settings& settings)
    : engine_(engine),
      fit_(fit),
      settings_(settings),
      sample_(draw(affordable_rows(settings.rows), derive_seed(fit.model.spec.seed, "sample"))) {}

fitting::MethodSpec Refitter::resolve(const runtime::Config& method) const {
  return fitting::resolve_method(engine_.registry(), method);
}

bool Refitter::is_own(const fitting::MethodSpec& method) const {
  return !fit_.model.spec.gives_level() && identity(method) == identity(fit_.model.spec.method);
}

const Refit& Refitter::refit(const fitting::MethodSpec& method) {
  const std::string key = identity(method);
  if (const auto found = done_.find(key); found != done_.end()) return found->second;
  if (is_own(method) && sample_.x.rows == fit_.x.rows) {
    done_[key] = scored(sample_, fit_.model.method);
    done_[key].warnings.clear();
    return done_[key];
  }
  if (is_own(fit_.model.spec.method) && sample_.x.rows == fit_.x.rows &&
      fit_.model.method.contains(method)) {
    fitting::Method part(engine_, method, fit_.model.spec.seed);
    part.load(fit_.model.method.save());
    return done_[key] = scored(sample_, part);
  }
  return done_[key] = fit_on(sample_, method, fit_.model.spec.seed);
}

Refit Refitter::refit_without(const fitting::MethodSpec& method,
                              const std::vector<bool>& is_left_out,
                              std::span<const std::int64_t> columns) const {
  Sample blind = sample_;
  runtime::Matrix& x = blind.x;
  for (std::int64_t k = 0; k < std::ssize(x.values); ++k) {
    if (std::ranges::binary_search(columns, x.is_sparse() ? x.column_indices[k] : k % x.columns))
      x.values[k] = 0;
  }
  auto kept = runtime::all_rows(x.rows);
  std::erase_if(kept, [&](std::int64_t k) { return is_left_out[blind.rows[k]]; });
  fitting::Method model(engine_, method, fit_.model.spec.seed);
  auto evidence = fit_.design.select(runtime::select_rows(blind.rows, kept)).evidence(method);
  evidence.column_infos = fit_.evidence.column_infos;
  model.fit(runtime::select_rows(x.view(), kept).view(), evidence);
  return scored(blind, model);
}

Resamples Refitter::resample(const fitting::MethodSpec& method, std::int64_t rows) {
  const std::int64_t size = std::min(fit_.x.rows / 2, affordable_rows(settings_.resample_rows));
  std::vector<Refit> fits(settings_.resamples);
  std::vector<std::string> refusals(fits.size());
  const runtime::Engine::Task task(engine_, "resampling " + method.name);
  std::atomic<std::int64_t> finished = 0;
  task.report(0, settings_.resamples);
  engine_.pool().parallel_for(settings_.resamples, [&](std::int64_t k) {
    const std::uint64_t seed = derive_seed(fit_.model.spec.seed, "resample", k);
    try {
      fits[k] = fit_on(draw(size, seed), method, seed);
    } catch (const InputError& error) {
      refusals[k] = error.what();  // such as too few labels in this subset
    }
    task.report(++finished, settings_.resamples);
  });
  std::erase_if(fits, [](const Refit& fit) { return fit.rows.empty(); });
  if (4 * std::ssize(fits) < 3 * settings_.resamples) {
    throw InputError(
        fmt::format("subsets of {} rows cannot be fitted: {}", size, std::ranges::max(refusals)));
  }
  if (const auto failed = settings_.resamples - std::ssize(fits); failed > 0) {
    warnings.push_back({"subsets_failed",
                        {{"failed", failed},
                         {"subsets", settings_.resamples},
                         {"method", Notice::Name{method.name}},
                         {"cause", Notice::Detail{std::ranges::max(refusals)}}}});
  }
  // Subsets of m of the n rows vary by 1/m - 1/n, where a fit on `rows` rows varies by 1/rows.
  const auto inverse = [](std::int64_t count) { return 1 / static_cast<double>(count); };
  return {std::move(fits), std::sqrt(inverse(rows) / (inverse(size) - inverse(fit_.x.rows)))};
}

// Up to four times more where labels are rare, and up to four times fewer where rows are long.
std::int64_t Refitter::affordable_rows(std::int64_t wanted) const {
  const double entries =
      static_cast<double>(fit_.x.values.size()) / static_cast<double>(fit_.x.rows);
  const double for_rare_labels =
      std::clamp(0.05 / statistics::mean(fit_.data.facts.label), 1.0, 4.0);
  const double for_long_rows = std::clamp(entries / 100, 1.0, 4.0);
  return std::llround(static_cast<double>(wanted) * for_rare_labels / for_long_rows);
}

Sample Refitter::draw(std::int64_t count, std::uint64_t seed) const {
  const auto rows = fit_.design.random_rows(count, seed);
  return {rows, runtime::select_rows(fit_.x.view(), rows),
          evidence_for(fit_.design.select(rows), fit_.model.spec.method), design_effect_};
}

fitting::Evidence Refitter::evidence_for(const fitting::StudyDesign& design,
                                         const fitting::MethodSpec& method) const {
  fitting::Evidence evidence = design.evidence(method);
  evidence.column_infos = fit_.evidence.column_infos;
  // An assumption that has no use for roles is no cause for a warning.
  if (&method == &fit_.model.spec.method || method.can(PROPENSE_CAN_COLUMN_ROLES)) {
    evidence.class_columns = fit_.evidence.class_columns;
    evidence.propensity_columns = fit_.evidence.propensity_columns;
  }
  return evidence;
}

Refit Refitter::fit_on(const Sample& sample, const fitting::MethodSpec& method,
                       std::uint64_t seed) const {
  fitting::Method model(engine_, method, seed);
  model.fit(sample.x.view(), evidence_for(fit_.design.select(sample.rows), method));
  return scored(sample, model);
}

Refit Refitter::scored(const Sample& sample, const fitting::Method& model) const {
  const fitting::StudyDesign design = fit_.design.select(sample.rows);
  const fitting::Evidence evidence = design.evidence(model.spec());
  Refit refit{
      sample.rows, model.predict(sample.x.view()), {}, model.prevalence_error(), model.warnings()};
  refit.level = design.level(refit.scores, evidence);
  if (refit.standard_error) *refit.standard_error *= design.sensitivity(evidence);
  return refit;
}

}  // namespace propense::inference
