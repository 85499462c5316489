// predict, evaluate and estimate: a saved model on a new table.
#include <fmt/format.h>

#include "command.hpp"
#include "propense/jobs.hpp"

namespace propense::cli {
namespace {

const Option model_argument{"MODEL", "", "The model.propense that fit saved"};

int predict(const Arguments& arguments, const Session& session) {
  arguments.print_result(
      predict_file(session, arguments.text("MODEL"), arguments.settings(), arguments.out_file()),
      {});
  return 0;
}

std::string quality_line(std::string_view basis, const json& quality) {
  if (quality.is_null()) return "";
  std::string line = fmt::format("  {:<22}", basis);
  for (const char* key : {"accuracy", "precision", "recall", "f1", "auc"}) {
    const json value = quality.value(key, json());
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
  text += quality_line("By the labels alone", result.at("labels"));
  text += quality_line("By weighted labels", weighted);
  if (weighted.is_null()) return text;
  return text + fmt::format(
                    "\nThe weighted figures are as right as the propensity is. They rest on {} "
                    "labeled rows,\nan effective sample size of {}.\n",
                    with_thousands(result.at("labeled")),
                    with_thousands(weighted.at("effective_sample_size")));
}

int evaluate(const Arguments& arguments, const Session& session) {
  arguments.print_result(evaluate_file(session, arguments.text("MODEL"), arguments.settings(),
                                       arguments.text("--propensity-model")),
                         readable_quality);
  return 0;
}

std::string readable_estimate(const json& result) {
  const auto percent = [](const json& share) {
    return fmt::format("{:.1f}%", 100 * share.get<double>());
  };
  const json& prevalence = result.at("prevalence");
  std::string text = fmt::format(
      "Estimated on {} rows.\n\n  Prevalence    {} (95% interval {} to {}), about {} positives\n  "
      "In training   {}\n",
      with_thousands(result.at("rows")), percent(prevalence.at("estimate")),
      percent(prevalence.at("interval").at(0)), percent(prevalence.at("interval").at(1)),
      with_thousands(result.at("positives")), percent(result.at("training_prevalence")));
  std::string drifted;
  for (const json& column : result.at("drift")) {
    if (column.at("drifted") != true) continue;
    drifted += fmt::format(
        "  {}: its mean moved by {:+.2f} standard deviations, and its spread is {:.2f} times that "
        "expected\n",
        column.at("column").get<std::string>(), column.at("shift").get<double>(),
        column.at("spread").get<double>());
  }
  if (!drifted.empty()) return text + "\nColumns that have drifted:\n" + drifted;
  return result.at("drift").empty()
             ? text
             : text + "\nNo column has moved by more than the new share of positives explains.\n";
}

int estimate(const Arguments& arguments, const Session& session) {
  arguments.print_result(estimate_file(session, arguments.text("MODEL"), arguments.settings()),
                         readable_estimate);
  return 0;
}

Options with_table_options(const Options& own) {
  return concatenated({own,
                       column_options,
                       study_options,
                       {set_option(), json_option},
                       session_options,
                       reading_options});
}

}  // namespace

Command predict_command() {
  const Options own{model_argument,
                    {"DATA", "", "The table to score, or - for standard input", "data.file"},
                    {"--out", "FILE", "The CSV file to write (default: standard output)"},
                    {"--reasons", "K", "Add up to K reasons for each row's score", "reasons"}};
  return {"predict", "Score a new table with a saved model",
          "propense predict propense-out/model.propense next_month.csv --out scores.csv",
          concatenated({own, column_options, {set_option()}, session_options, reading_options}),
          predict};
}

Command evaluate_command() {
  const Options own{
      model_argument,
      {"DATA", "", "The table to judge it on, or - for standard input", "data.file"},
      {"--propensity-model", "MODEL",
       "Weight the labels by this model's propensity; compare models under one and the same"}};
  return {"evaluate", "Judge a saved model on a table, with or without the true classes",
          "propense evaluate propense-out/model.propense held_out.csv", with_table_options(own),
          evaluate};
}

Command estimate_command() {
  const Options own{model_argument,
                    {"DATA", "", "The new table, or - for standard input", "data.file"}};
  return {"estimate", "Estimate the prevalence of a new table, and say which columns have drifted",
          "propense estimate propense-out/model.propense next_month.csv", with_table_options(own),
          estimate};
}

}  // namespace propense::cli
