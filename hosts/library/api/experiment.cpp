#include "propense/experiment.hpp"

#include <dlfcn.h>

#include "api/files.hpp"
#include "experiments/digest.hpp"
#include "experiments/results.hpp"
#include "report/templates.hpp"

namespace propense {
namespace {

namespace fs = std::filesystem;

// Reading, encoding, splitting and measuring are this library's work, so results depend on it.
std::string own_digest() {
  static const char landmark = 0;
  Dl_info library{};
  if (dladdr(&landmark, &library) == 0) throw std::runtime_error("cannot find the host library");
  return experiments::digest(runtime::read_file(library.dli_fname));
}

}  // namespace

struct Experiment::State {
  State(Session shared, const detail::PipelineState& settings)
      : session(std::move(shared)),
        runner(engine(), experiments::Plan::resolve(engine(), settings.config, settings.file),
               own_digest()) {}

  runtime::Engine& engine() const { return detail::Access::engine(session); }

  void require_folder() const {
    if (folder.empty()) throw std::logic_error("Experiment::resume must be called first");
  }

  Session session;
  experiments::Runner runner;
  fs::path folder;
  std::int64_t reused = 0;
};

Experiment::Experiment(const Session& session, const Pipeline& settings)
    : state_(std::make_shared<State>(session, detail::Access::state(settings))) {}

std::vector<std::int64_t> Experiment::resume(const fs::path& folder) {
  experiments::Runner& runner = state_->runner;
  runtime::OutputFolder(folder, runner.plan().inputs)
      .expect(experiments::result_files(runner.plan()));
  auto pending = runner.resume(folder / "cells");
  state_->folder = folder;
  state_->reused = std::ssize(runner.cells()) - std::ssize(pending);
  return pending;
}

std::string Experiment::compute(std::int64_t cell) { return state_->runner.compute(cell); }

void Experiment::keep(std::int64_t cell, const std::string& record) {
  state_->require_folder();
  state_->runner.keep(cell, record);
}

std::string Experiment::finish() {
  state_->require_folder();
  experiments::Runner& runner = state_->runner;
  runner.run_missing();
  runtime::OutputFolder out(state_->folder, runner.plan().inputs);
  std::string summary = experiments::write_results(runner, state_->reused, out);
  state_->engine().pool().throw_if_cancelled();
  out.commit();
  if (!runner.plan().report) report::remove_own_page(state_->folder / "results.html");
  experiments::remove_old_predictions(runner.plan(), state_->folder);
  return summary;
}

std::string run_experiment(const Session& session, const Pipeline& settings,
                           const fs::path& folder) {
  Experiment whole(session, settings);
  whole.resume(folder);
  return whole.finish();
}

}  // namespace propense
