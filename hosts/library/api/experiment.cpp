#include <dlfcn.h>

#include "api/handles.hpp"
#include "experiments/digest.hpp"
#include "experiments/results.hpp"
#include "report/templates.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"

using namespace propense;

struct propense_experiment : api::InSession {
  std::unique_ptr<experiments::Runner> runner;
  std::filesystem::path folder;
  std::int64_t reused = 0;

  experiments::Runner& resumed() const {
    if (folder.empty()) throw std::logic_error("an experiment must first be resumed");
    return *runner;
  }
};

namespace {

using experiments::Metric;

// Reading, encoding, splitting and measuring are this library's work, so results depend on it.
std::string own_digest() {
  static const char landmark = 0;
  Dl_info library{};
  if (dladdr(&landmark, &library) == 0) throw std::runtime_error("cannot find the host library");
  return experiments::digest(runtime::read_file(library.dli_fname));
}

Metric adopted(const propense_metric& given) {
  const std::string name = api::text_of(given.name);
  const auto measure = [given, name, call = &api::given(given.measure)](auto columns) {
    propense_result rows;
    for (auto& [key, values] : columns) rows.add_numbers(key, std::move(values));
    double value = std::nan("");
    const char* failure = call(given.closure, &rows, &value);
    if (failure != nullptr) throw std::runtime_error("the metric " + name + ": " + failure);
    return value;
  };
  return {name,
          name,
          runtime::printable(api::text_of(given.meaning)),
          given.needs_classes != 0 ? Metric::Needs::classes : Metric::Needs::nothing,
          given.higher_is_better != 0,
          measure,
          api::text_of(given.revision)};
}

std::vector<Metric> metrics_in(const propense_metric* const* list) {
  std::vector<Metric> all;
  for (; list != nullptr && *list != nullptr; ++list) {
    Metric own = adopted(runtime::widened(**list));
    const std::string place = "the metric " + runtime::in_quotes(own.name);
    if (!runtime::is_plain_name(own.name))
      throw InputError(place + ": expected a name of lower-case letters, digits and '_'");
    if (std::ranges::count(experiments::built_in_metrics(), own.name, &Metric::name) > 0 ||
        std::ranges::count(all, own.name, &Metric::name) > 0)
      throw InputError(place + ": there is one of that name already; give it another");
    all.push_back(std::move(own));
  }
  return all;
}

}  // namespace

propense_status propense_experiment_new(const propense_session* session,
                                        const propense_settings* settings,
                                        propense_experiment** experiment) {
  return propense_experiment_with_metrics(session, settings, nullptr, experiment);
}

propense_status propense_experiment_with_metrics(const propense_session* session,
                                                 const propense_settings* settings,
                                                 const propense_metric* const* metrics,
                                                 propense_experiment** experiment) {
  return api::make(session, experiment, [&](propense_experiment& made) {
    const propense_settings& stated = api::stated(settings);
    auto plan =
        experiments::Plan::resolve(made.engine(), stated.config, stated.file, metrics_in(metrics));
    made.runner =
        std::make_unique<experiments::Runner>(made.engine(), std::move(plan), own_digest());
  });
}

propense_status propense_experiment_resume(propense_experiment* experiment, const char* folder,
                                           propense_result** result) {
  return api::make(experiment, result, [&](propense_result& made) {
    experiments::Runner& runner = *experiment->runner;
    const std::filesystem::path path = api::text_of(folder);
    runtime::OutputFolder(path, runner.plan().inputs)
        .expect(experiments::result_files(runner.plan()));
    auto pending = runner.resume(path / "cells");
    experiment->folder = path;
    experiment->reused = std::ssize(runner.cells()) - std::ssize(pending);
    made.add_integers("cell", std::move(pending));
  });
}

propense_status propense_experiment_compute(const propense_experiment* experiment, int64_t cell,
                                            propense_result** result) {
  return api::make(experiment, result,
                   [&](propense_result& made) { made.text = experiment->runner->compute(cell); });
}

propense_status propense_experiment_keep(const propense_experiment* experiment, int64_t cell,
                                         const char* record, size_t size) {
  return api::guard(experiment, [&] {
    experiment->resumed().keep(cell, std::string(&api::given(record), size));
  });
}

propense_status propense_experiment_finish(propense_experiment* experiment,
                                           propense_result** result) {
  return api::make(experiment, result, [&](propense_result& made) {
    experiments::Runner& runner = experiment->resumed();
    runner.run_missing();
    runtime::OutputFolder out(experiment->folder, runner.plan().inputs);
    made.text = experiments::write_results(runner, experiment->reused, out);
    experiment->pool().throw_if_cancelled();
    out.commit();
    if (!runner.plan().report) report::remove_own_page(experiment->folder / "results.html");
    experiments::remove_old_predictions(runner.plan(), experiment->folder);
  });
}
