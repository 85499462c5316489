#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "api/scored_file.hpp"
#include "inference/evaluation.hpp"
#include "propense/jobs.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"
#include "tables/cells/words.hpp"
#include "tables/record_reader.hpp"

namespace propense {
namespace {

namespace fs = std::filesystem;
using detail::ScoredFile;
using Json = nlohmann::ordered_json;

Json described(const inference::Quality& quality) {
  return {{"accuracy", quality.accuracy},
          {"precision", quality.precision},
          {"recall", quality.recall},
          {"f1", quality.f1},
          {"auc", quality.auc}};
}

// How many positives each row stands for.
std::vector<double> positives_by_propensity(ScoredFile& file, const std::vector<double>& counts) {
  const auto& [labels, propensity] = std::tie(file.data.facts.label, file.scores.propensity);
  auto& warnings = file.data.warnings;
  if (propensity.empty()) {
    warnings.emplace_back(
        "the model has no propensity, so the weighted figures count every unlabeled row as "
        "negative; lend it one with --propensity-model");
  }
  std::int64_t floored = 0;
  for (std::size_t i = 0; i < propensity.size(); ++i) {
    if (labels[i] == 1 && propensity[i] < inference::least_propensity) ++floored;
  }
  if (floored > 0) {
    warnings.push_back(fmt::format("{} labeled rows have a propensity below {}, and count as that",
                                   floored, inference::least_propensity));
  }
  return statistics::product(inference::label_weights(labels, propensity), counts);
}

// A separate sample of positives stands for as many as the model's prevalence gives.
std::vector<double> positives_by_design(ScoredFile& file, const std::vector<double>& counts,
                                        double prevalence) {
  const auto& labels = file.data.facts.label;
  auto weights = inference::label_weights(labels, file.scores.propensity);
  const double scale = prevalence * statistics::sum(counts) / statistics::sum(weights);
  for (double& weight : weights) weight *= scale;
  return weights;
}

Json weighted_quality(ScoredFile& file, const std::vector<double>& weights,
                      const std::vector<double>& counts) {
  const auto judged = inference::judge(file.scores.p_positive, weights, counts);
  if (judged.was_clipped) {
    file.data.warnings.emplace_back(
        "a weighted figure fell outside 0 to 1, and was moved to that end: the labels are too few, "
        "or the propensity does not fit this table");
  }
  Json quality = described(judged);
  quality["effective_sample_size"] = statistics::effective_size(weights);
  return quality;
}

// The lender reads the features as it was fitted to, with its own spellings of a missing value.
std::vector<double> lent_propensity(const fitting::Model& lender, const tables::DataSpec& file,
                                    runtime::ThreadPool& pool, Notices& warnings) {
  tables::DataSpec spec{.file = file.file,
                        .dialect = file.dialect,
                        .missing = lender.spec.data.missing,
                        .match_case = lender.spec.data.match_case,
                        .content = file.content};
  std::ranges::copy(file.missing, std::back_inserter(spec.missing));
  ScoredFile lent = detail::score_file(lender, spec, pool);
  for (auto& warning : lent.data.warnings) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
  }
  return std::move(lent.scores.propensity);
}

}  // namespace

std::string evaluate_file(const Session& session, const fs::path& model_file,
                          const Pipeline& settings, const fs::path& propensity_model_file) {
  runtime::Engine& engine = detail::Access::engine(session);
  const detail::PipelineState& given = detail::Access::state(settings);
  const auto model = fitting::Model::load(engine, model_file);
  auto spec = detail::scoring_spec(model, given);
  const bool has_truth = tables::lists(spec.required_roles, "truth");
  if (!has_truth) spec.truth.clear();
  if (!propensity_model_file.empty()) spec = tables::rereadable(spec, engine.pool());
  ScoredFile file = detail::score_file(model, spec, engine.pool());
  const tables::Dataset& data = file.data;
  if (has_truth) detail::require_column(!data.facts.truth.empty(), spec, spec.truth, "--truth");
  if (!has_truth) detail::require_column(!data.facts.label.empty(), spec, spec.label, "--label");
  if (!propensity_model_file.empty()) {
    const auto lender = fitting::Model::load(engine, propensity_model_file);
    file.scores.propensity = lent_propensity(lender, spec, engine.pool(), file.data.warnings);
    if (file.scores.propensity.empty()) {
      throw InputError(fmt::format("{}: the method '{}' has no propensity to lend",
                                   runtime::printable(propensity_model_file.string()),
                                   lender.spec.method.name));
    }
  }
  const auto labeled = std::ranges::count(data.facts.label, 1.0);
  if (labeled == 0 && !has_truth) {
    throw InputError(spec.source_name() + ": no row is labeled, so only --truth could judge it");
  }
  Json result = {{"rows", data.rows},
                 {"labeled", data.facts.label.empty() ? Json() : Json(labeled)}};
  const auto counts = detail::counts_of(data, spec);
  if (statistics::sum(counts) == 0)
    throw InputError(spec.source_name() + ": has the positives alone, and no sample of everyone");
  result["weighted"] = nullptr;
  result["truth"] = nullptr;
  if (labeled > 0) {
    const bool is_separate = std::ranges::count(counts, 0.0) > 0;
    result["weighted"] =
        weighted_quality(file,
                         is_separate ? positives_by_design(file, counts, model.prevalence)
                                     : positives_by_propensity(file, counts),
                         counts);
  }
  if (has_truth) {
    result["truth"] = described(inference::judge(
        file.scores.p_positive, statistics::product(data.facts.truth, counts), counts));
  }
  detail::warn_of_lost_weights(file.data, spec);
  result["warnings"] = data.warnings;
  return detail::to_text(result);
}

}  // namespace propense
