#include "pipeline/model.hpp"

#include <nlohmann/json.hpp>

#include "propense/errors.hpp"
#include "runtime/files.hpp"
#include "runtime/model_file.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"

namespace propense::pipeline {

runtime::Prediction Model::predict(const runtime::Matrix& x) const {
  return method.predict(x.view());
}

std::string Model::to_bytes() const {
  // Scoring needs neither the training file nor the plugin that hid its labels.
  PipelineSpec kept = spec;
  kept.data.file.clear();
  kept.data.dialect = {};
  kept.labels = nullptr;
  const nlohmann::json content = {{"pipeline", runtime::to_yaml(kept.to_config())},
                                  {"encoder", encoder.to_json()},
                                  {"prevalence", prevalence}};
  return runtime::pack_model(content, method.save());
}

Model Model::from_bytes(runtime::Engine& engine, std::string_view bytes,
                        const std::string& source) {
  try {
    nlohmann::json content;
    const runtime::State state = runtime::unpack_model(bytes, content);
    const auto config = runtime::parse_yaml_value(content.at("pipeline").get<std::string>(), "");
    const auto spec = PipelineSpec::resolve(engine.registry(), config);
    Model model{spec, table::Encoder::from_json(content.at("encoder")),
                runtime::Method(engine, spec.method, spec.seed), content.at("prevalence")};
    model.method.load(state);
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

}  // namespace propense::pipeline
