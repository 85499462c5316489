// fit, run and predict.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "command.hpp"
#include "experiment_report.hpp"
#include "propense/experiment.hpp"
#include "propense/jobs.hpp"
#include "terminal.hpp"

namespace propense::cli {
namespace {

using nlohmann::json;

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string between(const json& ends) { return percent(ends.at(0)) + " to " + percent(ends.at(1)); }

std::string prevalence_lines(const json& summary) {
  const json& prevalence = summary.at("prevalence");
  std::string text = "  Prevalence        " + percent(prevalence.at("estimate"));
  if (!prevalence.at("interval").is_null()) {
    text += " (95% interval " + between(prevalence.at("interval")) + ")";
  }
  if (summary.contains("verified")) {
    const json& verified = summary.at("verified");
    text +=
        fmt::format("\n  Verified          {} rows, {} of them positive; the model alone said {}",
                    with_thousands(verified.at("rows")), with_thousands(verified.at("positives")),
                    percent(verified.at("model_prevalence")));
  } else if (const json& range = prevalence.at("range"); !range.is_null()) {
    const std::vector<std::string> ends = prevalence.at("range_ends");
    text += fmt::format("\n  Range             {} ({}) to {} ({})", percent(range.at(0)), ends[0],
                        percent(range.at(1)), ends[1]);
  }
  return text + "\n";
}

std::string bias_line(const json& test) {
  if (test.at("p_value").is_null()) return "";
  const double p = test.at("p_value");
  return fmt::format("  Labeling          {} ({})\n", p < 0.05 ? "looks biased" : "no sign of bias",
                     p < 0.001 ? "p < 0.001" : fmt::format("p = {:.3f}", p));
}

std::string truth_lines(const json& truth) {
  std::string text = fmt::format(
      "\nAgainst the true classes, which the method never saw:\n"
      "  Prevalence        {}\n",
      percent(truth.at("prevalence")));
  if (truth.at("hidden_auc").is_null()) return text;
  const std::string hidden = with_thousands(truth.at("hidden_positives"));
  return text +
         fmt::format(
             "  Hidden positives  {0}, and {1} of them are among the top {0} (AUC {2:.3f})\n",
             hidden, with_thousands(truth.at("hidden_found")),
             truth.at("hidden_auc").get<double>());
}

std::string readable(const json& summary, const std::string& folder) {
  const double rows = summary.at("rows");
  const double labeled = summary.at("labeled");
  std::string text = fmt::format("Fitted {} to {} rows, {} of them labeled ({}), in {:.1f} s.\n\n",
                                 summary.at("method").get<std::string>(), with_thousands(rows),
                                 with_thousands(labeled), percent(labeled / rows),
                                 summary.at("timing").at("total").get<double>());
  text += prevalence_lines(summary);
  text +=
      fmt::format("  Hidden positives  about {}\n", with_thousands(summary.at("hidden_positives")));
  text += fmt::format("  Label frequency   {} of the positives are labeled\n",
                      percent(summary.at("label_frequency")));
  text += bias_line(summary.at("bias_test"));
  if (summary.contains("truth")) text += truth_lines(summary.at("truth"));
  text += fmt::format("\nThe scores, the model and the summary are in {}\n", folder);
  const auto report = std::filesystem::path(folder) / "report.html";
  const bool has_report = summary.contains("groups") && std::filesystem::exists(report);
  return has_report ? text + fmt::format("Open {} for the full answer\n", report.string()) : text;
}

int fit(const Arguments& arguments, const Session& session, const Pipeline& pipeline) {
  const std::string folder = arguments.text("--out", "propense-out");
  const std::string text = fit_file(session, pipeline, folder);
  const json summary = json::parse(text);
  print_warnings(summary);
  if (arguments.has("--json")) {
    print(text);
  } else if (!arguments.has("--quiet")) {
    print(readable(summary, folder));
  }
  return 0;
}

int experiment(const Arguments& arguments, const Session& session, const Pipeline& settings) {
  const std::string folder = arguments.text("--out", "propense-out");
  const Shown quiet_or_not = arguments.has("--quiet") ? Shown::warnings_only : Shown::tables;
  return report_experiment(run_experiment(session, settings, folder), folder,
                           arguments.has("--json") ? Shown::json : quiet_or_not);
}

Options fitting_options(const Option& input) {
  const Option out{"--out", "DIR", "The folder for the results (default: propense-out)"};
  return concatenated({{input},
                       column_options(),
                       verified_options(),
                       method_options(),
                       {out, set_option("propensity.posterior.variance=2"), json_option()},
                       session_options(),
                       reading_options()});
}

}  // namespace

Command fit_command() {
  return {"fit", "Score every row of a table, rank the likely hidden positives, and save a model",
          "propense fit patients.csv --label diagnosed --id patient_id",
          fitting_options({"DATA", "", "The table, or - for standard input", "data.file"}),
          [](const Arguments& arguments, const Session& session) {
            return fit(arguments, session, arguments.settings());
          }};
}

Command run_command() {
  return {"run", "Run a pipeline or an experiment from a YAML file",
          "propense run pipeline.yaml --set propensity.posterior=logistic",
          fitting_options({"FILE", "", "The YAML file; options override its keys"}),
          [](const Arguments& arguments, const Session& session) {
            const Pipeline pipeline =
                arguments.settings(Pipeline::from_file(arguments.text("FILE")));
            return (pipeline.has("experiment") ? experiment : fit)(arguments, session, pipeline);
          }};
}

Command predict_command() {
  const Options own{{"MODEL", "", "The model.propense that fit saved"},
                    {"DATA", "", "The table to score, or - for standard input", "data.file"},
                    {"--out", "FILE", "The CSV file to write (default: standard output)"}};
  return {
      "predict", "Score a new table with a saved model",
      "propense predict propense-out/model.propense next_month.csv --out scores.csv",
      concatenated({own, column_options(), {set_option()}, session_options(), reading_options()}),
      [](const Arguments& arguments, const Session& session) {
        print_warnings(json::parse(predict_file(
            session, arguments.text("MODEL"), arguments.settings(), arguments.text("--out", "-"))));
        return 0;
      }};
}

}  // namespace propense::cli
