#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace propense::runtime {

// What belongs to one call, and not to the engine that many calls share. While it lives it is the
// current call of its thread, and the pool carries it to the threads that help. Calls may nest.
class Call {
 public:
  // How a host's users write a key of the pipeline, with a value unless that is empty.
  using Spelling = std::function<std::string(std::string_view key, std::string_view value)>;

  // Setting the flag ends this call's work, and no other.
  explicit Call(const std::atomic<bool>& cancelled) : cancelled_(&cancelled) {}
  // Components' warnings go here, and not to the components.
  explicit Call(std::set<std::string>& warnings) : warnings_(&warnings) {}
  explicit Call(const Spelling& spelling) : spelling_(&spelling) {}
  ~Call() { current = outer_; }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  static bool is_cancelled() {
    for (const Call* call = current; call != nullptr; call = call->outer_) {
      if (call->cancelled_ != nullptr && *call->cancelled_) return true;
    }
    return false;
  }

  // False if the current call does not collect warnings.
  static bool take_warning(const std::string& warning) {
    if (current == nullptr || current->warnings_ == nullptr) return false;
    const std::lock_guard lock(current->mutex_);
    current->warnings_->insert(warning);
    return true;
  }

  // Null if no host has given one.
  static const Spelling* spelling() {
    const Call* call = current;
    while (call != nullptr && call->spelling_ == nullptr) call = call->outer_;
    return call != nullptr ? call->spelling_ : nullptr;
  }

  static inline thread_local Call* current = nullptr;

 private:
  Call* outer_ = std::exchange(current, this);
  const std::atomic<bool>* cancelled_ = nullptr;
  std::set<std::string>* warnings_ = nullptr;
  const Spelling* spelling_ = nullptr;
  std::mutex mutex_;
};

// For messages: a key such as "data.known" as the current call's host spells it, or else as in
// YAML.
inline std::string setting(std::string_view key, std::string_view value = {}) {
  if (const auto* spelling = Call::spelling()) return (*spelling)(key, value);
  return std::string(key) + (value.empty() ? "" : ": ") + std::string(value);
}

}  // namespace propense::runtime
