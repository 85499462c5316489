#include "api/access.hpp"
#include "fitting/method.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"

namespace propense {
namespace {

using detail::PipelineState;
using runtime::Config;

std::shared_ptr<const PipelineState> state_of(const Config& config, std::filesystem::path file,
                                              const std::string& source) {
  if (config.is_null()) throw InputError(source + ": is empty; expected a pipeline in YAML");
  if (!config.is_map()) {
    config.fail("", "expected lines of the form 'key: value', not " + config.described());
  }
  return std::make_shared<PipelineState>(PipelineState{config, std::move(file), config});
}

// A saved pipeline spells its method out, and those stages would overrule a new preset. Its name
// no longer fits once a stage is replaced.
void remove_outdated(Config& document, const std::string& changed_key) {
  if (changed_key == "method") document.erase("name");
  for (const std::string stage : {"propensity", "learner"}) {
    if (changed_key == stage || changed_key == stage + ".use") document.erase("name");
    if (changed_key == "method" && fitting::names_component(document.find(stage)))
      document.erase(stage);
  }
}

// Copies of a Pipeline share their state, so a change makes a new one.
std::shared_ptr<const PipelineState> changed(PipelineState state, std::string_view key,
                                             Config value) {
  remove_outdated(state.document, runtime::lower_case(key));
  state.changes.emplace_back(key, std::move(value));
  state.config = state.document;
  for (const auto& [path, given] : state.changes) state.config.set_path(path, given);
  return std::make_shared<PipelineState>(std::move(state));
}

}  // namespace

Pipeline::Pipeline() : state_(std::make_shared<PipelineState>()) {}

Pipeline Pipeline::from_file(const std::filesystem::path& file) {
  Pipeline pipeline;
  pipeline.state_ = state_of(runtime::read_yaml(file), file, runtime::printable(file.string()));
  return pipeline;
}

Pipeline Pipeline::from_yaml(std::string_view yaml) {
  Pipeline pipeline;
  pipeline.state_ = state_of(runtime::parse_yaml(yaml, "pipeline"), {}, "pipeline");
  return pipeline;
}

Pipeline& Pipeline::set(std::string_view key, std::string_view yaml, std::string_view origin) {
  state_ = changed(*state_, key, runtime::parse_yaml_value(yaml, std::string(origin)));
  return *this;
}

Pipeline& Pipeline::set_text(std::string_view key, std::string_view text, std::string_view origin) {
  state_ = changed(*state_, key, Config::scalar(std::string(text), std::string(origin)));
  return *this;
}

Pipeline& Pipeline::set_list(std::string_view key, std::span<const std::string> texts,
                             std::string_view origin) {
  Config list = Config::list();
  list.origin = origin;
  for (const auto& text : texts) list.items.push_back(Config::scalar(text, list.origin));
  state_ = changed(*state_, key, std::move(list));
  return *this;
}

bool Pipeline::has(std::string_view key) const { return state_->config.find(key) != nullptr; }

std::string Pipeline::yaml() const { return runtime::to_yaml(state_->config); }

}  // namespace propense
