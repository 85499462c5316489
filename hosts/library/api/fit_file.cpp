#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "fitting/scores_csv.hpp"
#include "inference/settings.hpp"
#include "inference/summary.hpp"
#include "propense/jobs.hpp"
#include "report/report.hpp"
#include "report/summary_text.hpp"
#include "review/sheet.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"
#include "tables/cells/words.hpp"

namespace propense {
namespace fs = std::filesystem;
namespace {

// Whether a report was added. The scores are worth more than it, so a failure is only a warning.
bool add_report(runtime::OutputFolder& out, inference::Summary& summary) {
  std::string html;
  try {
    html = report::render_report(summary);
  } catch (const std::exception& error) {
    summary.warnings.push_back(std::string("skipped the report: ") + error.what());
    return false;
  }
  out.add("report.html").write(html);
  return true;
}

// A list that is set from outside replaces the file's. Losing an entry of these two, unnoticed,
// would let the truth in or throw answers away.
std::vector<std::string> dropped_entries(const detail::PipelineState& settings,
                                         const fitting::PipelineSpec& spec) {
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
    if (!tables::lists(spec.data.ignore, column)) warn("ignore", column);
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
  const fitting::Stopwatch total;
  runtime::Engine& engine = detail::Access::engine(session);
  const detail::PipelineState& settings = detail::Access::state(pipeline);
  auto spec = fitting::PipelineSpec::resolve(engine.registry(), settings.config);
  spec.data.file = detail::data_file(settings);
  spec.verified_sheets = detail::sheet_files(settings);
  if (!spec.analysis.is_null()) inference::Settings::load(spec.analysis);  // a typo fails early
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

  const fitting::Stopwatch reading;
  tables::Dataset data = tables::read_dataset(spec.data, engine.pool());
  review::add_sheets(data, spec.verified_sheets, engine.pool());
  std::ranges::move(dropped_entries(settings, spec), std::back_inserter(data.warnings));
  const double read_seconds = reading.seconds();
  const fitting::Fit fit = fitting::fit(engine, spec, std::move(data));
  const fitting::Stopwatch analysing;
  auto found = inference::summarise(engine, fit);
  const bool has_report = spec.report && add_report(out, found);
  auto summary = report::to_json(found);
  const double analysis_seconds = analysing.seconds();

  runtime::AtomicFile& scores = out.add("scores.csv");
  scores.write(fitting::scores_header(fit.data, fitting::Ranks::include));
  fitting::write_scores(fit.data, fit.scores, fitting::Ranks::include, engine.pool(),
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
