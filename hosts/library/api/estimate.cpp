#include "api/scoring.hpp"
#include "inference/new_table.hpp"
#include "statistics/metrics.hpp"
#include "tables/cells/words.hpp"

using namespace propense;

propense_status propense_estimate(const propense_model* model, const propense_settings* settings,
                                  const propense_table* table, propense_result** result) {
  return api::make(model, result, [&](propense_result& made) {
    const fitting::Model& own = model->model;
    auto spec = api::scoring_spec(own, api::stated(settings), table);
    spec.truth.clear();
    // A file is read as the fit read its own. Rows in memory have labels only if those are named.
    if (table != nullptr && spec.design != tables::Design::case_control &&
        !tables::lists(spec.required_roles, "label"))
      spec.label.clear();
    fitting::Moments seen;
    fitting::Prediction all;
    std::vector<double> counts;
    double labeled = 0;
    std::set<std::string> set_aside;
    Notices notices = own.score_batches(spec, [&](const auto& batch, const auto& scores) {
      const auto of_batch = api::counts_of(batch.data, spec);
      if (own.profile) seen.add(batch.x, of_batch, own.profile->columns);
      counts.insert(counts.end(), of_batch.begin(), of_batch.end());
      const auto& labels = batch.data.facts.label;
      if (!labels.empty()) labeled += statistics::sum(statistics::product(labels, of_batch));
      tables::Table features = batch.data.features;
      const auto names = inference::set_aside_unseen_columns(own.encoder, batch.x, features);
      if (names.empty()) return api::append(all, scores);
      set_aside.insert(names.begin(), names.end());
      Notices of_encoding;
      std::set<std::string> of_plugins;  // both were said of the table as it is
      api::append(
          all, own.predict(own.encoder.encode(features, model->pool(), of_encoding), of_plugins));
    });
    const double population = statistics::sum(counts);
    if (population == 0)
      throw InputError("expected rows that are a sample of everyone, and there are none");

    const auto [estimate, interval, mean_score] =
        inference::shifted_prevalence(own, all.p_positive, counts, labeled / population);
    for (const std::string& column : set_aside) notices.push_back({"column_set_aside", {}, column});
    bool has_drifted = false;
    api::Json drift = api::Json::array();
    if (own.profile) {
      for (const auto& [column, shift, spread, drifted] :
           inference::drift_of(own, seen, statistics::effective_size(counts), estimate)) {
        has_drifted = has_drifted || (drifted && !set_aside.contains(column));
        drift.push_back(
            {{"column", column}, {"shift", shift}, {"spread", spread}, {"drifted", drifted}});
      }
    } else {
      notices.push_back({"drift_cannot_be_seen", {}});
    }
    if (has_drifted) notices.push_back({"columns_drifted", {}});
    if (!own.correction && !own.spec.gives_level())
      notices.push_back({"estimate_rests_on_assumption", {}});
    api::Json document = {
        {"rows", counts.size()},
        {"prevalence", {{"estimate", estimate}, {"interval", {interval.low, interval.high}}}},
        {"positives", std::max(labeled, estimate * population)},
        {"mean_score", mean_score},
        {"training_prevalence", own.prevalence},
        {"drift", drift}};
    add_notices(document, notices);
    made.set_json(document);
  });
}
