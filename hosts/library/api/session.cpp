#include <fmt/format.h>

#include "api/handles.hpp"
#include "conformance/suite.hpp"
#include "runtime/library.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"

using namespace propense;

struct propense_cancellation : api::Handle {
  mutable std::atomic<bool> is_set = false;
};

namespace {

using api::given;
using api::Json;

const runtime::Component& component_named(const runtime::Registry& registry,
                                          const std::string& name) {
  if (const auto* component = registry.find(runtime::lower_case(name))) return *component;
  throw InputError("no installed plugin provides " + runtime::in_quotes(name) +
                   runtime::suggestion(name, registry.names()) + registry.failed_offers());
}

Json described(const runtime::Component& component) {
  Json parameters = Json::array();
  for (const auto& parameter : component.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"default", parameter.default_value},
                          {"expects", parameter.expected()},
                          {"help", parameter.help}});
  }
  return {{"name", component.name},
          {"kind", component.kind},
          {"summary", component.summary},
          {"assumption", component.assumption},
          {"citation", component.citation},
          {"capabilities", component.capabilities},
          {"parameters", parameters},
          {"library", component.library.string()},
          {"package", component.package.empty() ? Json() : Json(component.package)}};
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

std::vector<runtime::Offer> offers_in(const propense_offer* const* list) {
  const auto text = [](const char* own) { return own != nullptr ? own : ""; };
  std::vector<runtime::Offer> offers;
  for (; list != nullptr && *list != nullptr; ++list) {
    const propense_offer own = runtime::widened(**list);
    offers.push_back(
        {own.plugin, text(own.path), text(own.package), text(own.revision), text(own.problem)});
  }
  return offers;
}

// Gives a session that shares all with another a registry of its own.
void extend(propense_session& made, runtime::Registry registry) {
  auto engine = std::make_shared<runtime::Engine>(std::move(registry), made.engine());
  made.shared = std::make_shared<api::Shared>(api::Shared{engine, made.shared->spelling});
}

}  // namespace

int32_t propense_cores() { return runtime::available_cores(); }

propense_status propense_session_new(int32_t threads, const char* const* plugin_folders,
                                     propense_session** session) {
  return api::make(session, [&](propense_session& made) {
    constexpr int most_threads = 4096;
    if (threads < 0 || threads > most_threads) {
      throw InputError(fmt::format("expected 1 to {} threads, or 0 for every core, not {}",
                                   most_threads, threads));
    }
    const auto folders = api::listed(plugin_folders);
    made.shared = std::make_shared<api::Shared>();
    made.shared->engine = std::make_shared<runtime::Engine>(
        threads, std::vector<std::filesystem::path>(folders.begin(), folders.end()));
  });
}

propense_status propense_session_with_plugin(const propense_session* base,
                                             const propense_plugin* plugin, const char* code_file,
                                             propense_session** session) {
  return api::make(base, session, [&](propense_session& made) {
    const runtime::Offer offer{&given(plugin), api::text_of(code_file)};
    extend(made, base->engine().registry().with(offer.components()));
  });
}

propense_status propense_session_with_offers(const propense_session* base,
                                             const propense_offer* const* first,
                                             propense_supplier supplier, void* closure,
                                             propense_session** session) {
  return api::make(base, session, [&](propense_session& made) {
    runtime::Registry registry = base->engine().registry();
    if (supplier != nullptr)
      registry =
          registry.with([=](const char* wanted) { return offers_in(supplier(closure, wanted)); });
    for (const auto& offer : offers_in(first)) registry = registry.with(offer.components());
    extend(made, std::move(registry));
  });
}

propense_status propense_session_on_progress(propense_session* session, propense_progress handler,
                                             void* closure) {
  return api::guard(session, [&] {
    if (handler == nullptr) return session->engine().on_progress({});
    session->engine().on_progress([=](std::string_view task, double fraction) {
      handler(closure, std::string(task).c_str(), fraction);
    });
  });
}

propense_status propense_session_spell(propense_session* session, propense_spelling spelling,
                                       void* closure) {
  return api::guard([&] {
    given(session).shared->spelling = [closure, spell = &given(spelling)](std::string_view key,
                                                                          std::string_view value) {
      std::string spelled(256 + 2 * (key.size() + value.size()), '\0');
      spell(closure, std::string(key).c_str(), std::string(value).c_str(), spelled.data(),
            spelled.size());
      return spelled.substr(0, spelled.find('\0'));
    };
  });
}

void propense_session_cancel(const propense_session* session, int32_t is_set) {
  if (session != nullptr) session->pool().set_cancelled(is_set != 0);
}

propense_status propense_cancellation_new(propense_cancellation** cancellation) {
  return api::make(cancellation, [](propense_cancellation& /*made*/) {});
}

void propense_watch(const propense_cancellation* cancellation, void (*calls)(void*),
                    void* closure) {
  static const std::atomic<bool> never = false;
  const runtime::Call call(cancellation != nullptr ? cancellation->is_set : never);
  if (calls != nullptr) calls(closure);
}

void propense_cancel(const propense_cancellation* cancellation) {
  if (cancellation != nullptr) cancellation->is_set = true;
}

propense_status propense_catalogue(const propense_session* session, const char* name,
                                   propense_result** result) {
  return api::make(session, result, [&](propense_result& made) {
    const runtime::Registry& registry = session->engine().registry();
    if (name != nullptr) return made.set_json(described(component_named(registry, name)));
    Json catalogue = {{"components", Json::array()}, {"methods", Json::array()}};
    for (const auto& entry : registry.components())
      catalogue["components"].push_back(described(entry.second));
    for (const auto& entry : registry.presets())
      catalogue["methods"].push_back(described(registry, entry.first));
    made.set_json(catalogue);
  });
}

propense_status propense_problems(const propense_session* session, propense_result** result) {
  return api::make(session, result, [&](propense_result& made) {
    for (const auto& problem : session->engine().registry().problems()) made.text += problem + "\n";
  });
}

propense_status propense_check(const propense_session* session, const char* library,
                               const char* component, propense_announce on_start, void* closure,
                               propense_result** result) {
  return api::make(session, result, [&](propense_result& made) {
    const auto announce = [&](std::string_view name, std::string_view check) {
      if (on_start != nullptr)
        on_start(closure, std::string(name).c_str(), std::string(check).c_str());
    };
    if (library != nullptr) announce(std::filesystem::path(library).filename().string(), "loading");
    const auto components =
        library != nullptr
            ? runtime::load_library(library)
            : std::vector{component_named(session->engine().registry(), api::text_of(component))};
    made.set_json(conformance::examine(session->engine(), components, announce));
  });
}
