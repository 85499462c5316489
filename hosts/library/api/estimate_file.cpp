#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "api/new_table.hpp"
#include "api/scored_file.hpp"
#include "propense/jobs.hpp"

namespace propense {

std::string estimate_file(const Session& session, const std::filesystem::path& model_file,
                          const Pipeline& settings) {
  runtime::Engine& engine = detail::Access::engine(session);
  const auto model = fitting::Model::load(engine, model_file);
  auto spec = detail::scoring_spec(model, detail::Access::state(settings));
  spec.truth.clear();
  fitting::Moments seen;
  auto file = detail::score_file(model, spec, engine.pool(), [&](const auto& batch) {
    if (model.profile)
      seen.add(batch.x, detail::counts_of(batch.data, spec), model.profile->columns);
  });
  detail::warn_of_lost_weights(file.data, spec);
  return detail::estimate_text(model, file.scores.p_positive, detail::counts_of(file.data, spec),
                               seen, file.data.warnings);
}

}  // namespace propense
