#include <fmt/format.h>

#include "api/scoring.hpp"
#include "inference/evaluation.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"
#include "tables/cells/words.hpp"
#include "tables/record_reader.hpp"

using namespace propense;

namespace {

struct Scored {
  tables::Dataset data;  // without its features
  fitting::Prediction scores;
  std::vector<double> counts;

  Scored(const fitting::Model& model, const tables::DataSpec& spec) {
    data.warnings = model.score_batches(spec, [&](const auto& batch, const auto& own) {
      api::append(scores, own);
      data.facts.append(data.rows, batch.data.facts, batch.data.rows);
      data.rows += batch.data.rows;
    });
    counts = api::counts_of(data, spec);
  }
};

api::Json figures_of(const inference::Quality& quality) {
  return {{"accuracy", quality.accuracy},
          {"precision", quality.precision},
          {"recall", quality.recall},
          {"f1", quality.f1},
          {"auc", quality.auc}};
}

// How many positives each row stands for.
std::vector<double> positives_by_propensity(Scored& table) {
  const auto& [labels, propensity] = std::tie(table.data.facts.label, table.scores.propensity);
  std::int64_t floored = 0;
  for (std::size_t i = 0; i < propensity.size(); ++i) {
    if (labels[i] == 1 && propensity[i] < inference::least_propensity) ++floored;
  }
  if (floored > 0) {
    table.data.warnings.push_back(
        {"propensities_floored", {{"rows", floored}, {"floor", inference::least_propensity}}});
  }
  return statistics::product(inference::label_weights(labels, propensity), table.counts);
}

// A separate sample of positives stands for as many as the model's prevalence gives.
std::vector<double> positives_by_design(const Scored& table, double prevalence) {
  auto weights = inference::label_weights(table.data.facts.label, table.scores.propensity);
  const double scale = prevalence * statistics::sum(table.counts) / statistics::sum(weights);
  for (double& weight : weights) weight *= scale;
  return weights;
}

api::Json weighted_quality(Scored& table, double prevalence) {
  const auto& [counts, survey_weights] = std::tie(table.counts, table.data.facts.weight);
  const bool is_separate =
      std::ranges::count(counts, 0.0) > std::ranges::count(survey_weights, 0.0);
  const auto weights =
      is_separate ? positives_by_design(table, prevalence) : positives_by_propensity(table);
  const auto judged = inference::judge(table.scores.p_positive, weights, counts);
  if (judged.was_clipped) table.data.warnings.push_back({"figure_clipped", {}});
  api::Json quality = figures_of(judged);
  quality["effective_sample_size"] = statistics::effective_size(weights);
  return quality;
}

// These owe nothing to a propensity.
api::Json by_labels_alone(const Scored& table) {
  const auto& [labels, scores] = std::tie(table.data.facts.label, table.scores.p_positive);
  // A separate sample of positives counts for none of the population, but each row is evidence.
  std::vector<double> counts = table.counts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (labels[i] == 1 && counts[i] == 0) counts[i] = 1;
  }
  const auto judged = inference::judge(scores, statistics::product(labels, counts), counts);
  return {{"recall", judged.recall}, {"auc", judged.auc}};
}

// The lender reads the features as it was fitted to, with its own spellings of a missing value.
std::vector<double> lent_propensity(const propense_model& lender, const tables::DataSpec& table,
                                    Notices& notices) {
  const fitting::PipelineSpec& fitted = lender.model.spec;
  tables::DataSpec spec{.file = table.file,
                        .dialect = table.dialect,
                        .missing = fitted.data.missing,
                        .match_case = fitted.data.match_case,
                        .content = table.content,
                        .frames = table.frames};
  std::ranges::copy(table.missing, std::back_inserter(spec.missing));
  Scored lent(lender.model, spec);
  if (lent.scores.propensity.empty()) {
    throw InputError(
        fmt::format("{}: the method '{}' has no propensity to lend",
                    lender.file.empty() ? "model" : runtime::printable(lender.file.string()),
                    fitted.method.name));
  }
  for (Notice& notice : lent.data.warnings) {
    if (std::ranges::count(notices, notice) == 0) notices.push_back(std::move(notice));
  }
  return std::move(lent.scores.propensity);
}

