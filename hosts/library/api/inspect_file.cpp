#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "propense/jobs.hpp"
#include "tables/inspection.hpp"

namespace propense {

std::string inspect_file(const Session& session, const Pipeline& settings) {
  const detail::PipelineState& state = detail::Access::state(settings);
  state.config.expect_keys("", {"data"});
  const auto file = detail::data_file(state);
  auto spec = tables::DataSpec::from_config(*state.config.find("data"), "data");
  spec.file = file;
  return detail::to_text(tables::inspect(spec, detail::Access::engine(session).pool()));
}

}  // namespace propense
