// propense-mpi: `propense run` on an experiment, with its cells spread over MPI ranks.
#include "../cli/program.hpp"

#include <cstdlib>
#include <optional>

#include "../cli/common/terminal.hpp"
#include "../cli/options.hpp"
#include "ranks.hpp"

namespace propense::mpi {
namespace {

const cli::Command program{
    "propense-mpi",
    "Runs an experiment with its cells spread over MPI ranks.",
    "mpirun -n 64 propense-mpi study.yaml --out study",
    {{"FILE", "", "The YAML file; options override its keys"},
     cli::out_folder_option,
     cli::set_option("experiment.repeats=100"),
     {"--seed", "N", "The root of all random numbers (default: 0)", "seed"},
     {"--no-report", "false", "Skip the HTML page", "report", cli::Takes::nothing},
     {"--threads", "N", "Threads for each rank (default: 1)"},
     {"--plugin-dir", "DIR", "A folder to search for plugins first", "", cli::Takes::many},
     cli::json_option,
     {"--quiet", "", "No progress and no tables; warnings are still shown", "",
      cli::Takes::nothing}}};

int report_failure(const std::exception& error, int rank) {
  return cli::print_failure(error, rank > 0 ? "rank " + std::to_string(rank) + ": " : "");
}

// Where srun cannot speak to MPI, each task takes itself for the only rank.
void refuse_lone_copies(const Ranks& ranks) {
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (ranks.count() > 1 || tasks == nullptr || std::string_view(tasks) == "1" ||
      std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr)
    return;
  throw InputError(std::string("srun started ") + tasks +
                   " copies that do not know of each other, and each would do all the work; start "
                   "them with 'srun --mpi=pmix', or with mpirun");
}

// One rank reports a failure, and its status becomes mpirun's.
int run(const Ranks& ranks, int count, char** words, propense_supplier supplier, void* closure) {
  const bool leads = ranks.own() == 0;
  cli::Arguments arguments;
  std::optional<Session> session;
  std::optional<Experiment> experiment;
  std::vector<std::int64_t> cells;
  // All that comes before the first cell, and so all that can go wrong with the user's input.
  try {
    arguments = cli::parse_arguments(program, count, words);
    if (leads) cli::print(arguments.help);
    if (arguments.command != nullptr) {
      refuse_lone_copies(ranks);
      session = arguments.session(1, supplier, closure);
      if (leads) cli::print_problems(*session);
      if (leads && !arguments.has("--quiet")) cli::show_progress(*session);
      experiment.emplace(*session, arguments.settings(Pipeline::from_file(arguments.text("FILE"))));
      if (leads) cells = experiment->resume(arguments.out_folder());
    }
  } catch (const std::exception& error) {
    return ranks.first_failed(true) == ranks.own() ? report_failure(error, ranks.own()) : 0;
  }
  if (ranks.first_failed(!experiment) < ranks.count()) return 0;
  if (!leads) {
    Ranks::serve(*experiment);
    return 0;
  }
  ranks.lead(*experiment, cells, *session);
  return arguments.print_experiment(experiment->finish());
}

}  // namespace
}  // namespace propense::mpi

int propense_main(int count, char** words, propense_supplier supplier, void* closure) {
  using namespace propense::mpi;
  const Ranks ranks;
  try {
    return run(ranks, count, words, supplier, closure);
  } catch (const std::exception& error) {
    Ranks::abort(report_failure(error, ranks.own()));
  }
}
