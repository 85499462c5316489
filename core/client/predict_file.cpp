#include <nlohmann/json.hpp>

#include "client/files.hpp"
#include "pipeline/scores_csv.hpp"
#include "propense/jobs.hpp"
#include "table/batch_reader.hpp"

namespace propense {

std::string predict_file(const Session& session, const std::filesystem::path& model_file,
                         const Pipeline& settings, const std::filesystem::path& output) {
  runtime::Engine& engine = detail::Access::engine(session);
  const auto model = pipeline::Model::load(engine, model_file);
  const auto spec = detail::scoring_spec(model, detail::Access::state(settings));
  detail::Output out(output, {model_file, model_file / "model.propense", spec.file});
  table::BatchReader reader(spec, model.encoder, engine.pool());
  std::int64_t rows = 0;
  while (const auto batch = reader.next()) {
    const auto scores = model.predict(batch->x);
    if (rows == 0) out.write(pipeline::scores_header(batch->data, pipeline::Ranks::omit));
    pipeline::write_scores(batch->data, scores, pipeline::Ranks::omit, engine.pool(),
                           [&](std::string_view lines) { out.write(lines); });
    rows += batch->data.rows;
  }
  engine.pool().throw_if_cancelled();
  out.commit();
  auto warnings = reader.warnings();
  std::ranges::move(model.method.warnings(), std::back_inserter(warnings));
  return detail::to_text({{"rows", rows}, {"warnings", warnings}});
}

}  // namespace propense
