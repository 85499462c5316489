#include "runtime/engine.hpp"

#include <algorithm>

namespace propense::runtime {

void Engine::on_progress(ProgressHandler handler) {
  const std::lock_guard lock(progress_mutex_);
  progress_handler_ = std::move(handler);
}

void Engine::Task::report(std::int64_t done, std::int64_t total) const {
  engine_.pool().throw_if_cancelled();
  if (total <= 0) return;
  const std::lock_guard lock(engine_.progress_mutex_);
  if (engine_.shown_task_ == nullptr) engine_.shown_task_ = this;
  if (engine_.shown_task_ != this || !engine_.progress_handler_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - engine_.last_shown_ < std::chrono::milliseconds(100)) return;
  engine_.last_shown_ = now;
  const double fraction = static_cast<double>(done) / static_cast<double>(total);
  engine_.progress_handler_(name_, std::clamp(fraction, 0.0, 1.0));
}

void Engine::Task::finish() const {
  const std::lock_guard lock(engine_.progress_mutex_);
  if (engine_.shown_task_ == this) engine_.shown_task_ = nullptr;
}

}  // namespace propense::runtime
