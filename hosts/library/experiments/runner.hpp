#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "experiments/review_loop.hpp"

namespace propense::experiments {

// One method on one problem.
struct Cell {
  ProblemId problem;
  std::size_t method;
  std::optional<Outcome> outcome{};

  // Of its data set, its labels and its method.
  std::array<std::string, 3> names_in(const Plan& plan) const {
    return {plan.data[problem.data].title.name, plan.labels[problem.labels].title.name,
            plan.methods[method].title.name};
  }
};

// Computes cells and keeps them. A cell travels, to the disk or to another process, as a record:
// JSON that carries a format version and a digest of everything that the outcome depends on.
class Runner {
 public:
  // `build` stands for the code of the host, as a plugin's digest does for the plugin's.
  Runner(runtime::Engine& engine, Plan plan, std::string build);

  const Plan& plan() const { return plan_; }
  // By data set, labels, repeat and method, in that order.
  const std::vector<Cell>& cells() const { return cells_; }

  // Takes in the finished cells in `folder`, where new ones will be kept too. Returns the others.
  std::vector<std::int64_t> resume(const std::filesystem::path& folder);

  // Returns the record. Consecutive cells of one problem prepare it once.
  std::string compute(std::int64_t cell);
  // Throws InputError if the record was computed from other settings, data or code.
  void keep(std::int64_t cell, const std::string& record);

  // Outcome::predictions of a finished cell. They stay on the disk, since all would fill the
  // memory.
  std::string predictions_of(const Cell& cell) const;

  // Computes and keeps the cells that have no outcome yet, on all threads.
  void run_missing();

 private:
  std::string key_of(const Cell& cell) const;
  std::optional<Outcome> stored(const Cell& cell) const;
  std::string record_of(const Cell& cell, const Outcome& solved) const;

  runtime::Engine& engine_;
  Plan plan_;
  std::string build_;
  std::vector<Cell> cells_;
  std::filesystem::path folder_;
  runtime::Engine::Task progress_;
  ReviewLoop reviews_{engine_, plan_};

  std::mutex mutex_;
  std::int64_t finished_ = 0;
  std::shared_ptr<const Problem> latest_problem_;
};

}  // namespace propense::experiments
