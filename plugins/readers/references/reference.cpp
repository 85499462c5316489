#include "references/reference.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "kit/protocol.hpp"

namespace propense::readers {
namespace {

constexpr std::string_view digits = "0123456789";

struct TaggedLine {
  std::string_view tag, value;
};

// "TI  - A title". Some programs are careless with the spaces.
std::optional<TaggedLine> tagged(std::string_view line) {
  const auto size = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
  const auto dash = line.find_first_not_of(' ', size);
  if (size < 2 || size > 4 || line[0] <= '9' || dash > 5 || line[dash] != '-') return std::nullopt;
  const bool has_space_after = dash + 1 == line.size() || line[dash + 1] == ' ';
  if (dash < 3 || (dash == size && size < 4) || (!has_space_after && dash < size + 2))
    return std::nullopt;
  return TaggedLine{line.substr(0, size), trimmed(line.substr(dash + 1))};
}

std::string doi_in(std::string_view text) {
  const std::string lower = name_key(text);
  for (auto at = lower.find("10."); at != std::string::npos; at = lower.find("10.", at + 1)) {
    const auto slash = lower.find_first_not_of("0123456789.", at + 3);
    if (slash == std::string::npos || slash == at + 3) continue;
    std::string doi = lower.substr(at, lower.find(' ', at) - at);
    for (auto escape = doi.find('%'); escape != doi.npos; escape = doi.find('%', escape + 1)) {
      const std::string hex = doi.substr(escape + 1, 2);
      if (hex.size() == 2 && hex[0] >= '2' && hex[0] <= '7' &&
          std::isxdigit(static_cast<unsigned char>(hex[1])) != 0)
        doi.replace(escape, 3, 1, static_cast<char>(std::stoi(hex, nullptr, 16)));
    }
    if (doi.size() > slash - at && doi[slash - at] == '/')
      return doi.substr(0, doi.find_last_not_of(".,;") + 1);
  }
  return "";
}

}  // namespace

std::string Reference::joined(std::initializer_list<std::string_view> tags,
                              std::string_view between) const {
  for (const auto tag : tags) {
    const auto found = values.find(tag);
    if (found == values.end()) continue;
    std::string text;
    for (const std::string& value : found->second) {
      if (!value.empty()) text.append(text.empty() ? "" : between).append(value);
    }
    if (!text.empty()) return text;
  }
  return "";
}

std::string Reference::title() const {
  return joined({"TI", "T1", "CT", "BTI", "BT", "TT", "ST"}, " ");
}

std::string Reference::journal() const {
  return joined({"JT", "JF", "T2", "JO", "JA", "J2", "TA"});
}

std::string Reference::year() const {
  for (const std::string_view tag : {"PY", "Y1", "YR", "DP", "DA"}) {
    const std::string date = joined({tag}) + " ";
    for (std::size_t at = 0, end = 0; (at = date.find_first_of(digits, end)) != date.npos;) {
      end = date.find_first_not_of(digits, at);
      if (end - at == 4 || end - at == 8) return date.substr(at, 4);
    }
  }
  return "";
}

std::string Reference::doi() const {
  for (const std::string tag : {"DO", "DOI", "DI", "LID", "AID", "M3", "L3", "UR", "L2"}) {
    if (!values.contains(tag)) continue;
    for (const std::string& value : values.at(tag)) {
      const bool is_other_link = value.starts_with("http") && value.find("doi.org/") == value.npos;
      if (is_other_link && !tag.starts_with('D')) continue;
      if (auto doi = doi_in(value); !doi.empty() && !value.ends_with("[pii]")) return doi;
    }
  }
  return "";
}

std::string Reference::decision() const {
  const std::string notes = joined({"N1"});
  const auto has = [&](const char* words) { return notes.find(words) != std::string::npos; };
  const bool is_in = has("ASReview_relevant") || has("=>\"Included\"");
  const bool is_out = has("ASReview_irrelevant") || has("=>\"Excluded\"");
  return is_in == is_out ? "" : is_in ? "yes" : "no";
}

// A record of RIS runs to ER, and one of MEDLINE from PMID to the next. Databases write all
// sorts of things between them.
std::vector<Reference> references_in(std::string_view text) {
  enum class Within { nothing, ris, medline } within = Within::nothing;
  std::vector<Reference> all;
  std::vector<std::string>* last = nullptr;
  bool lists_items = false;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);  // where two files were joined
    auto own = tagged(line);
    // Within RIS, "HIV - a review" goes on with the line before.
    if (own && within == Within::ris && own->tag.size() > 2 && own->tag != "DOI") own.reset();
    if (!own) {
      line = trimmed(line);
      if (within == Within::medline && line.empty()) last = nullptr;
      if (within == Within::nothing || last == nullptr || line.empty()) continue;
      if (lists_items && within == Within::ris) last->emplace_back();
      last->back().append(last->back().empty() ? "" : " ").append(line);
    } else if (own->tag == "ER") {
      within = Within::nothing;
    } else {
      const bool starts =
          own->tag == "PMID" ||
          (own->tag == "TY" && (within != Within::ris || all.back().values.contains("TY")));
      if (starts || within == Within::nothing) {
        all.emplace_back();
        within = own->tag == "PMID" ? Within::medline : Within::ris;
      }
      last = &all.back().values[std::string(own->tag)];
      last->emplace_back(own->value);
      lists_items = own->tag == "KW" || own->tag == "AU" || own->tag == "UR";  // as EndNote writes
    }
  }
  if (all.empty()) throw Refusal("it holds no references: no line starts with 'TY  -' or 'PMID-'");
  if (within == Within::ris)
    throw Refusal("the file is cut short: its last reference has no line 'ER  -'");
  return all;
}

}  // namespace propense::readers
