#include "fitting/model.hpp"

#include <nlohmann/json.hpp>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/files.hpp"
#include "runtime/model_file.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"

namespace propense::fitting {
namespace {

std::vector<double> stored_coefficients(const nlohmann::json& stored, std::size_t width) {
  const std::size_t terms = Calibration::score_terms;
  if (stored.size() == terms || stored.size() == terms + width) return stored;
  throw InputError("the model file is damaged: its calibration does not match its columns");
}

}  // namespace

Prediction Model::own_scores(const runtime::Matrix& x) const {
  Prediction scores = method.predict(x.view());
  if (hidden_shift != 0) Calibration{.of_hidden = {hidden_shift, 1, 0}}.apply(x, scores);
  return scores;
}

void Model::finish(const runtime::Matrix& x, Prediction& scores) const {
  if (calibration) calibration->apply(x, scores);
  // Beside a separate sample of positives, the unlabeled rows are the population.
  if (spec.data.design == tables::Design::case_control) scores.p_positive = scores.p_hidden;
}

Prediction Model::predict(const runtime::Matrix& x, std::set<std::string>& warnings) const {
  const runtime::Call call(warnings);
  Prediction scores = own_scores(x);
  finish(x, scores);
  return scores;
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
  kept.analysis = {};
  kept.memory.reset();
  nlohmann::json content = {{"pipeline", runtime::to_yaml(kept.to_config())},
                            {"encoder", encoder.to_json()},
                            {"prevalence", prevalence}};
  if (calibration) {
    content["calibration"] = {{"hidden", calibration->of_hidden},
                              {"label", calibration->of_label},
                              {"largest_value", calibration->largest_value}};
  }
  if (hidden_shift != 0) content["hidden_shift"] = hidden_shift;
  if (profile) content["profile"] = profile->to_json();
  return runtime::pack_model(content, method.save());
}

Model Model::from_bytes(runtime::Engine& engine, std::string_view bytes,
                        const std::string& source) {
  try {
    nlohmann::json content;
    const runtime::State state = runtime::unpack_model(bytes, content);
    const auto config = runtime::parse_yaml_value(content.at("pipeline").get<std::string>(), "");
    const auto spec = PipelineSpec::resolve(engine.registry(), config);
    Model model{spec, tables::Encoder::from_json(content.at("encoder")),
                Method(engine, spec.method, spec.seed), content.at("prevalence")};
    model.method.load(state);
    if (content.contains("calibration")) {
      const nlohmann::json& stored = content.at("calibration");
      model.calibration = {stored_coefficients(stored.at("hidden"), model.encoder.width()),
                           stored_coefficients(stored.at("label"), model.encoder.width())};
      double& largest = model.calibration->largest_value;
      largest = std::abs(stored.value("largest_value", largest));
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
