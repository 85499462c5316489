#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace propense::runtime {

// The cores that this process may run on.
int available_cores();

// The only threads in the program. Work is cut into tasks by the caller, never by the thread
// count, so results do not depend on it.
class ThreadPool {
 public:
  // `threads` counts the caller; 0 means every core.
  explicit ThreadPool(int threads = 0);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(workers_.size()) + 1; }

  // Runs task(0..count-1) and waits. Loops may nest: idle threads join the outermost one that has
  // work left. Rethrows the exception of the lowest failing index, or throws Cancelled.
  void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task);

  // Safe in a signal handler.
  void set_cancelled(bool cancelled) noexcept { cancelled_ = cancelled; }
  void throw_if_cancelled() const;

 private:
  struct Loop;

  void work();
  void drain(Loop& loop);
  bool help(std::unique_lock<std::mutex>& lock, const Loop* within);
  void await_change(std::unique_lock<std::mutex>& lock);
  void announce_change();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::uint64_t> changes_ = 0;
  std::vector<Loop*> loops_;
  bool closing_ = false;
  std::atomic<bool> cancelled_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace propense::runtime
