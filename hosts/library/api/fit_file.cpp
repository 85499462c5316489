#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "propense/jobs.hpp"
#include "runtime/text.hpp"
#include "study/study.hpp"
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

}  // namespace

std::string fit_file(const Session& session, const Pipeline& pipeline, const fs::path& folder) {
  runtime::Engine& engine = detail::Access::engine(session);
  const detail::PipelineState& settings = detail::Access::state(pipeline);
  auto spec = study::located_spec(engine.registry(), settings.config, settings.file);
  const Notices dropped = dropped_entries(settings, spec);
  return detail::to_text(
      study::Study::fit(engine, spec, {folder, settings.file, settings.changes.empty()}, dropped)
          .save());
}

std::string review_folder(const Session& session, const fs::path& folder,
                          const Pipeline& settings) {
  runtime::Config changes = detail::Access::state(settings).config;
  study::Request request;
  if (const auto* rows = changes.find("rows")) request.rows = rows->as_integer("rows");
  if (const auto* goal = changes.find("goal")) request.goal = goal->as_text("goal");
  if (changes.find("seed") != nullptr) request.seed = fitting::version_checked_seed(changes);
  const bool draws = changes.find("rows") != nullptr;
  for (const char* key : {"rows", "goal", "seed"}) changes.erase(key);
  auto opened = study::Study::open(detail::Access::engine(session), folder, changes);
  if (draws) opened.draw(request);
  return detail::to_text(opened.save());
}

}  // namespace propense
