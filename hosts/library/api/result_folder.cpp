#include "api/result_folder.hpp"

#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "fitting/scores_csv.hpp"
#include "inference/settings.hpp"
#include "report/hidden_csv.hpp"
#include "report/report.hpp"
#include "report/summary_text.hpp"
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

tables::Dataset read_study(fitting::PipelineSpec& spec, runtime::ThreadPool& pool) {
  tables::Dataset data = tables::read_dataset(spec.data, pool);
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
    html = report::render_report(summary, list);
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
  const auto list = inference::list_hidden(fit, summary.warnings);
  timing.emplace("reasons", explaining.seconds());
  const bool has_report = with_report_ && add_report(summary, list);
  auto document = report::to_json(summary);
  runtime::AtomicFile& scores = out_.add("scores.csv");
  scores.write(fitting::scores_header(fit.data, fitting::Ranks::include));
  fitting::write_scores(fit.data, fit.scores, fitting::Ranks::include, pool,
                        [&](std::string_view lines) { scores.write(lines); });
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
