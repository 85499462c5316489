#include "fitting/model.hpp"

#include <nlohmann/json.hpp>

#include "fitting/foreign_components.hpp"
#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/files.hpp"
#include "runtime/model_file.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"

namespace propense::fitting {
namespace {

// Releases up to 0.2 stored the coefficients of the one corrector that there was.
void upgrade_calibration(nlohmann::json& content, runtime::State& state, std::int64_t width) {
  constexpr std::int64_t terms = 3;
  const nlohmann::json stored = content.at("calibration");
  const double largest = std::abs(stored.value("largest_value", 1e308));
  for (const std::string score : {"hidden", "label"}) {
    std::vector<double> coefficients = stored.at(score);
    if (std::ssize(coefficients) != terms && std::ssize(coefficients) != terms + width)
      throw InputError("the model file is damaged: its calibration does not match its columns");
    coefficients.resize(terms + width);
    runtime::State& own = state.children.emplace_back();
    own.key = score == "hidden" ? "corrector" : "label_corrector";
    own.columns = width;
    own.arrays = {{"coefficients", {terms + width, 1, coefficients}},
                  {"largest_value", {1, 1, {largest}}}};
    content["correction"][own.key] = {
        {"component", "{use: logistic_correction, start: p_" + score + "}"}, {"shift", 0}};
  }
  content["correction"]["digest"] = 0;
}

}  // namespace

Prediction Model::own_scores(const runtime::Matrix& x) const {
  Prediction scores = method.predict(x.view());
  if (hidden_shift != 0) shift_hidden(scores, hidden_shift);
  return scores;
}

void Model::to_population(Prediction& scores) const {
  if (spec.data.design == tables::Design::case_control) scores.p_positive = scores.p_hidden;
}

Prediction Model::predict(const runtime::Matrix& x, std::set<std::string>& warnings) const {
  const runtime::Call call(warnings);
  Prediction scores = own_scores(x);
  if (correction) {
    const ScoredRows rows(x, scores);
    scores = scores_of(correction->of_label.predict(rows), correction->of_hidden.predict(rows));
  }
  to_population(scores);
  return scores;
}

Notices Model::score_batches(const tables::DataSpec& table, const Visit& visit) const {
  tables::BatchReader reader(table, encoder, method.engine().pool());
  std::set<std::string> of_components;
  while (const auto batch = reader.next()) visit(*batch, predict(batch->x, of_components));
  Notices notices = reader.warnings();
  add_component_warnings(notices, of_components);
  return notices;
}

std::string Model::to_bytes() const {
  // Scoring needs neither the training file nor the plugin that hid its labels.
  PipelineSpec kept = spec;
  kept.data.file.clear();
  kept.data.dialect = {};
  kept.data.value = kept.data.cost = "";
  kept.labels = nullptr;
  kept.verified_sheets.clear();
  kept.positives.clear();
  kept.data.positives_sheet.clear();
  kept.analysis = kept.review = {};
  if (correction) {
    kept.review = runtime::Config::map();
    kept.review.set("corrector", correction->of_hidden.config());
    kept.review.set("label_corrector", correction->of_label.config());
  }
  kept.memory.reset();
  nlohmann::json content = {{"pipeline", runtime::to_yaml(kept.to_config())},
                            {"encoder", encoder.to_json()},
                            {"prevalence", prevalence}};
  runtime::State state = method.save();
  if (correction) {
    content["correction"] = {
        {"corrector", correction->of_hidden.save("corrector", state)},
        {"label_corrector", correction->of_label.save("label_corrector", state)},
        {"digest", correction->digest}};
  }
  if (hidden_shift != 0) content["hidden_shift"] = hidden_shift;
  if (profile) content["profile"] = profile->to_json();
  if (auto origins = origins_of(*this); !origins.empty()) content["origins"] = std::move(origins);
  return runtime::pack_model(content, state);
}

Model Model::from_bytes(runtime::Engine& engine, std::string_view bytes,
                        const std::string& source) {
  try {
    nlohmann::json content;
    runtime::State state = runtime::unpack_model(bytes, content);
    if (content.contains("origins")) require_installed(engine.registry(), content["origins"]);
    const auto config = runtime::parse_yaml_value(content.at("pipeline").get<std::string>(), "");
    auto spec = PipelineSpec::resolve(engine.registry(), config);
    spec.data.may_split_positive = false;  // the fit has settled that
    Model model{spec, tables::Encoder::from_json(content.at("encoder")),
                Method(engine, spec.method, spec.seed), content.at("prevalence")};
    model.method.load(state);
    if (content.contains("calibration")) upgrade_calibration(content, state, model.encoder.width());
    if (content.contains("correction")) {
      const nlohmann::json& stored = content.at("correction");
      model.correction = {Corrector::load(engine, stored, "corrector", state),
                          Corrector::load(engine, stored, "label_corrector", state),
                          stored.at("digest")};
    }
    model.hidden_shift = content.value("hidden_shift", 0.0);
    if (content.contains("profile")) {
      model.profile = Profile::from_json(content["profile"], model.encoder.width());
    }
    return model;
  } catch (const InputError& error) {
    throw InputError(source + ": " + error.what());
  } catch (const nlohmann::json::exception& error) {
    throw InputError(source + ": the model file is damaged: " + error.what());
  }
}

Model Model::load(runtime::Engine& engine, const std::filesystem::path& file) {
  // The folder that `fit` wrote stands for the model in it.
  std::error_code absent;
  const auto path = std::filesystem::is_directory(file, absent) ? file / "model.propense" : file;
  return from_bytes(engine, runtime::read_model_bytes(path), runtime::printable(path.string()));
}

}  // namespace propense::fitting
