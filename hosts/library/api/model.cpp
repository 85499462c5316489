#include "propense/model.hpp"

#include <nlohmann/json.hpp>

#include "api/access.hpp"
#include "api/memory_input.hpp"
#include "fitting/fit.hpp"
#include "inference/summary.hpp"
#include "report/summary_text.hpp"
#include "runtime/files.hpp"
#include "runtime/yaml.hpp"

namespace propense {

struct detail::ScoresState {
  fitting::Prediction scores;
  std::vector<std::string> warnings;
};

// The session comes first, so that it outlives the components that it made.
struct detail::ModelState {
  Session session;
  fitting::Model model;
  // A component's `state` method is not const.
  std::unique_ptr<std::mutex> saving = std::make_unique<std::mutex>();
};

struct detail::FitState {
  Session session;
  fitting::Fit fit;
  Model model;  // a copy, which does not keep the training rows alive
  std::unique_ptr<std::mutex> saving = std::make_unique<std::mutex>();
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
  const fitting::Model& model = state_->model;
  std::vector<std::string> warnings;
  const auto features = detail::scoring_features(Access::state(table), model, warnings);
  const auto x = model.encoder.encode(features, Access::engine(state_->session).pool(), warnings);
  std::set<std::string> of_plugins;
  auto scores = model.predict(x, of_plugins);
  std::ranges::copy(of_plugins, std::back_inserter(warnings));
  return wrapped({std::move(scores), std::move(warnings)});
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

Scores Fit::scores() const { return wrapped({state_->fit.scores, state_->fit.warnings}); }

std::string Fit::summary() const {
  const std::lock_guard lock(*state_->saving);
  return detail::to_text(
      report::to_json(inference::summarise(Access::engine(state_->session), state_->fit)));
}

Fit fit(const Session& session, const Pipeline& pipeline, const Table& table,
        const Labels& labels) {
  runtime::Engine& engine = Access::engine(session);
  const runtime::Config& config = Access::state(pipeline).config;
  if (const runtime::Config* generator = config.find("labels")) {
    generator->fail("labels", "makes labels for a file; a table in memory comes with its own");
  }
  auto spec = fitting::PipelineSpec::resolve(engine.registry(), config);
  spec.data.file = "the table";
  if (!spec.verified_sheets.empty()) {
    throw InputError("data.verified_sheets: are for a file; give the answers with the labels");
  }
  const tables::RowFacts& known = Access::state(labels);
  auto data = detail::training_data(Access::state(table), known, spec.data, engine.pool());
  auto fitted = fitting::fit(engine, spec, std::move(data));
  const Model model = Model::from_bytes(session, fitted.model.to_bytes());
  return Access::wrap<Fit>(
      std::make_shared<detail::FitState>(detail::FitState{session, std::move(fitted), model}));
}

}  // namespace propense
