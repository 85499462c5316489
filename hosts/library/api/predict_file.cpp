#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "fitting/scores_csv.hpp"
#include "propense/jobs.hpp"
#include "report/hidden_csv.hpp"
#include "tables/batch_reader.hpp"

namespace propense {
namespace {

// Takes the key out, as all that is left describes the table.
std::size_t take_reason_count(runtime::Config& settings) {
  const runtime::Config* given = settings.find("reasons");
  if (given == nullptr) return 0;
  const auto count = given->as_integer("reasons");
  if (count < 0 || count > 100)
    given->fail("reasons", "expected a whole number from 0 to 100, not " + given->described());
  std::erase_if(settings.items, [](const runtime::Config& item) { return item.key == "reasons"; });
  return count;
}

}  // namespace

std::string predict_file(const Session& session, const std::filesystem::path& model_file,
                         const Pipeline& settings, const std::filesystem::path& output) {
  runtime::Engine& engine = detail::Access::engine(session);
  const auto model = fitting::Model::load(engine, model_file);
  detail::PipelineState stated = detail::Access::state(settings);
  const std::size_t reasons = take_reason_count(stated.config);
  auto spec = detail::scoring_spec(model, stated);
  std::optional<inference::Explainer> explainer;
  if (reasons > 0) explainer.emplace(model, reasons);
  // A row's scores do not depend on how it was drawn.
  spec.weight = spec.strata = spec.cluster = spec.group = spec.known = "";
  detail::Output out(output, {model_file, model_file / "model.propense", spec.file});
  tables::BatchReader reader(spec, model.encoder, engine.pool());
  std::int64_t rows = 0;
  std::set<std::string> of_plugins;
  while (const auto batch = reader.next()) {
    const auto scores = model.predict(batch->x, of_plugins);
    std::vector<std::string> why;
    if (explainer) {
      for (const auto& of_row : explainer->explain(batch->x, runtime::all_rows(batch->data.rows)))
        why.push_back(report::reason_cells(of_row, reasons));
    }
    if (rows == 0) {
      out.write(fitting::scores_header(batch->data, fitting::Ranks::omit,
                                       report::reason_header(reasons)));
    }
    fitting::write_scores(
        batch->data, scores, fitting::Ranks::omit, engine.pool(),
        [&](std::string_view lines) { out.write(lines); }, why);
    rows += batch->data.rows;
  }
  engine.pool().throw_if_cancelled();
  out.commit();
  auto warnings = reader.warnings();
  std::ranges::copy(of_plugins, std::back_inserter(warnings));
  return detail::to_text({{"rows", rows}, {"warnings", warnings}});
}

}  // namespace propense
