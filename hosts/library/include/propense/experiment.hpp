// Experiments, from a YAML file with an `experiment` key, and simulated labels. See api.h.
#pragma once

#include "propense/client.hpp"

namespace propense {

// In steps, for a program that spreads cells over processes. compute() and keep() may be called
// from several threads at once.
class Experiment {
 public:
  Experiment(const Session& session, const Pipeline& settings)
      : session_(session),
        handle_(detail::make<propense_experiment>(propense_experiment_new, session.handle(),
                                                  settings.handle())) {}

  // Chooses the output folder, and returns the cells that it lacks.
  std::vector<std::int64_t> resume(const std::filesystem::path& folder) {
    return detail::Result(propense_experiment_resume, handle_.get(), folder.c_str())
        .integers("cell");
  }
  std::string compute(std::int64_t cell) {
    return detail::Result(propense_experiment_compute, handle_.get(), cell).text();
  }
  // Throws InputError for a record that came from other settings, data or libraries.
  void keep(std::int64_t cell, const std::string& record) {
    detail::check(propense_experiment_keep(handle_.get(), cell, record.data(), record.size()));
  }
  std::string finish() { return detail::Result(propense_experiment_finish, handle_.get()).text(); }

 private:
  Session session_;  // which owns its handlers
  std::shared_ptr<propense_experiment> handle_;
};

// Runs the cells that `folder` lacks, and writes the results there. Returns results.json.
inline std::string run_experiment(const Session& session, const Pipeline& settings,
                                  const std::filesystem::path& folder) {
  Experiment whole(session, settings);
  whole.resume(folder);
  return whole.finish();
}

inline std::string simulate_file(const Session& session, const Pipeline& settings,
                                 const std::filesystem::path& output) {
  return detail::Result(propense_simulate, session.handle(), settings.handle(), nullptr,
                        output.c_str())
      .text();
}

}  // namespace propense
