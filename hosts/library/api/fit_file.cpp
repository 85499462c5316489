#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "api/result_folder.hpp"
#include "propense/jobs.hpp"
#include "review/progress.hpp"
#include "review/sheet.hpp"
#include "review/sheet_folder.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"

namespace propense {
namespace fs = std::filesystem;
namespace {

// A list that is set from outside replaces the file's. Losing an entry of these two, unnoticed,
// would let the truth in or throw answers away.
Notices dropped_entries(const detail::PipelineState& settings, const fitting::PipelineSpec& spec) {
  const auto listed = [&](const char* key) {
    const runtime::Config* data = settings.document.find("data");
    const runtime::Config* list = data != nullptr ? data->find(key) : nullptr;
    return list != nullptr ? list->as_texts(runtime::child_path("data", key))
                           : std::vector<std::string>();
  };
  Notices warnings;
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

std::optional<std::string> unused_review(const fitting::PipelineSpec& spec,
                                         const fs::path& folder) {
  for (const auto& sheet : review::sheets_in(detail::review_folder_in(folder))) {
    if (review::is_among(sheet, spec.verified_sheets)) continue;
    return fmt::format(
        "{} is from an earlier review, and this fit does not use it; 'propense review' takes it in",
        runtime::printable(sheet.string()));
  }
  return std::nullopt;
}

}  // namespace

std::string fit_file(const Session& session, const Pipeline& pipeline, const fs::path& folder) {
  runtime::Engine& engine = detail::Access::engine(session);
  const detail::PipelineState& settings = detail::Access::state(pipeline);
  auto spec = detail::located_spec(engine.registry(), settings);
  const std::string resolved = detail::pipeline_text(spec, folder);
  std::vector<fs::path> inputs{spec.data.file, settings.file, spec.positives};
  std::ranges::copy(spec.verified_sheets, std::back_inserter(inputs));
  // A rerun of the folder's own pipeline.yaml has no need to write over its input.
  std::error_code absent;
  const bool is_rerun = fs::equivalent(settings.file, folder / "pipeline.yaml", absent) &&
                        (runtime::read_file(settings.file) == resolved ||
                         (settings.changes.empty() && fs::exists(folder / "model.propense")));
  detail::ResultFolder out(folder, inputs, is_rerun ? "" : resolved, spec.report);

  const fitting::Stopwatch reading;
  Notices of_sheets;
  const auto rounds = review::read_sheets(
      spec.verified_sheets, spec.data.id.empty() ? "row" : spec.data.id, engine.pool(), of_sheets);
  tables::Budget budget = detail::budget_of(spec);
  for (const review::Round& round : rounds) {
    for (const auto& entry : round.entries) budget.kept_ids.emplace(tables::bare_id(entry.id));
  }
  tables::Dataset data = detail::read_study(spec, engine.pool(), &budget);
  if (data.sampling && !rounds.empty() && review::Cases(data, spec.data.design).by_position()) {
    throw InputError(spec.data.source_name() +
                     ": the table does not fit in memory, and sheets for a sample of it need an "
                     "--id that tells every row apart, or none");
  }
  std::ranges::move(of_sheets, std::back_inserter(data.warnings));
  std::ranges::move(dropped_entries(settings, spec), std::back_inserter(data.warnings));
  if (auto warning = unused_review(spec, folder)) data.warnings.push_back(std::move(*warning));
  const double read_seconds = reading.seconds();
  const fitting::Fit fit = fitting::fit(engine, spec, std::move(data), [&](tables::Dataset& rows) {
    review::add_rounds(rows, spec.data.design, rounds);
  });
  const fitting::Stopwatch analysing;
  auto summary = inference::summarise(engine, fit);
  if (!rounds.empty()) summary.review = review::progress_of(summary, rounds, 0);
  return detail::to_text(out.write(summary,
                                   {{"read", read_seconds},
                                    {"encode", fit.encode_seconds},
                                    {"fit", fit.fit_seconds},
                                    {"analysis", analysing.seconds()}},
                                   engine.pool()));
}

}  // namespace propense
