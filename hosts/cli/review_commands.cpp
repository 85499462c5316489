// evaluate and audit.
#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "propense/jobs.hpp"
#include "terminal.hpp"

namespace propense::cli {
namespace {

using nlohmann::json;

const Option model_argument{"MODEL", "", "The model.propense that fit saved"};

std::string quality_line(std::string_view basis, const json& quality) {
  if (quality.is_null()) return "";
  std::string line = fmt::format("  {:<22}", basis);
  for (const char* key : {"accuracy", "precision", "recall", "f1", "auc"}) {
    const json& value = quality.at(key);
    line +=
        fmt::format("{:>10}", value.is_null() ? "-" : fmt::format("{:.3f}", value.get<double>()));
  }
  return line + "\n";
}

std::string readable_quality(const json& result) {
  const json& weighted = result.at("weighted");
  std::string text = fmt::format("Judged on {} rows.\n\n{:24}{:>10}{:>10}{:>10}{:>10}{:>10}\n",
                                 with_thousands(result.at("rows")), "", "Accuracy", "Precision",
                                 "Recall", "F1", "AUC");
  text += quality_line("By the true classes", result.at("truth"));
  text += quality_line("By weighted labels", weighted);
  if (weighted.is_null()) return text;
  return text + fmt::format(
                    "\nThe weighted figures are as right as the propensity is. They rest on {} "
                    "labeled rows,\nan effective sample size of {}.\n",
                    with_thousands(result.at("labeled")),
                    with_thousands(weighted.at("effective_sample_size")));
}

int evaluate(const Arguments& arguments, const Session& session) {
  const std::string text = evaluate_file(session, arguments.text("MODEL"), arguments.settings(),
                                         arguments.text("--propensity-model"));
  const json result = json::parse(text);
  print_warnings(result);
  print(arguments.has("--json") ? text : readable_quality(result));
  return 0;
}

int audit(const Arguments& arguments, const Session& session) {
  const std::string count = arguments.text("--rows");
  std::int64_t rows = 0;
  const auto [end, error] = std::from_chars(count.data(), count.data() + count.size(), rows);
  if (error != std::errc() || end != count.data() + count.size() || rows < 1) {
    throw InputError("--rows: expected a whole number, at least 1, not '" + count + "'");
  }
  const std::string sheet = arguments.text("--out", "-");
  const json result =
      json::parse(audit_file(session, arguments.text("MODEL"), arguments.settings(), rows, sheet));
  print_warnings(result);
  if (sheet == "-" || arguments.has("--quiet")) return 0;
  std::string sheets;
  for (const auto& earlier : arguments.texts("--verified-sheets")) sheets += earlier + ",";
  print(fmt::format(
      "Picked {} of the {} rows that could be verified; the model expects about {} positives.\n"
      "Write yes or no under 'verified' in {}, from the top down.\n"
      "Then fit again with --verified-sheets {}\n",
      with_thousands(result.at("rows")), with_thousands(result.at("candidates")),
      with_thousands(result.at("expected_positives")), sheet, sheets + sheet));
  return 0;
}

}  // namespace

Command evaluate_command() {
  const Options own{model_argument,
                    {"DATA", "", "The table to judge it on, or - for standard input", "data.file"},
                    {"--propensity-model", "MODEL",
                     "Weight by this model's propensity; compare models under one and the same"}};
  return {"evaluate", "Judge a saved model on a table, with or without the true classes",
          "propense evaluate propense-out/model.propense held_out.csv",
          concatenated({own,
                        column_options(),
                        {set_option(), json_option()},
                        session_options(),
                        reading_options()}),
          evaluate};
}

Command audit_command() {
  const Options own{model_argument,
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
                        verified_options(),
                        {set_option()},
                        session_options(),
                        reading_options()}),
          audit};
}

}  // namespace propense::cli
