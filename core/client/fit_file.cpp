#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "analysis/report.hpp"
#include "analysis/settings.hpp"
#include "analysis/summary.hpp"
#include "client/files.hpp"
#include "pipeline/scores_csv.hpp"
#include "pipeline/sheet.hpp"
#include "propense/jobs.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"
#include "table/cells/words.hpp"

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

// A list that is set from outside replaces the file's. Losing an entry of these two, unnoticed,
// would let the truth in or throw answers away.
std::vector<std::string> dropped_entries(const detail::PipelineState& settings,
                                         const pipeline::PipelineSpec& spec) {
  const auto listed = [&](const char* key) {
    const runtime::Config* data = settings.document.find("data");
    const runtime::Config* list = data != nullptr ? data->find(key) : nullptr;
    return list != nullptr ? list->as_texts(runtime::child_path("data", key))
                           : std::vector<std::string>();
  };
  std::vector<std::string> warnings;
  const auto warn = [&](const char* key, const std::string& entry) {
    warnings.push_back(
        fmt::format("{} is no longer in data.{}: a list that is given replaces the pipeline's own",
                    runtime::in_quotes(entry), key));
  };
  for (const auto& column : listed("ignore")) {
    if (!table::lists(spec.data.ignore, column)) warn("ignore", column);
  }
  for (const auto& sheet : listed("verified_sheets")) {
    const auto is_it = [&](const fs::path& kept) {
      return kept.filename() == fs::path(sheet).filename();
    };
    if (std::ranges::none_of(spec.verified_sheets, is_it)) warn("verified_sheets", sheet);
  }
  return warnings;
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
  std::ranges::move(dropped_entries(settings, spec), std::back_inserter(data.warnings));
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
  if (!has_report) detail::remove_own_page(folder / "report.html");
  return text;
}

}  // namespace propense
