#include "runtime/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>

#include "propense/errors.hpp"
#include "runtime/blas.hpp"
#include "runtime/call.hpp"
#include "runtime/control_groups.hpp"

namespace propense::runtime {
namespace {

// Optimisers start a loop every few hundred microseconds, and waking a thread takes fifty.
constexpr std::chrono::microseconds spin_time{200};

thread_local const void* running_loop = nullptr;

}  // namespace

struct ThreadPool::Loop {
  const std::function<void(std::int64_t)>& task;
  std::int64_t count;
  const Loop* parent;
  Call* call = Call::current;
  std::atomic<std::int64_t> next = 0;
  // Guarded by the pool's mutex.
  int helpers = 0;
  std::int64_t failed_index = std::numeric_limits<std::int64_t>::max();
  std::exception_ptr failure = nullptr;

  bool nested_in(const Loop* outer) const {
    return parent != nullptr && (parent == outer || parent->nested_in(outer));
  }
};

int available_cores() {
  cpu_set_t allowed;
  const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const double cores =
      is_known ? CPU_COUNT(&allowed) : static_cast<int>(std::thread::hardware_concurrency());
  return static_cast<int>(std::max(1.0, std::min(cores, std::ceil(control_group_quota().cores))));
}

ThreadPool::ThreadPool(int threads) {
  const int total = threads_that_blas_allows(threads > 0 ? threads : available_cores());
  try {
    for (int i = 1; i < total; ++i) workers_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    // The system allows no more threads. Fewer give the same results.
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    announce_change();
  }
  for (auto& worker : workers_) worker.join();
}

void ThreadPool::throw_if_cancelled() const {
  if (cancelled_ || Call::is_cancelled()) throw Cancelled();
}

void ThreadPool::parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  if (count <= 1 || workers_.empty()) {
    for (std::int64_t index = 0; index < count; ++index) {
      throw_if_cancelled();
      task(index);
    }
    return;
  }
  Loop loop{task, count, static_cast<const Loop*>(running_loop)};
  std::unique_lock lock(mutex_);
  loops_.push_back(&loop);
  announce_change();
  lock.unlock();
  drain(loop);
  lock.lock();
  std::erase(loops_, &loop);
  // While waiting, take only work that this loop is waiting for: anything else could take longer.
  while (loop.helpers > 0) {
    if (!help(lock, &loop)) await_change(lock);
  }
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void ThreadPool::work() {
  keep_blas_serial_on_this_thread();
  std::unique_lock lock(mutex_);
  while (!closing_) {
    if (!help(lock, nullptr)) await_change(lock);
  }
}

void ThreadPool::drain(Loop& loop) {
  const void* outer = std::exchange(running_loop, &loop);
  Call* const own_call = std::exchange(Call::current, loop.call);
  for (std::int64_t index = loop.next++; index < loop.count; index = loop.next++) {
    try {
      throw_if_cancelled();
      loop.task(index);
    } catch (...) {
      loop.next = loop.count;
      const std::lock_guard lock(mutex_);
      if (index < loop.failed_index) {
        loop.failed_index = index;
        loop.failure = std::current_exception();
      }
    }
  }
  running_loop = outer;
  Call::current = own_call;
}

bool ThreadPool::help(std::unique_lock<std::mutex>& lock, const Loop* within) {
  const auto found = std::ranges::find_if(loops_, [&](const Loop* loop) {
    return loop->next < loop->count && (within == nullptr || loop->nested_in(within));
  });
  if (found == loops_.end()) return false;
  Loop& loop = **found;
  ++loop.helpers;
  lock.unlock();
  drain(loop);
  lock.lock();
  --loop.helpers;
  announce_change();
  return true;
}

void ThreadPool::await_change(std::unique_lock<std::mutex>& lock) {
  const std::uint64_t seen = changes_;
  lock.unlock();
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  while (changes_ == seen && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  lock.lock();
  changed_.wait(lock, [&] { return changes_ != seen; });
}

void ThreadPool::announce_change() {
  ++changes_;
  changed_.notify_all();
}

}  // namespace propense::runtime