std::vector<double> probabilities(const double* first, std::int64_t count, std::int64_t rows) {
  const auto is_valid = [](double e) { return e >= 0 && e <= 1; };
  if (first == nullptr || count != rows || !std::all_of(first, first + count, is_valid))
    throw InputError("propensity: expected a probability for each row");
  return {first, first + count};
}

}  // namespace

propense_status propense_evaluate(const propense_model* model, const propense_settings* settings,
                                  const propense_table* table, const propense_model* lender,
                                  const propense_column* known, propense_result** result) {
  return api::make(model, result, [&](propense_result& made) {
    if (lender != nullptr && known != nullptr)
      throw InputError("expected a model's propensities or known ones, not both");
    auto spec = api::scoring_spec(model->model, api::stated(settings), table);
    const bool has_truth = tables::lists(spec.required_roles, "truth") && !spec.truth.empty();
    if (!has_truth) {
      spec.truth.clear();
      spec.required_roles.emplace_back("label");
      if (spec.label.empty())
        throw InputError("expected a column for " + runtime::setting("data.label"));
    }
    if (lender != nullptr) spec = tables::rereadable(spec, model->pool());
    Scored scored(model->model, spec);
    tables::Dataset& data = scored.data;
    if (lender != nullptr) scored.scores.propensity = lent_propensity(*lender, spec, data.warnings);
    if (known != nullptr)
      scored.scores.propensity = probabilities(known->numbers, known->rows, data.rows);

    const auto labeled = std::ranges::count(data.facts.label, 1.0);
    if (labeled == 0 && !has_truth) {
      throw InputError(fmt::format("{}: no row is labeled, so only {} could judge it",
                                   spec.source_name(), runtime::setting("data.truth")));
    }
    const std::vector<double>& counts = scored.counts;
    if (statistics::sum(counts) == 0)
      throw InputError(spec.source_name() + ": has the positives alone, and no sample of everyone");
    api::Json document = {{"rows", data.rows},
                          {"labeled", data.facts.label.empty() ? api::Json() : api::Json(labeled)},
                          {"labels", nullptr},
                          {"weighted", nullptr},
                          {"truth", nullptr}};
    if (labeled > 0) document["labels"] = by_labels_alone(scored);
    // A model flatters itself under its own propensity, so that is used only if it is asked for.
    if (labeled > 0 && (lender != nullptr || known != nullptr)) {
      document["weighted"] = weighted_quality(scored, model->model.prevalence);
    } else if (!has_truth) {
      data.warnings.push_back({"no_propensity_to_weight_by", {}});
    }
    if (has_truth) {
      document["truth"] = figures_of(inference::judge(
          scored.scores.p_positive, statistics::product(data.facts.truth, counts), counts));
    }
    add_notices(document, data.warnings);
    made.set_json(document);
  });
}

propense_status propense_judge(int64_t rows, const double* scores, const double* labels,
                               const double* propensities, const double* counts, double floor,
                               propense_result** result) {
  return api::make(result, [&](propense_result& made) {
    if (rows < 1) throw InputError("expected at least 1 row");
    if (std::isnan(floor) || floor <= 0 || floor > 1)
      throw InputError("floor: expected above 0 and at most 1");
    const std::span p(&api::given(scores), rows);
    const auto whole =
        counts != nullptr ? std::vector(counts, counts + rows) : std::vector(rows, 1.0);
    const auto is_count = [](double count) { return count >= 0 && std::isfinite(count); };
    if (!std::ranges::all_of(whole, is_count) || statistics::sum(whole) == 0)
      throw InputError("weights: expected finite numbers of at least 0, and not only zeros");
    if (std::ranges::any_of(p, [](double score) { return std::isnan(score); }))
      throw InputError("a score is not a number");
    const std::span s(&api::given(labels), rows);
    if (std::ranges::count(s, 0.0) + std::ranges::count(s, 1.0) != rows)
      throw InputError("labels: expected 1 or 0 for each row");
    const auto shares = inference::label_weights(s, probabilities(propensities, rows, rows), floor);
    api::Json figures =
        figures_of(inference::measure(p, statistics::product(shares, whole), whole));
    double squared_errors = 0;
    for (std::int64_t i = 0; i < rows; ++i)
      squared_errors += whole[i] * (shares[i] * (1 - 2 * p[i]) + p[i] * p[i]);
    figures["brier_score"] = squared_errors / statistics::sum(whole);
    made.set_json(figures);
  });
}
