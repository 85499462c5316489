// What lies behind the client API's classes.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "propense/client.hpp"
#include "runtime/config.hpp"
#include "runtime/engine.hpp"

namespace propense::detail {

struct PipelineState {
  runtime::Config config = runtime::Config::map();
  std::filesystem::path file{};  // that it was read from, if any
  // `config` is the document as it was read, with the changes made in this order.
  runtime::Config document = runtime::Config::map();
  std::vector<std::pair<std::string, runtime::Config>> changes{};
};

struct Access {
  static runtime::Engine& engine(const Session& session) { return *session.engine_; }

  template <class Handle>
  static const auto& state(const Handle& handle) {
    return *handle.state_;
  }

  template <class Handle, class State>
  static Handle wrap(std::shared_ptr<State> state) {
    Handle handle;
    handle.state_ = std::move(state);
    return handle;
  }
};

// Throws InputError, with the nearest name, if there is none.
const runtime::Component& component_named(const Session& session, std::string_view name);

// Indented, with a final line break.
std::string to_text(const nlohmann::ordered_json& document);

}  // namespace propense::detail
