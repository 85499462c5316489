// The reader of RIS and of MEDLINE: a row for each reference. The host gives it UTF-8.
#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "kit/cells.hpp"
#include "kit/protocol.hpp"
#include "references/reference.hpp"

namespace propense::readers {

void read(const Request& request) {
  std::ostringstream text;
  text << std::ifstream(request.file, std::ios::binary).rdbuf();
  const auto references = references_in(text.view());

  Description description{.rows = std::ssize(references)};
  description.columns.push_back({.name = "reference", .role = "id"});
  std::vector<std::vector<std::string>> cells{names_of(references)};
  const auto add = [&](const std::string& name, const std::string& role, const auto& cell_of) {
    auto& own = cells.emplace_back(references.size());
    std::ranges::transform(references, own.begin(), cell_of);
    const bool is_empty = std::ranges::all_of(own, &std::string::empty);
    description.columns.push_back({.name = name, .role = is_empty ? "show" : role});
  };
  add("title", "text", &Reference::title);
  add("abstract", "text", &Reference::abstract);
  add("authors", "show", &Reference::authors);
  add("year", "show", &Reference::year);
  add("journal", "show", &Reference::journal);
  add("doi", "show", &Reference::doi);
  if (!std::ranges::all_of(references, &std::string::empty, &Reference::decision))
    add("included", "show", &Reference::decision);
  if (lists(request.named, "keywords"))
    add("keywords", "", [](const Reference& one) { return one.joined({"KW", "MH", "OT"}); });
  std::set<std::string> tags;
  for (const Reference& one : references) {
    for (const auto& [tag, values] : one.values) tags.insert(tag);
  }
  for (const std::string& tag : tags) {
    if (tag != "DOI" && lists(request.named, tag))
      add(tag, "", [&](const Reference& one) { return one.joined({tag}); });
  }
  send(description);

  RowWriter out(false, request.allowance(10));
  for (std::size_t row = 0; row < references.size(); ++row) {
    for (const auto& column : cells) out.text(column[row]);
    out.end_row();
  }
  out.flush();
}

}  // namespace propense::readers
