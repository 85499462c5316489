#include <cstdlib>
#include <sstream>

#include "command.hpp"
#include "terminal.hpp"

namespace propense::cli {
namespace {

int run(int count, const char* const* words) {
  const Arguments arguments = parse_arguments(count, words);
  if (arguments.command == nullptr) return 0;

  // OpenBLAS would start threads, as it loads, that are never given work.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  const auto named = arguments.texts("--plugin-dir");
  const std::vector<std::filesystem::path> folders(named.begin(), named.end());
  Session session(thread_count(arguments.text("--threads", "0")), folders);
  session.spell(flag_of);
  std::istringstream problems(session.problems());
  for (std::string problem; std::getline(problems, problem);) print_warning("skipped " + problem);

  if (!arguments.has("--quiet")) show_progress(session);
  const CancelOnSignals signals(session);
  return arguments.command->run(arguments, session);
}

}  // namespace
}  // namespace propense::cli

int main(int count, char** words) {
  using namespace propense;
  try {
    return cli::run(count, words);
  } catch (const std::exception& error) {
    if (cli::was_interrupted()) {
      cli::print_error("interrupted; earlier results are untouched");
      return 130;
    }
    const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    cli::print_error(is_memory ? "out of memory" : error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
  }
}
