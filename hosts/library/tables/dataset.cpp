#include "tables/dataset.hpp"

#include <unordered_map>

#include "runtime/text.hpp"

namespace propense::tables {

std::string_view bare_id(std::string_view id) {
  id = runtime::trimmed(id);
  if (id.starts_with('\'')) id.remove_prefix(1);
  while (id.size() > 1 && id.starts_with('0')) id.remove_prefix(1);
  return id;
}

std::vector<std::vector<std::int64_t>> rows_with(const TextList& ids, const Dataset& data) {
  std::unordered_map<std::string_view, std::vector<std::int64_t>> alike;
  for (std::int64_t i = 0; i < ids.size(); ++i) alike[bare_id(ids[i])];
  for (std::int64_t row = 0; row < data.rows; ++row) {
    const auto found = alike.find(bare_id(data.id(row)));
    if (found != alike.end()) found->second.push_back(row);
  }
  std::vector<std::vector<std::int64_t>> matches;
  for (std::int64_t i = 0; i < ids.size(); ++i) {
    const auto& candidates = alike.at(bare_id(ids[i]));
    auto exact = candidates;
    std::erase_if(exact, [&](std::int64_t row) { return data.id(row) != ids[i]; });
    matches.push_back(exact.empty() ? candidates : exact);
  }
  return matches;
}

}  // namespace propense::tables
