#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/access.hpp"
#include "fitting/method.hpp"
#include "runtime/call.hpp"
#include "runtime/library.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"

namespace propense {
namespace {

using Json = nlohmann::ordered_json;

constexpr int most_threads = 4096;

Json described(const runtime::Component& component) {
  Json parameters = Json::array();
  for (const auto& parameter : component.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"default", parameter.default_value},
                          {"expects", parameter.expected()},
                          {"help", parameter.help}});
  }
  return {{"name", component.name},         {"kind", component.kind},
          {"summary", component.summary},   {"assumption", component.assumption},
          {"citation", component.citation}, {"capabilities", component.capabilities},
          {"parameters", parameters},       {"library", component.library.string()}};
}

Json described(const runtime::Registry& registry, const std::string& preset) {
  runtime::Config pipeline = runtime::Config::map();
  pipeline.set("method", runtime::Config::scalar(preset));
  try {
    const auto method = fitting::resolve_method(registry, pipeline);
    return {{"name", preset}, {"available", true}, {"pipeline", to_yaml(method.to_config())}};
  } catch (const InputError& error) {
    return {{"name", preset}, {"available", false}, {"reason", error.what()}};
  }
}

}  // namespace

std::string detail::to_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string_view version() { return PROPENSE_VERSION; }

Session::Session(int threads, std::span<const std::filesystem::path> plugin_folders) {
  if (threads < 0 || threads > most_threads) {
    throw InputError(fmt::format("expected 1 to {} threads, or 0 for every core, not {}",
                                 most_threads, threads));
  }
  engine_ = std::make_shared<runtime::Engine>(
      threads, std::vector(plugin_folders.begin(), plugin_folders.end()));
}

Session Session::with_plugin(const propense_plugin& plugin,
                             const std::filesystem::path& code_file) const {
  Session extended = *this;
  extended.engine_ = std::make_shared<runtime::Engine>(
      engine_->registry().with(runtime::adopt_plugin(plugin, code_file)), *engine_);
  return extended;
}

void Session::on_progress(std::function<void(std::string_view, double)> handler) {
  engine_->on_progress(std::move(handler));
}

void Session::cancel() noexcept { engine_->pool().set_cancelled(true); }
void Session::resume() noexcept { engine_->pool().set_cancelled(false); }

Cancellation::Cancellation() : state_(std::make_shared<std::atomic<bool>>()) {}
void Cancellation::cancel() const noexcept { *state_ = true; }

void Cancellation::watch(const std::function<void()>& calls) const {
  const runtime::Call call(*state_);
  calls();
}

void with_spelling(const runtime::Call::Spelling& spelling, const std::function<void()>& calls) {
  const runtime::Call call(spelling);
  calls();
}

std::string Session::problems() const {
  std::string lines;
  for (const auto& problem : engine_->registry().problems()) lines += problem + "\n";
  return lines;
}

const runtime::Component& detail::component_named(const Session& session, std::string_view name) {
  const runtime::Registry& registry = Access::engine(session).registry();
  if (const auto* component = registry.find(runtime::lower_case(name))) return *component;
  throw InputError("no installed plugin provides " + runtime::in_quotes(name) +
                   runtime::suggestion(name, registry.names()));
}

std::string Session::describe(std::string_view name) const {
  return detail::to_text(described(detail::component_named(*this, name)));
}

std::string Session::catalogue() const {
  const runtime::Registry& registry = engine_->registry();
  Json catalogue = {{"components", Json::array()}, {"methods", Json::array()}};
  for (const auto& entry : registry.components()) {
    catalogue["components"].push_back(described(entry.second));
  }
  for (const auto& entry : registry.presets()) {
    catalogue["methods"].push_back(described(registry, entry.first));
  }
  return detail::to_text(catalogue);
}

}  // namespace propense
