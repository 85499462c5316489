#include "api/scoring.hpp"

#include <fmt/format.h>

#include "api/table.hpp"
#include "tables/cells/words.hpp"

namespace propense::api {
namespace {

// A script may pass the fit's own settings again, but scoring cannot honour other ones.
void refuse_changes_to_the_fit(const runtime::Config& changes, const fitting::Model& model,
                               const tables::DataSpec& now) {
  const auto refuse_if = [&](bool differs, const char* key) {
    if (!differs || changes.find(key) == nullptr) return;
    changes.find(key)->fail(runtime::child_path("data", key),
                            "the model was fitted otherwise, and only a new fit can change that");
  };
  const tables::DataSpec& then = model.spec.data;
  refuse_if(now.match_case != then.match_case, "match_case");
  refuse_if(now.scale_indicators != then.scale_indicators, "scale_indicators");
  refuse_if(now.scale != then.scale, "scale");
  refuse_if(now.class_features != then.class_features, "class_features");
  refuse_if(now.propensity_features != then.propensity_features, "propensity_features");
  const auto is_newly_ignored = [&](const tables::Encoder::Source& feature) {
    return tables::lists(now.ignore, feature.name) && !tables::lists(then.ignore, feature.name);
  };
  refuse_if(std::ranges::any_of(model.encoder.sources(), is_newly_ignored), "ignore");
}

}  // namespace

tables::DataSpec scoring_spec(const fitting::Model& model, const propense_settings& settings,
                              const propense_table* table, std::vector<std::string> other_keys) {
  other_keys.emplace_back("data");
  settings.config.expect_keys("", other_keys);
  Notices said_at_the_fit;
  tables::DataSpec spec = located(settings, table, said_at_the_fit, model.spec.data);
  if (const runtime::Config* changes = settings.config.find("data"))
    refuse_changes_to_the_fit(*changes, model, spec);
  spec.by.clear();
  // A table need not have, or spell alike, the columns of a fit that no job on it uses.
  for (const tables::Role& role : tables::roles) {
    const bool is_used = role.cells <= tables::Cells::truth || role.cells == tables::Cells::weight;
    if (!is_used && !tables::lists(spec.required_roles, role.key)) (spec.*role.column).clear();
  }
  return spec;
}

void append(fitting::Prediction& all, const fitting::Prediction& more) {
  using fitting::Prediction;
  for (auto part : {&Prediction::p_positive, &Prediction::propensity, &Prediction::p_hidden})
    (all.*part).insert((all.*part).end(), (more.*part).begin(), (more.*part).end());
}

std::vector<double> counts_of(const tables::Dataset& data, const tables::DataSpec& spec) {
  const tables::RowFacts& facts = data.facts;
  if (!spec.weight.empty() && facts.weight.empty()) {
    throw InputError(fmt::format(
        "{}: the model was fitted with the weights in {}, which this table lacks; name this "
        "table's own in {}, or a column of ones if every row counts once",
        spec.source_name(), runtime::in_quotes(spec.weight), runtime::setting("data.weight")));
  }
  std::vector<double> counts = facts.weight;
  counts.resize(data.rows, 1);
  for (std::size_t row = 0; row < facts.frequency.size(); ++row)
    counts[row] *= facts.frequency[row];
  // Where the labels are the true classes, the table is no longer a case-control sample.
  if (spec.design != tables::Design::case_control || facts.label == facts.truth) return counts;
  for (std::size_t row = 0; row < facts.label.size(); ++row) counts[row] *= 1 - facts.label[row];
  return counts;
}

Reasoner::Reasoner(const fitting::Model& model, const runtime::Config& settings) {
  if (const runtime::Config* asked = settings.find("reasons"))
    count_ = fitting::whole_number(*asked, "reasons", 0, 100);
  if (count_ > 0) explainer_.emplace(model, count_);
}

void give_notices(propense_result& result, std::int64_t rows, const Notices& notices) {
  Json document = {{"rows", rows}};
  add_notices(document, notices);
  result.set_json(document);
  result.add_texts("warnings", document["warnings"]);
}

void give_scores(propense_result& result, fitting::Prediction scores,
                 const std::vector<inference::Reasons>& reasons, std::size_t reason_count) {
  result.add_numbers("p_positive", std::move(scores.p_positive));
  if (!scores.propensity.empty()) result.add_numbers("propensity", std::move(scores.propensity));
  result.add_numbers("p_hidden", std::move(scores.p_hidden));
  for (std::size_t k = 0; k < reason_count; ++k) {
    std::vector<std::string> cells(reasons.size());
    std::ranges::transform(reasons, cells.begin(),
                           [k](const auto& own) { return k < own.size() ? own[k].text() : ""; });
    result.add_texts("reason_" + std::to_string(k + 1), std::move(cells));
  }
}

}  // namespace propense::api
