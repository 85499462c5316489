#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace propense::runtime {

// What belongs to one call, and not to the engine that many calls share. While it lives it is the
// current call of its thread, and the pool carries it to the threads that help. Calls may nest.
class Call {
 public:
  // Setting the flag ends this call's work, and no other.
  explicit Call(const std::atomic<bool>& cancelled) : cancelled_(&cancelled) {}
  // Components' warnings go here, and not to the components.
  explicit Call(std::set<std::string>& warnings) : warnings_(&warnings) {}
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

  static inline thread_local Call* current = nullptr;

 private:
  Call* outer_ = std::exchange(current, this);
  const std::atomic<bool>* cancelled_ = nullptr;
  std::set<std::string>* warnings_ = nullptr;
  std::mutex mutex_;
};

}  // namespace propense::runtime
