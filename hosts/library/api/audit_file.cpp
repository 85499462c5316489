#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "api/scored_file.hpp"
#include "propense/jobs.hpp"
#include "propense/random.hpp"
#include "review/sheet.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/record_reader.hpp"
#include "tables/screening.hpp"

namespace propense {
namespace fs = std::filesystem;

std::string audit_file(const Session& session, const fs::path& model_file, const Pipeline& settings,
                       std::int64_t rows, const fs::path& output) {
  if (rows < 1) throw InputError(fmt::format("expected at least 1 row to verify, not {}", rows));
  runtime::Engine& engine = detail::Access::engine(session);
  detail::PipelineState given = detail::Access::state(settings);
  const auto model = fitting::Model::load(engine, model_file);
  const std::uint64_t seed =
      settings.has("seed") ? fitting::version_checked_seed(given.config) : model.spec.seed;
  const auto sheets = detail::sheet_files(given);
  given.config.erase("seed");
  if (!sheets.empty())
    given.config.set("data", *given.config.find("data")).erase("verified_sheets");
  const auto spec = tables::rereadable(detail::scoring_spec(model, given), engine.pool());
  std::vector<fs::path> inputs{model_file, model_file / "model.propense", spec.file};
  std::ranges::copy(sheets, std::back_inserter(inputs));
  detail::Output out(output, inputs);
  if (output != "-" && review::holds_answers(output, engine.pool())) {
    throw InputError(
        runtime::printable(output.string()) +
        ": this sheet holds answers, which would be lost; choose another name with --out");
  }

  detail::ScoredFile file = detail::score_file(model, spec, engine.pool());
  tables::Dataset& data = file.data;
  detail::require_column(!data.facts.label.empty(), spec, spec.label, "--label");
  detail::require_column(spec.id.empty() || !data.ids.empty(), spec, spec.id, "--id");
  if (tables::lists(spec.required_roles, "verified")) {
    detail::require_column(!data.facts.verified.empty(), spec, spec.verified, "--verified");
  }
  std::ranges::move(tables::group_repeated_ids(data), std::back_inserter(data.warnings));
  const auto rounds = review::read_sheets(sheets, data.id_name, engine.pool(), data.warnings);
  review::add_rounds(data, spec.design, rounds);
  const review::Cases cases(data, spec.design);
  if (model.calibration && data.facts.verified.empty() && data.facts.known.empty()) {
    data.warnings.emplace_back(
        "the model has seen verified rows, but none are named here, so some may be picked again; "
        "give --verified or --verified-sheets");
  }
  if (cases.by_position()) {
    data.warnings.emplace_back(
        "without --id that tells rows apart, the sheet names rows by position, so its answers fit "
        "this table only while "
        "no row is added, removed or moved");
  }
  const auto candidates = cases.candidates(file.scores.p_hidden, {});
  if (candidates.empty()) {
    throw InputError(spec.source_name() + ": every row is labeled or verified already");
  }
  if (std::ssize(candidates) < rows) {
    data.warnings.push_back(fmt::format("only {} rows are left to verify", candidates.size()));
  }

  const auto picks = review::draw(candidates, review::Goal::estimate, rows,
                                  derive_seed(seed, "round", rounds.size()));
  double expected = 0;
  for (const auto& pick : picks) expected += file.scores.p_hidden[pick.row];
  auto round = cases.round_of(picks, review::Goal::estimate);
  out.write(review::sheet_text(round, cases, spec, engine.pool(), file.scores.p_hidden));
  engine.pool().throw_if_cancelled();
  out.commit();
  return detail::to_text({{"rows", picks.size()},
                          {"candidates", candidates.size()},
                          {"expected_positives", expected},
                          {"warnings", data.warnings}});
}

}  // namespace propense
