#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "fitting/scores_csv.hpp"
#include "propense/jobs.hpp"
#include "tables/batch_reader.hpp"

namespace propense {

std::string predict_file(const Session& session, const std::filesystem::path& model_file,
                         const Pipeline& settings, const std::filesystem::path& output) {
  runtime::Engine& engine = detail::Access::engine(session);
  const auto model = fitting::Model::load(engine, model_file);
  auto spec = detail::scoring_spec(model, detail::Access::state(settings));
  // A row's scores do not depend on how it was drawn.
  spec.weight = spec.strata = spec.cluster = spec.group = spec.known = "";
  detail::Output out(output, {model_file, model_file / "model.propense", spec.file});
  tables::BatchReader reader(spec, model.encoder, engine.pool());
  std::int64_t rows = 0;
  std::set<std::string> of_plugins;
  while (const auto batch = reader.next()) {
    const auto scores = model.predict(batch->x, of_plugins);
    if (rows == 0) out.write(fitting::scores_header(batch->data, fitting::Ranks::omit));
    fitting::write_scores(batch->data, scores, fitting::Ranks::omit, engine.pool(),
                          [&](std::string_view lines) { out.write(lines); });
    rows += batch->data.rows;
  }
  engine.pool().throw_if_cancelled();
  out.commit();
  auto warnings = reader.warnings();
  std::ranges::copy(of_plugins, std::back_inserter(warnings));
  return detail::to_text({{"rows", rows}, {"warnings", warnings}});
}

}  // namespace propense
