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

Fit wrapped(const Session& session, study::Study study) {
  const Model model = Model::from_bytes(session, study.model_bytes());
  return Access::wrap<Fit>(std::make_shared<detail::FitState>(
      detail::FitState{session, std::make_shared<study::Study>(std::move(study)), model}));
}

study::Study copy_of(const detail::FitState& state) {
  const std::lock_guard locked(*state.lock);
  return state.study->copy();
}

fitting::PipelineSpec study_in_memory(runtime::Engine& engine, const Pipeline& pipeline,
                                      const Table& table, const Labels& labels) {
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
  detail::read_from(Access::state(table), Access::state(labels), spec.data);
  if (!spec.data.weight.empty()) fitting::require_weights(spec.method);
  return spec;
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

Scores Fit::scores() const {
  return wrapped({state_->study->fitted().scores, state_->study->fitted().warnings});
}

std::string Fit::summary() const {
  const std::lock_guard locked(*state_->lock);
  return detail::to_text(state_->study->summary());
}

std::string Fit::report() const {
  const std::lock_guard locked(*state_->lock);
  return state_->study->report();
}

Fit Fit::draw(std::int64_t rows, std::string_view goal, std::uint64_t seed) const {
  auto next = copy_of(*state_);
  next.draw({rows, std::string(goal), seed});
  return wrapped(state_->session, std::move(next));
}

std::vector<std::int64_t> Fit::drawn() const {
  std::vector<std::int64_t> rows;
  for (const auto& drawn : state_->study->last_drawn()) rows.push_back(drawn.place);
  return rows;
}

Fit Fit::answer(std::span<const std::int64_t> rows, std::span<const double> classes) const {
  if (rows.size() != classes.size())
    throw InputError(fmt::format("{} answers for {} rows", classes.size(), rows.size()));
  std::vector<study::Reply> replies;
  for (std::size_t k = 0; k < rows.size(); ++k)
    replies.push_back(
        {"", rows[k], std::isnan(classes[k]) ? "unsure" : fmt::format("{}", classes[k])});
  auto next = copy_of(*state_);
  next.answer(replies);
  return wrapped(state_->session, std::move(next));
}

std::string Fit::rounds() const {
  const std::lock_guard locked(*state_->lock);
  return state_->study->ledger_text();
}

Fit Fit::with_rounds(std::string_view rounds) const {
  const fitting::Model& model = state_->study->fitted().model;
  return wrapped(state_->session, study::Study::restore(Access::engine(state_->session), model.spec,
                                                        model, {.ledger = std::string(rounds)}));
}

Fit fit(const Session& session, const Pipeline& pipeline, const Table& table,
        const Labels& labels) {
  runtime::Engine& engine = Access::engine(session);
  return wrapped(session,
                 study::Study::fit(engine, study_in_memory(engine, pipeline, table, labels)));
}

Fit restore(const Model& model, const Pipeline& pipeline, const Table& table,
            const Labels& labels) {
  const auto& [session, stored, saving] = Access::state(model);
  runtime::Engine& engine = Access::engine(session);
  return wrapped(session, study::Study::restore(
                              engine, study_in_memory(engine, pipeline, table, labels), stored));
}

}  // namespace propense
