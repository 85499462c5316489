#pragma once

#include <armadillo>
#include <cstdint>
#include <exception>
#include <mutex>
#include <string>

#include "propense/abi.h"
#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "propense/sdk/fit_input.hpp"

namespace propense {

// What the host lends to one component instance. Usable from any thread.
class Context {
 public:
  Context() = default;
  Context(const propense_host* host, propense_node* node) : host_(host), node_(node) {}

  // The same arguments give the same stream, whatever else runs and on however many threads.
  Random random(const char* stream = "", std::uint64_t index = 0) const {
    return Random(host_->seed(node_, stream, index));
  }

  // A fold for each row, as the host deals them for cross-fitting. See propense_host::folds.
  arma::uvec folds(const FitInput& data, std::int64_t count) const {
    if (!PROPENSE_HAS(host_, propense_host, folds)) throw InputError("needs a newer Propense");
    std::vector<std::int64_t> fold_of(data.x.rows());
    detail::with_abi(
        data, [&](auto* input) { check(host_->folds(node_, input, count, fold_of.data())); });
    return detail::indices(fold_of.data(), std::ssize(fold_of));
  }

  // Runs task(0..count-1) on all cores and waits. For results that do not depend on the thread
  // count, let each task write its own slot, and combine the slots in order afterwards.
  template <class Task>
  void parallel_for(arma::uword count, const Task& task) const {
    struct Loop {
      const Task& task;
      std::int64_t failed_index;
      std::exception_ptr failure{};
      std::mutex mutex{};
    } loop{task, static_cast<std::int64_t>(count)};
    const propense_task run = [](void* closure, std::int64_t index) -> propense_status {
      Loop& self = *static_cast<Loop*>(closure);
      try {
        self.task(static_cast<arma::uword>(index));
        return PROPENSE_OK;
      } catch (...) {
        const std::lock_guard lock(self.mutex);
        if (index < self.failed_index) {
          self.failed_index = index;
          self.failure = std::current_exception();
        }
        return PROPENSE_FAILED;
      }
    };
    const auto status = host_->parallel_for(node_, static_cast<std::int64_t>(count), run, &loop);
    if (loop.failure) std::rethrow_exception(loop.failure);
    check(status);
  }

  // Runs task(first, count) over consecutive blocks of at most `block` of the `rows`.
  template <class Task>
  void parallel_blocks(arma::uword rows, arma::uword block, const Task& task) const {
    parallel_for((rows + block - 1) / block,
                 [&](arma::uword k) { task(k * block, std::min(block, rows - k * block)); });
  }

  // Both throw Cancelled once the user wants out, as parallel_for does.
  void progress(std::int64_t done, std::int64_t total) const {
    check(host_->progress(node_, done, total));
  }
  void check_cancelled() const { progress(0, 0); }

  // Throws InputError, naming `purpose`, if the machine could not hold so many bytes.
  void require_memory(double bytes, const std::string& purpose) const {
    check(host_->require_memory(bytes, purpose.c_str()));
  }

  // Warnings and named results describe the latest fit: a new fit clears them.
  void warn(const std::string& message) const { check(host_->warn(node_, message.c_str())); }
  void report(const char* name, const std::string& text) const {
    check(host_->report_text(node_, name, text.c_str()));
  }
  void report(const char* name, double number) const {
    check(host_->report_number(node_, name, number));
  }
  void report_numbers(const char* name, const arma::vec& numbers) const {
    check(host_->report_numbers(node_, name, numbers.memptr(),
                                static_cast<std::int64_t>(numbers.n_elem)));
  }

  // The C interface underneath.
  const propense_host& host() const { return *host_; }
  propense_node* node() const { return node_; }
  void check(propense_status status) const {
    if (status != PROPENSE_OK) detail::raise(status, host_->last_error());
  }

 private:
  const propense_host* host_ = nullptr;
  propense_node* node_ = nullptr;
};

}  // namespace propense
