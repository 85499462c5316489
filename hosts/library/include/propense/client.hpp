// Propense inside a program. Link propense::propense.
//
// Failures are exceptions: InputError for what the user can mend, Cancelled, and otherwise any
// std::exception. Every class holds only a pointer, so that it can grow without breaking programs
// that are already built. Whatever has many fields comes as JSON text, which only gains keys.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "propense/abi.h"
#include "propense/errors.hpp"

namespace propense {

namespace detail {
struct Access;
struct PipelineState;
}  // namespace detail

namespace runtime {
class Engine;
}

// Such as "1.2.3".
PROPENSE_EXPORT std::string_view version();

// Plugins and threads. Copies share them, and so does each model made here.
class PROPENSE_EXPORT Session {
 public:
  // 0 threads means every core. `plugin_folders` are searched before PROPENSE_PLUGIN_PATH and the
  // built-in plugins.
  explicit Session(int threads = 0, std::span<const std::filesystem::path> plugin_folders = {});

  // A session that also has the components of a plugin which is part of the program. They come
  // before any others of their names, and must outlive the session and its models. It shares this
  // one's threads, and so its cancel(). An experiment reuses their cells while `code_file` stays
  // the same.
  [[nodiscard]] Session with_plugin(
      const propense_plugin& plugin,
      const std::filesystem::path& code_file = "/proc/self/exe") const;

  // Called from any thread, one call at a time, at most ten times a second.
  void on_progress(std::function<void(std::string_view task, double fraction)> handler);

  // Makes all of this session's work throw Cancelled, until resume(). Safe in a signal handler.
  void cancel() noexcept;
  void resume() noexcept;

  // A line for each library that was passed over, with the reason.
  std::string problems() const;

  // JSON: the `components`, with all that they declare, and the preset `methods`.
  std::string catalogue() const;
  // JSON: one of those components.
  std::string describe(std::string_view name) const;

 private:
  friend struct detail::Access;
  std::shared_ptr<runtime::Engine> engine_;
};

// Cancels chosen calls, and leaves the session's other work alone. Copies share the signal.
class PROPENSE_EXPORT Cancellation {
 public:
  Cancellation();

  // Runs `calls` on this thread. Once cancel() is called, Propense's work in them throws Cancelled.
  void watch(const std::function<void()>& calls) const;
  // Safe on any thread, and in a signal handler.
  void cancel() const noexcept;

 private:
  std::shared_ptr<std::atomic<bool>> state_;
};

// Runs `calls` on this thread. Their messages name each key of a pipeline, with a value unless that
// is empty, as `spelling` gives it.
PROPENSE_EXPORT void with_spelling(
    const std::function<std::string(std::string_view key, std::string_view value)>& spelling,
    const std::function<void()>& calls);

// The settings of a YAML file. They are checked when they are used.
class PROPENSE_EXPORT Pipeline {
 public:
  // The default method.
  Pipeline();
  static Pipeline from_file(const std::filesystem::path& file);
  static Pipeline from_yaml(std::string_view yaml);

  // `key` is such as "method" or "propensity.posterior.variance". The value is YAML, plain text, or
  // a list of plain texts. `origin` says in messages where it came from. A "method" replaces
  // the stages that the file or text chose.
  Pipeline& set(std::string_view key, std::string_view yaml, std::string_view origin = {});
  Pipeline& set_text(std::string_view key, std::string_view text, std::string_view origin = {});
  Pipeline& set_list(std::string_view key, std::span<const std::string> texts,
                     std::string_view origin = {});

  bool has(std::string_view key) const;  // at the top level
  std::string yaml() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::PipelineState> state_;
};

}  // namespace propense
