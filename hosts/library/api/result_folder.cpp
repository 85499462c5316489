#include "api/result_folder.hpp"

#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "fitting/scores_csv.hpp"
#include "inference/settings.hpp"
#include "report/hidden_csv.hpp"
#include "report/report.hpp"
#include "report/summary_text.hpp"
#include "runtime/memory.hpp"
#include "runtime/yaml.hpp"
#include "tables/positives.hpp"

namespace propense::detail {

fitting::PipelineSpec located_spec(const runtime::Registry& registry,
                                   const PipelineState& settings) {
  auto spec = fitting::PipelineSpec::resolve(registry, settings.config);
  spec.data.file = data_file(settings);
  spec.verified_sheets = sheet_files(settings);
  if (!spec.positives.empty()) {
    spec.positives = fitting::locate_data(
        spec.positives, *settings.config.find("data")->find("positives"), settings.file);
  }
  if (!spec.analysis.is_null()) inference::Settings::load(spec.analysis);  // a typo fails early
  if (spec.data.label.empty() && !spec.labels && spec.positives.empty()) {
    settings.config.fail("data.label",
                         "expected the column that marks the labeled rows (--label), or a file of "
                         "them (--positives)");
  }
  return spec;
}

tables::Budget budget_of(const fitting::PipelineSpec& spec) {
  // The program, the batches that are being read, and the parts of a fit that have a bound.
  constexpr double fixed_bytes = 190e6;
  const double bytes = std::min(spec.memory.value_or(HUGE_VAL), runtime::allowed_bytes());
  tables::Budget budget{std::max(bytes - fixed_bytes, bytes / 4), spec.seed};
  std::error_code absent;
  if (spec.data.file == "-" || !std::filesystem::is_regular_file(spec.data.file, absent)) {
    budget.refusal =
        "a pipe cannot be read again to score the rows outside a sample; save it as a file";
  } else if (spec.labels) {
    budget.refusal = "a label generator needs all its rows";
  } else if (!spec.positives.empty()) {
    budget.refusal = "--positives needs all its rows; mark the positives in a column for --label";
  } else if (const runtime::Spec* refusing = spec.method.refusing_weights()) {
    budget.refusal = refusing->label() + " lacks the capability weights, which a sample needs";
  }
  return budget;
}

tables::Dataset read_study(fitting::PipelineSpec& spec, runtime::ThreadPool& pool,
                           const tables::Budget* budget) {
  // Without a sample to fall back on, only a budget that the user set may stop the reading early.
  tables::Dataset data = budget != nullptr && (spec.memory || budget->refusal.empty())
                             ? tables::read_dataset(spec.data, pool, *budget)
                             : tables::read_dataset(spec.data, pool);
  if (!spec.positives.empty()) tables::add_positives(data, spec.data, spec.positives, pool);
  for (const auto& name : spec.data.by) inference::group_by(data.features, name);  // fails early
  return data;
}

std::string pipeline_text(fitting::PipelineSpec spec, const std::filesystem::path& folder) {
  for (auto& sheet : spec.verified_sheets) {
    if (weakly_canonical(sheet.parent_path()) ==
        weakly_canonical(absolute(review_folder_in(folder))))
      sheet = review_folder_in("") / sheet.filename();
  }
  return runtime::to_yaml(spec.to_config());
}

ResultFolder::ResultFolder(const std::filesystem::path& folder,
                           std::vector<std::filesystem::path> inputs, std::string pipeline,
                           bool with_report)
    : folder_(folder),
      out_(folder, std::move(inputs)),
      pipeline_(std::move(pipeline)),
      with_report_(with_report) {
  out_.expect({"scores.csv", "hidden.csv", "model.propense", "summary.json"});
  if (with_report_) out_.expect({"report.html"});
  if (!pipeline_.empty()) out_.expect({"pipeline.yaml"});
}

// The scores are worth more than the report, so its failure is only a warning.
bool ResultFolder::add_report(inference::Summary& summary, const inference::HiddenList& list) {
  std::string html;
  try {
    html = report::render_report(summary, list, report::Home::folder);
  } catch (const std::exception& error) {
    summary.warnings.push_back(std::string("skipped the report: ") + error.what());
    return false;
  }
  out_.add("report.html").write(html);
  return true;
}

nlohmann::ordered_json ResultFolder::write(inference::Summary& summary,
                                           nlohmann::ordered_json timing,
                                           runtime::ThreadPool& pool) {
  const fitting::Fit& fit = summary.fit;
  const fitting::Stopwatch explaining;
  runtime::AtomicFile& scores = out_.add("scores.csv");
  const auto write_lines = [&](std::string_view lines) { scores.write(lines); };
  write_lines(fitting::scores_header(fit.data, fitting::Ranks::include));
  const auto list = fit.data.sampling ? inference::score_whole_table(fit, folder_, pool,
                                                                     write_lines, summary.warnings)
                                      : inference::list_hidden(fit, summary.warnings);
  timing.emplace(fit.data.sampling ? "score" : "reasons", explaining.seconds());
  timing.emplace("reasons", 0);
  if (!fit.data.sampling)
    fitting::write_scores(fit.data, fit.scores, fitting::Ranks::include, pool, write_lines);
  const bool has_report = with_report_ && add_report(summary, list);
  auto document = report::to_json(summary);
  out_.add("hidden.csv").write(report::hidden_csv(fit, list, pool));
  out_.add("model.propense").write(fit.model.to_bytes());
  if (!pipeline_.empty()) out_.add("pipeline.yaml").write(pipeline_);
  timing.emplace("total", total_.seconds());
  document["timing"] = std::move(timing);
  out_.add("summary.json").write(to_text(document));
  pool.throw_if_cancelled();
  out_.commit();
  if (!has_report) remove_own_page(folder_ / "report.html");
  return document;
}

}  // namespace propense::detail
