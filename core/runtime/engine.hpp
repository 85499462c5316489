#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "runtime/registry.hpp"
#include "runtime/thread_pool.hpp"

namespace propense::runtime {

// What all the work of one host shares: plugins, threads, and the way to the user's screen.
// It must outlive the specs and instances made from it.
class Engine {
 public:
  using ProgressHandler = std::function<void(std::string_view task, double fraction)>;

  explicit Engine(int threads = 0, const std::vector<std::filesystem::path>& plugin_folders = {})
      : registry_(plugin_folders), pool_(std::make_shared<ThreadPool>(threads)) {}
  Engine(Registry registry, int threads)
      : registry_(std::move(registry)), pool_(std::make_shared<ThreadPool>(threads)) {}
  // Other components, on the threads of `lender`.
  Engine(Registry registry, const Engine& lender)
      : registry_(std::move(registry)), pool_(lender.pool_) {}

  const Registry& registry() const { return registry_; }
  ThreadPool& pool() { return *pool_; }

  // Called from any thread, one call at a time, at most ten times a second.
  void on_progress(ProgressHandler handler);

  // One piece of work that reports progress. The first to report has the user's attention until
  // it ends, so the inner loops of a long job stay quiet.
  class Task {
   public:
    Task(Engine& engine, std::string name) : engine_(engine), name_(std::move(name)) {}
    ~Task() { finish(); }
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;

    // Throws Cancelled once the user wants out.
    void report(std::int64_t done, std::int64_t total) const;
    void finish() const;

   private:
    Engine& engine_;
    std::string name_;
  };

 private:
  Registry registry_;
  std::shared_ptr<ThreadPool> pool_;
  std::mutex progress_mutex_;
  ProgressHandler progress_handler_;
  const Task* shown_task_ = nullptr;
  std::chrono::steady_clock::time_point last_shown_;
};

}  // namespace propense::runtime
