#include <fmt/format.h>

#include "command.hpp"
#include "propense/experiment.hpp"

namespace propense::cli {
namespace {

int simulate(const Arguments& arguments, const Session& session) {
  const std::string output = arguments.out_file();
  arguments.print_summary(
      simulate_file(session, arguments.settings(), output), [&](const json& made) {
        if (output == "-") return std::string();
        return fmt::format("Labeled {} of the {} positives among {} rows, in {}\n",
                           with_thousands(made.at("labeled")), with_thousands(made.at("positives")),
                           with_thousands(made.at("rows")), output);
      });
  return 0;
}

}  // namespace

Command simulate_command() {
  const Options own{
      {"DATA", "", "The table, or - for standard input", "data.file"},
      {"--truth", "COL", "The true classes", "data.truth", Takes::one, true},
      {"--labels", "NAME", "A label generator; see 'propense plugins list'", "labels", Takes::one,
       true},
      {"--positive", "VALUE", "The positive class, if not 1, yes, y, true or positive",
       "data.positive"},
      {"--id", "COL", "A column that names the rows", "data.id"},
      {"--ignore", "A,B", "Columns that labeling must not depend on", "data.ignore", Takes::list},
      {"--design", "NAME", "one-sample, or case-control to draw the positives as a separate sample",
       "data.design"},
      {"--seed", "N", "The root of all random numbers (default: 0)", "seed"},
      {"--out", "FILE", "The file to write (default: standard output)"}};
  return {"simulate", "Hide labels in a table whose classes are known: adds s and true_propensity",
          "propense simulate wdbc.csv --truth y --labels constant --set labels.c=0.3 --out pu.csv",
          concatenated({own, {set_option("labels.c=0.3")}, session_options, reading_options}),
          simulate};
}

}  // namespace propense::cli
