#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "propense/jobs.hpp"
#include "terminal.hpp"

namespace propense::cli {
namespace {

using nlohmann::json;

int review(const Arguments& arguments, const Session& session) {
  const std::string folder = arguments.text("DIR");
  const std::string text = review_folder(session, folder, arguments.settings());
  const json summary = json::parse(text);
  print_warnings(summary);
  if (arguments.has("--json")) print(text);
  if (arguments.has("--json") || arguments.has("--quiet")) return 0;
  print(summary.at("overview").get<std::string>() + "\n");
  for (const auto& sheet : summary.at("sheets")) {
    print(fmt::format("Write yes, no or unsure under 'verified' in {}, from the top down.\n",
                      sheet.get<std::string>()));
  }
  print(summary.at("sheets").empty()
            ? fmt::format("The results in {0} are up to date. For another round: propense review "
                          "{0} --rows N\n",
                          folder)
            : fmt::format("Then take in the answers: propense review {}\n", folder));
  return 0;
}

}  // namespace

Command review_command() {
  const Options own{
      {"DIR", "", "The folder of a fit; its results are brought up to date"},
      {"--rows", "N", "Also write a sheet with so many more rows to check", "rows"},
      {"--budget", "X", "Or a sheet of as many rows as this pays for, by --cost", "budget"},
      {"--second-look", "N",
       "Or a sheet of so many answered rows, for a second reviewer whose answers are final",
       "second_look"},
      {"--goal", "NAME",
       "estimate the counts, or find cases (default: as before, at first estimate)", "goal"},
      {"--recall", "R",
       "Find this share of all positives, such as 0.95, and say when to stop (default: as before; "
       "0 for none)",
       "recall"},
      by_option(),
      {"--seed", "N", "For the draw (default: the fit's)", "seed"},
      {"--data", "FILE", "The table, if it has moved", "data.file"},
      {"--positives", "FILE", "The file of positives, if it has moved", "data.positives"},
      set_option("review.chooser=neyman"),
      {"--memory", "SIZE", "A budget such as 2GB (default: the fit's)", "memory"},
      json_option()};
  return {"review",
          "Check a few rows at a time, to learn the true number or to find the most cases",
          "propense review propense-out --rows 100\n"
          "  (write yes or no in the column 'verified' of propense-out/review/round-1.csv)\n"
          "  propense review propense-out",
          concatenated({own, money_options(), list_options(), session_options()}), review};
}

}  // namespace propense::cli
