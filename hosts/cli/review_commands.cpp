// review and audit.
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

int audit(const Arguments& arguments, const Session& session) {
  const std::string count = arguments.text("--rows");
  std::int64_t rows = 0;
  const auto [end, error] = std::from_chars(count.data(), count.data() + count.size(), rows);
  if (error != std::errc() || end != count.data() + count.size() || rows < 1) {
    throw InputError("--rows: expected a whole number, at least 1, not '" + count + "'");
  }
  const std::string sheet = arguments.text_output();
  const json result =
      json::parse(audit_file(session, arguments.text("MODEL"), arguments.settings(), rows, sheet));
  print_warnings(result);
  if (sheet == "-" || arguments.has("--quiet")) return 0;
  std::string sheets;
  for (const auto& earlier : arguments.texts("--verified-sheets")) sheets += earlier + ",";
  print(
      fmt::format("Picked {} of the {} rows that could be verified; if its assumption holds, the "
                  "model expects about {} positives.\n"
                  "Write yes or no under 'verified' in {}, from the top down.\n"
                  "Then fit again with --verified-sheets {}\n",
                  with_thousands(result.at("rows")), with_thousands(result.at("candidates")),
                  with_thousands(result.at("expected_positives")), sheet, sheets + sheet));
  return 0;
}

}  // namespace

Command review_command() {
  const Options own{
      {"DIR", "", "The folder of a fit; its results are brought up to date"},
      {"--rows", "N", "Also write a sheet with so many more rows to check", "rows"},
      {"--goal", "NAME",
       "estimate the counts, or find cases (default: as before, at first estimate)", "goal"},
      by_option(),
      {"--seed", "N", "For the draw (default: the fit's)", "seed"},
      {"--data", "FILE", "The table, if it has moved", "data.file"},
      {"--positives", "FILE", "The file of positives, if it has moved", "data.positives"},
      json_option()};
  return {"review",
          "Check a few rows at a time, to learn the true number or to find the most cases",
          "propense review propense-out --rows 100\n"
          "  (write yes or no in the column 'verified' of propense-out/review/round-1.csv)\n"
          "  propense review propense-out",
          concatenated({own, list_options(), session_options()}), review};
}

Command audit_command() {
  const Options own{model_argument(),
                    {"DATA", "", "The table to pick from, or - for standard input", "data.file"},
                    {"--rows", "N", "How many rows to pick", "", Option::Takes::one, true},
                    {"--out", "FILE", "The sheet to write, as CSV (default: standard output)"},
                    {"--seed", "N", "For the draw (default: the model's)", "seed"}};
  return {"audit", "Pick the unlabeled rows most worth verifying, as a sheet to fill in",
          "propense audit propense-out/model.propense patients.csv --rows 200 --out sheet.csv\n"
          "  (write yes or no in the column 'verified' of sheet.csv)\n"
          "  propense run propense-out/pipeline.yaml --verified-sheets sheet.csv --out checked",
          concatenated({own,
                        column_options(),
                        study_options(),
                        verified_options(),
                        {set_option()},
                        session_options(),
                        reading_options()}),
          audit};
}

}  // namespace propense::cli
