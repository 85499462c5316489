#include "support/components.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "runtime/model_file.hpp"
#include "runtime/yaml.hpp"

namespace propense::testing {

runtime::Engine& engine(int threads) {
  static std::map<int, runtime::Engine> engines;
  return engines.try_emplace(threads, threads).first->second;
}

std::unique_ptr<runtime::Instance> component(std::string_view yaml, std::uint64_t seed,
                                             int threads) {
  const auto config = runtime::parse_yaml_value(yaml, "test");
  const auto& registry = engine(threads).registry();
  const auto* known = registry.find(config.is_map() ? config.find("use")->text : config.text);
  const std::string kind = known != nullptr ? known->kind : PROPENSE_KIND_POSTERIOR;
  return std::make_unique<runtime::Instance>(engine(threads), resolve(registry, config, kind, kind),
                                             seed);
}

std::unique_ptr<runtime::Instance> fitted(std::string_view yaml, const runtime::Matrix& x,
                                          const Column& target, const Column& weight) {
  auto instance = component(yaml);
  const auto view = x.view();
  auto input = runtime::fit_input(view, target);
  if (!weight.empty()) input.weight = weight.data();
  instance->fit(input);
  return instance;
}

Column scores(const runtime::Instance& posterior, const runtime::Matrix& x) {
  return posterior.predict(PROPENSE_OUTPUT_TARGET, x.view());
}

fitting::Method method(std::string_view yaml, std::uint64_t seed, int threads) {
  const auto config = runtime::parse_yaml(yaml, "test.yaml");
  return {engine(threads), fitting::resolve_method(engine(threads).registry(), config), seed};
}

fitting::Method reloaded(const fitting::Method& original) {
  const std::string bytes =
      runtime::pack_model(to_yaml(original.spec().to_config()), original.save());
  nlohmann::json content;
  const auto state = runtime::unpack_model(bytes, content);
  auto copy = method(content.get<std::string>());
  copy.load(state);
  return copy;
}

double result(const runtime::Instance& instance, const std::string& name) {
  return std::get<double>(instance.results().at(name));
}

}  // namespace propense::testing
