#include "tables/dataset.hpp"

#include <unordered_map>

#include "runtime/text.hpp"
#include "tables/cells/numbers.hpp"
#include "tables/cells/words.hpp"

namespace propense::tables {

std::string_view bare_id(std::string_view id) {
  id = runtime::trimmed(id);
  if (id.starts_with('\'')) id.remove_prefix(1);
  const auto mark = id.find_first_not_of("-0123456789");
  if (mark > 0 && mark != id.npos && id.substr(mark) == ".0") id = id.substr(0, mark);
  while (id.size() > 1 && id.starts_with('0')) id.remove_prefix(1);
  return id;
}

std::vector<std::vector<std::int64_t>> rows_with(const TextList& ids, const Dataset& data) {
  // R writes 100000 as 1e+05, and a spreadsheet may write 1,000.00.
  const auto key_of = [](std::string_view written) {
    std::string id = folded(written);
    if (id.starts_with("doi:") || id.find("doi.org/") != id.npos) id.erase(0, id.find("10."));
    const bool may_be_dressed = id.find_first_of(".,+") != id.npos;
    const auto number = may_be_dressed ? parse_any_number(id) : std::nullopt;
    const bool is_whole = number && number->unit.empty() &&
                          number->value == std::floor(number->value) &&
                          std::abs(number->value) < inexact_integers;
    return is_whole ? number_text(number->value) : std::string(bare_id(id));
  };
  std::unordered_map<std::string, std::vector<std::int64_t>> alike;
  for (std::int64_t i = 0; i < ids.size(); ++i) alike[key_of(ids[i])];
  for (std::int64_t row = 0; row < data.rows; ++row) {
    const auto found = alike.find(key_of(data.id(row)));
    if (found != alike.end()) found->second.push_back(row);
  }
  std::vector<std::vector<std::int64_t>> matches;
  for (std::int64_t i = 0; i < ids.size(); ++i) {
    const auto& candidates = alike.at(key_of(ids[i]));
    auto exact = candidates;
    std::erase_if(exact, [&](std::int64_t row) { return data.id(row) != ids[i]; });
    matches.push_back(exact.empty() ? candidates : exact);
  }
  return matches;
}

}  // namespace propense::tables
