#include "propense/model.hpp"

#include <nlohmann/json.hpp>

#include "api/access.hpp"
#include "api/fit_state.hpp"
#include "api/memory_input.hpp"
#include "api/new_table.hpp"
#include "fitting/fit.hpp"
#include "inference/summary.hpp"
#include "report/report.hpp"
#include "report/summary_text.hpp"
#include "review/progress.hpp"
#include "runtime/files.hpp"
#include "runtime/yaml.hpp"
#include "tables/table_reader.hpp"

namespace propense {

struct detail::ScoresState {
  fitting::Prediction scores;
  Notices warnings;
};

namespace {

using detail::Access;

Model wrapped(const Session& session, fitting::Model model) {
  return Access::wrap<Model>(
      std::make_shared<detail::ModelState>(detail::ModelState{session, std::move(model)}));
}

Scores wrapped(detail::ScoresState scores) {
  return Access::wrap<Scores>(std::make_shared<detail::ScoresState>(std::move(scores)));
}

struct ScoredTable {
  runtime::Matrix x;
  detail::ScoresState result;
};

ScoredTable score_table(const detail::ModelState& state, const Table& table) {
  const fitting::Model& model = state.model;
  const tables::DataSpec& trained = model.spec.data;
  runtime::ThreadPool& pool = Access::engine(state.session).pool();
  auto data = tables::TableReader({.missing = trained.missing,
                                   .first_year = trained.first_year,
                                   .match_case = trained.match_case,
                                   .frames = tables::only(Access::state(table))},
                                  &model.encoder, pool)
                  .read_all();
  Notices& warnings = data.warnings;
  auto x = model.encoder.encode(data.features, pool, warnings);
  std::set<std::string> of_plugins;
  auto scores = model.predict(x, of_plugins);
  std::ranges::copy(of_plugins, std::back_inserter(warnings));
  return {std::move(x), {std::move(scores), std::move(warnings)}};
}

Fit wrapped(const Session& session, fitting::Fit fit) {
  const auto fitted = std::make_shared<fitting::Fit>(std::move(fit));
  const Model model = Model::from_bytes(session, fitted->model.to_bytes());
  return Access::wrap<Fit>(
      std::make_shared<detail::FitState>(detail::FitState{session, fitted, fitted, model}));
}

std::pair<fitting::PipelineSpec, tables::Dataset> study_in_memory(runtime::Engine& engine,
                                                                  const Pipeline& pipeline,
                                                                  const Table& table,
                                                                  const Labels& labels) {
  const runtime::Config& config = Access::state(pipeline).config;
  if (const runtime::Config* generator = config.find("labels")) {
    generator->fail("labels", "makes labels for a file; a table in memory comes with its own");
  }
  auto spec = fitting::PipelineSpec::resolve(engine.registry(), config);
  spec.data.file = "the table";
  if (!spec.verified_sheets.empty()) {
    throw InputError("data.verified_sheets: are for a file; give the answers with the labels");
  }
  if (spec.memory) throw InputError("memory: is for a file; this table is in memory already");
  if (!spec.positives.empty())
    throw InputError("data.positives: names a file; give a table of them with the labels");
  auto data =
      detail::training_data(Access::state(table), Access::state(labels), spec.data, engine.pool());
  if (!data.facts.weight.empty()) fitting::require_weights(spec.method);
  for (const auto& name : spec.data.by) inference::group_by(data.features, name);  // fails early
  return {std::move(spec), std::move(data)};
}

inference::Summary summary_of(const detail::FitState& state) {
  runtime::Engine& engine = Access::engine(state.session);
  auto& [lock, first] = *state.shared;
  const std::lock_guard locked(lock);
  if (!first) first.emplace(inference::summarise(engine, *state.first));
  if (state.rounds.empty()) return *first;
  auto summary = inference::summarise(engine, *state.fit, first->findings);
  summary.review = review::progress_of(summary, state.rounds, 0);
  std::ranges::copy(state.warnings, std::back_inserter(summary.warnings));
  return summary;
}

}  // namespace

std::span<const double> Scores::p_positive() const { return state_->scores.p_positive; }
std::span<const double> Scores::propensity() const { return state_->scores.propensity; }
std::span<const double> Scores::p_hidden() const { return state_->scores.p_hidden; }

std::string Scores::warnings() const {
  std::string lines;
  for (const auto& warning : state_->warnings) lines += warning + "\n";
  return lines;
}

Model Model::load(const Session& session, const std::filesystem::path& file) {
  return wrapped(session, fitting::Model::load(Access::engine(session), file));
}

Model Model::from_bytes(const Session& session, std::string_view bytes) {
  return wrapped(session, fitting::Model::from_bytes(Access::engine(session), bytes, "model"));
}

void Model::save(const std::filesystem::path& file) const {
  runtime::check_output(file, {});
  runtime::AtomicFile out(file);
  out.write(bytes());
  out.commit();
}

std::string Model::bytes() const {
  const std::lock_guard lock(*state_->saving);
  return state_->model.to_bytes();
}

Scores Model::predict(const Table& table) const {
  return wrapped(score_table(*state_, table).result);
}

std::string Model::estimate(const Table& table, std::span<const double> survey_weights) const {
  const fitting::Model& model = state_->model;
  std::vector<double> counts(table.rows(), 1);
  if (!survey_weights.empty())
    counts = Access::state(Labels(counts).set_survey_weights(survey_weights)).weight;
  const auto [x, result] = score_table(*state_, table);
  fitting::Moments seen;
  if (model.profile) seen.add(x, counts, model.profile->columns);
  return detail::estimate_text(model, result.scores.p_positive, counts, seen, result.warnings);
}

double Model::prevalence() const { return state_->model.prevalence; }

std::string Model::describe() const {
  const fitting::Model& model = state_->model;
  using Json = nlohmann::ordered_json;
  return detail::to_text(
      {{"method", model.spec.method.name},
       {"pipeline", runtime::to_yaml(model.spec.to_config())},
       {"prevalence", model.prevalence},
       {"width", model.encoder.table_width()},
       {"columns", model.encoder.is_named() ? Json(model.encoder.source_names()) : Json()}});
}

Model Fit::model() const { return state_->model; }

Scores Fit::scores() const { return wrapped({state_->fit->scores, state_->fit->warnings}); }

std::string Fit::summary() const { return detail::to_text(report::to_json(summary_of(*state_))); }

std::string Fit::report() const {
  if (!state_->fit->model.spec.report) throw InputError("the pipeline says 'report: false'");
  auto summary = summary_of(*state_);
  const auto list = inference::list_hidden(*state_->fit, summary.warnings);
  return report::render_report(summary, list, report::Home::memory);
}

Fit fit(const Session& session, const Pipeline& pipeline, const Table& table,
        const Labels& labels) {
  runtime::Engine& engine = Access::engine(session);
  auto [spec, data] = study_in_memory(engine, pipeline, table, labels);
  return wrapped(session, fitting::fit(engine, spec, std::move(data)));
}

Fit restore(const Model& model, const Pipeline& pipeline, const Table& table,
            const Labels& labels) {
  const auto& [session, stored, saving] = Access::state(model);
  runtime::Engine& engine = Access::engine(session);
  auto [spec, data] = study_in_memory(engine, pipeline, table, labels);
  auto copy = fitting::Model::from_bytes(engine, model.bytes(), "model");
  auto fitted = fitting::restore(engine, spec, std::move(copy), std::move(data), {});
  if (!stored.profile || stored.profile->digest != fitted.model.profile->digest)
    throw InputError("the model was not fitted on this table and these labels");
  return wrapped(session, std::move(fitted));
}

}  // namespace propense
