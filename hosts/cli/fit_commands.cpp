// fit and run.
#include <fmt/format.h>

#include "command.hpp"
#include "propense/experiment.hpp"
#include "propense/jobs.hpp"
#include "worker_processes.hpp"

namespace propense::cli {
namespace {

std::string readable(const json& summary, const std::string& folder) {
  std::string text =
      fmt::format("{}\nDone in {:.1f} s. The scores, the model and the summary are in {}\n",
                  summary.at("overview").get<std::string>(),
                  summary.at("timing").at("total").get<double>(), folder);
  const auto report = std::filesystem::path(folder) / "report.html";
  const bool has_report = summary.contains("groups") && std::filesystem::exists(report);
  if (has_report) text += fmt::format("Open {} for the full answer\n", report.string());
  text += fmt::format("The rows to check first, each with its reasons, are in {}\n",
                      (std::filesystem::path(folder) / "hidden.csv").string());
  if (summary.contains("verified")) return text;
  return text + fmt::format(
                    "To replace assumptions by checked rows: propense serve {0}\n"
                    "Or, to check them in a spreadsheet: propense review {0} --rows 300\n",
                    folder);
}

int fit(const Arguments& arguments, const Session& session, const Pipeline& pipeline) {
  const std::string folder = arguments.out_folder();
  arguments.print_summary(fit_file(session, pipeline, folder),
                          [&](const json& summary) { return readable(summary, folder); });
  return 0;
}

int experiment(const Arguments& arguments, const Session& session, const Pipeline& settings) {
  const std::string folder = arguments.out_folder();
  const int processes = arguments.whole_number("--processes", 1);
  if (processes < 1) throw InputError("--processes: expected at least 1");
  if (is_worker()) {
    work_for_parent(session, settings);
    return 0;
  }
  return arguments.print_experiment(processes > 1
                                        ? run_on_processes(session, settings, folder, processes)
                                        : run_experiment(session, settings, folder));
}

Options fitting_options(const Option& input) {
  return concatenated(
      {{input},
       column_options,
       {{"--positives", "FILE", "Known positives in a file of their own", "data.positives"},
        {"--positives-sheet", "NAME", "Their sheet, if that file is a workbook",
         "data.positives_sheet"},
        by_option},
       study_options,
       verified_options,
       money_options,
       method_options,
       list_options,
       {{"--memory", "SIZE",
         "A budget such as 2GB; a larger table is sampled, and all of it scored", "memory"},
        out_folder_option,
        set_option("propensity.posterior.variance=2"),
        json_option},
       session_options,
       reading_options});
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
  return {
      "run", "Run a pipeline or an experiment from a YAML file",
      "propense run pipeline.yaml --set propensity.posterior=logistic",
      concatenated({fitting_options({"FILE", "", "The YAML file; options override its keys"}),
                    {{"--processes", "N",
                      "Processes for an experiment's cells, each with --threads (default: 1)"}}}),
      [](const Arguments& arguments, const Session& session) {
        const Pipeline pipeline = arguments.settings(Pipeline::from_file(arguments.text("FILE")));
        if (pipeline.has("experiment")) return experiment(arguments, session, pipeline);
        if (arguments.has("--processes"))
          throw InputError("--processes: is for an experiment, and this file is a pipeline");
        return fit(arguments, session, pipeline);
      }};
}

}  // namespace propense::cli
