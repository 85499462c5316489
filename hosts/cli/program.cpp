#include "program.hpp"

#include "command.hpp"
#include "worker_processes.hpp"

namespace propense::cli {
namespace {

int run_program(int count, const char* const* words, propense_supplier supplier, void* closure) {
  const Arguments arguments = parse_arguments(commands(), count, words);
  print(arguments.help);
  if (arguments.command == nullptr) return 0;

  Session session = arguments.session(arguments.has("--processes") ? 1 : 0, supplier, closure);
  session.spell(flag_of);
  if (is_worker()) return arguments.command->run(arguments, session);
  print_problems(session);

  if (!arguments.has("--quiet")) show_progress(session);
  const CancelOnSignals signals(session);
  return arguments.command->run(arguments, session);
}

}  // namespace
}  // namespace propense::cli

int propense_main(int count, char** words, propense_supplier supplier, void* closure) {
  using namespace propense;
  try {
    return cli::run_program(count, words, supplier, closure);
  } catch (const std::exception& error) {
    if (!cli::was_interrupted()) return cli::print_failure(error);
    cli::print_error("interrupted; earlier results are untouched");
    return 130;
  }
}
