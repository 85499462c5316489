// What lies behind the handles of api.h, and the one way in which a call enters the library.
#pragma once

#include <deque>
#include <mutex>
#include <nlohmann/json.hpp>

#include "fitting/model.hpp"
#include "notices/notice.hpp"
#include "propense/api.h"
#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/engine.hpp"

namespace propense::tables {
class FewRowsEncoder;
}

namespace propense::api {

using Json = nlohmann::ordered_json;

// The only base of each, so that one function frees them all.
struct Handle {
  virtual ~Handle() = default;
};

// What a session shares with all that is made from it.
struct Shared {
  std::shared_ptr<runtime::Engine> engine;
  runtime::Call::Spelling spelling;
};

// A handle that works in a session. As a base, this outlives whatever the session made for it.
struct InSession : Handle {
  runtime::Engine& engine() const { return *shared->engine; }
  runtime::ThreadPool& pool() const { return engine().pool(); }

  std::shared_ptr<Shared> shared;
};

}  // namespace propense::api

struct propense_session : propense::api::InSession {};

struct propense_settings : propense::api::Handle {
  using Config = propense::runtime::Config;

  Config config = Config::map();
  std::filesystem::path file;  // that it was read from, if any
  // `config` is the document as it was read, with the changes made in this order.
  Config document = Config::map();
  std::vector<std::pair<std::string, Config>> changes;
};

struct propense_table : propense::api::Handle {
  propense::tables::Frame frame;
  propense::tables::Frames parts;  // in its place
};

struct propense_model : propense::api::InSession {
  propense_model(const InSession& maker, propense::fitting::Model fitted)
      : InSession(maker), model(std::move(fitted)) {}

  propense::fitting::Model model;
  std::filesystem::path file;  // that it was loaded from, if any
  // For the columns of the latest small table that was scored.
  mutable std::shared_ptr<const propense::tables::FewRowsEncoder> few_rows;
  mutable std::mutex choosing;
};

struct propense_result : propense::api::Handle {
  struct Column {
    std::string name;
    std::vector<double> numbers;
    std::vector<std::int64_t> integers;
    std::vector<std::int32_t> codes;
    std::vector<std::string> texts;
    std::vector<const char*> pointers;
    propense_column view{};
  };

  void set_json(const propense::api::Json& document);
  void add_numbers(std::string name, std::vector<double> values);
  void add_integers(std::string name, std::vector<std::int64_t> values);
  void add_texts(std::string name, std::vector<std::string> cells);  // an empty one is missing

  std::string text;
  std::deque<Column> columns;
};

namespace propense::api {

std::string& last_error();

// An argument that must not be null.
template <class Type>
Type& given(Type* pointer) {
  if (pointer == nullptr) throw InputError("an argument is null, and it is required");
  return *pointer;
}

inline std::string text_of(const char* text) { return &given(text); }
// Of a list that ends in null, or is null.
std::vector<std::string> listed(const char* const* texts);
// Null stands for no settings.
const propense_settings& stated(const propense_settings* settings);

// Runs `body`, and turns what it throws into a status.
template <class Body>
propense_status guard(const Body& body) noexcept {
  const auto status = detail::guard([](const char* message) { last_error() = message; }, body);
  if (status == PROPENSE_CANCELLED) last_error() = "interrupted";
  return status;
}

// The same for work in the session of `owner`, whose messages then have that session's spelling.
template <class Body>
propense_status guard(const InSession* owner, const Body& body) noexcept {
  return guard([&] {
    std::optional<runtime::Call> call;
    if (const auto& spelling = given(owner).shared->spelling) call.emplace(spelling);
    body();
  });
}

// Hands the caller a new handle, once `fill` has succeeded on it.
template <class Made, class Fill>
void hand_over(Made** out, const Fill& fill) {
  Made*& place = given(out);
  auto made = std::make_unique<Made>();
  fill(*made);
  place = made.release();
}

template <class Made, class Fill>
propense_status make(Made** out, const Fill& fill) noexcept {
  return guard([&] { hand_over(out, fill); });
}

// A handle that works in a session joins that of `owner`.
template <class Made, class Fill>
propense_status make(const InSession* owner, Made** out, const Fill& fill) noexcept {
  return guard(owner, [&] {
    hand_over(out, [&](Made& made) {
      if constexpr (std::is_base_of_v<InSession, Made>) made.shared = owner->shared;
      fill(made);
    });
  });
}

}  // namespace propense::api
