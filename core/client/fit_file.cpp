#include <nlohmann/json.hpp>

#include "analysis/summary.hpp"
#include "client/files.hpp"
#include "pipeline/scores_csv.hpp"
#include "propense/jobs.hpp"
#include "runtime/yaml.hpp"

namespace propense {
namespace fs = std::filesystem;

std::string fit_file(const Session& session, const Pipeline& pipeline, const fs::path& folder) {
  const pipeline::Stopwatch total;
  runtime::Engine& engine = detail::Access::engine(session);
  const detail::PipelineState& settings = detail::Access::state(pipeline);
  auto spec = pipeline::PipelineSpec::resolve(engine.registry(), settings.config);
  spec.data.file = detail::data_file(settings);
  if (spec.data.label.empty() && !spec.labels) {
    settings.config.fail("data.label", "expected the column that marks the labeled rows (--label)");
  }

  const std::string resolved = runtime::to_yaml(spec.to_config());
  runtime::OutputFolder out(folder, {spec.data.file, settings.file});
  out.expect({"scores.csv", "model.propense", "summary.json"});
  // A rerun of the folder's own pipeline.yaml has no need to write over its input.
  std::error_code absent;
  const bool is_rerun = fs::equivalent(settings.file, folder / "pipeline.yaml", absent) &&
                        runtime::read_file(settings.file) == resolved;
  if (!is_rerun) out.expect({"pipeline.yaml"});

  const pipeline::Stopwatch reading;
  table::Dataset data = table::read_dataset(spec.data, engine.pool());
  const double read_seconds = reading.seconds();
  const pipeline::Fit fit = pipeline::fit(engine, spec, std::move(data));
  auto summary = analysis::summarise(fit);

  runtime::AtomicFile& scores = out.add("scores.csv");
  scores.write(pipeline::scores_header(fit.data, pipeline::Ranks::include));
  pipeline::write_scores(fit.data, fit.scores, pipeline::Ranks::include, engine.pool(),
                         [&](std::string_view lines) { scores.write(lines); });
  out.add("model.propense").write(fit.model.to_bytes());
  if (!is_rerun) out.add("pipeline.yaml").write(resolved);
  summary["timing"] = {{"read", read_seconds},
                       {"encode", fit.encode_seconds},
                       {"fit", fit.fit_seconds},
                       {"total", total.seconds()}};
  std::string text = detail::to_text(summary);
  out.add("summary.json").write(text);
  engine.pool().throw_if_cancelled();
  out.commit();
  return text;
}

}  // namespace propense
