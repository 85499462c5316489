#include <nlohmann/json.hpp>

#include "analysis/html.hpp"
#include "analysis/report.hpp"
#include "analysis/settings.hpp"
#include "analysis/summary.hpp"
#include "client/files.hpp"
#include "pipeline/scores_csv.hpp"
#include "pipeline/sheet.hpp"
#include "propense/jobs.hpp"
#include "runtime/yaml.hpp"

namespace propense {
namespace fs = std::filesystem;
namespace {

// Whether a report was added. The scores are worth more than it, so a failure is only a warning.
bool add_report(runtime::OutputFolder& out, const pipeline::Fit& fit,
                nlohmann::ordered_json& summary) {
  std::string html;
  try {
    html = analysis::render_report(fit, summary);
  } catch (const std::exception& error) {
    summary["warnings"].push_back(std::string("skipped the report: ") + error.what());
    return false;
  }
  out.add("report.html").write(html);
  return true;
}

// An earlier fit's report would be taken for this one's. A page that is not ours is left alone.
void remove_stale_report(const fs::path& file) {
  std::error_code absent;
  if (fs::is_regular_file(file, absent) && analysis::is_own_page(runtime::read_file(file, 1024))) {
    fs::remove(file);
  }
}

}  // namespace

std::string fit_file(const Session& session, const Pipeline& pipeline, const fs::path& folder) {
  const pipeline::Stopwatch total;
  runtime::Engine& engine = detail::Access::engine(session);
  const detail::PipelineState& settings = detail::Access::state(pipeline);
  auto spec = pipeline::PipelineSpec::resolve(engine.registry(), settings.config);
  spec.data.file = detail::data_file(settings);
  spec.verified_sheets = detail::sheet_files(settings);
  if (!spec.analysis.is_null()) analysis::Settings::load(spec.analysis);  // a typo fails early
  if (spec.data.label.empty() && !spec.labels) {
    settings.config.fail("data.label", "expected the column that marks the labeled rows (--label)");
  }

  const std::string resolved = runtime::to_yaml(spec.to_config());
  std::vector<fs::path> inputs{spec.data.file, settings.file};
  std::ranges::copy(spec.verified_sheets, std::back_inserter(inputs));
  runtime::OutputFolder out(folder, inputs);
  out.expect({"scores.csv", "model.propense", "summary.json"});
  if (spec.report) out.expect({"report.html"});
  // A rerun of the folder's own pipeline.yaml has no need to write over its input.
  std::error_code absent;
  const bool is_rerun = fs::equivalent(settings.file, folder / "pipeline.yaml", absent) &&
                        runtime::read_file(settings.file) == resolved;
  if (!is_rerun) out.expect({"pipeline.yaml"});

  const pipeline::Stopwatch reading;
  table::Dataset data = table::read_dataset(spec.data, engine.pool());
  pipeline::add_sheets(data, spec.verified_sheets, engine.pool());
  const double read_seconds = reading.seconds();
  const pipeline::Fit fit = pipeline::fit(engine, spec, std::move(data));
  const pipeline::Stopwatch analysing;
  auto summary = analysis::summarise(engine, fit);
  const bool has_report = spec.report && add_report(out, fit, summary);
  const double analysis_seconds = analysing.seconds();

  runtime::AtomicFile& scores = out.add("scores.csv");
  scores.write(pipeline::scores_header(fit.data, pipeline::Ranks::include));
  pipeline::write_scores(fit.data, fit.scores, pipeline::Ranks::include, engine.pool(),
                         [&](std::string_view lines) { scores.write(lines); });
  out.add("model.propense").write(fit.model.to_bytes());
  if (!is_rerun) out.add("pipeline.yaml").write(resolved);
  summary["timing"] = {{"read", read_seconds},
                       {"encode", fit.encode_seconds},
                       {"fit", fit.fit_seconds},
                       {"analysis", analysis_seconds},
                       {"total", total.seconds()}};
  std::string text = detail::to_text(summary);
  out.add("summary.json").write(text);
  engine.pool().throw_if_cancelled();
  out.commit();
  if (!has_report) remove_stale_report(folder / "report.html");
  return text;
}

}  // namespace propense
