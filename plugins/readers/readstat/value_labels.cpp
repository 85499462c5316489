#include "readstat/value_labels.hpp"

#include <fmt/format.h>

namespace propense::readers {

Labeling labeling_of(const std::string& column, const LabelSet& labels, const CodesSeen& seen,
                     const Request& request) {
  Labeling labeling;
  std::map<std::string, int> uses;
  for (const auto& [code, label] : labels) ++uses[name_key(label)];
  LabelSet named;
  bool has_bare_codes = false;
  for (const auto& code : seen) {
    const auto label = labels.find(code);
    const bool has_label = label != labels.end() && !name_key(label->second).empty();
    if (lists(request.missing, code) || (has_label && lists(request.missing, label->second))) {
      labeling.cells[code] = "";
    } else if (!has_label) {
      has_bare_codes = true;
    } else {
      // Codes that share a label are still different answers.
      const bool is_shared = uses[name_key(label->second)] > 1;
      named[code] = is_shared ? fmt::format("{} ({})", label->second, code) : label->second;
    }
  }
  if (named.empty() || lists(request.numeric, column)) return labeling;
  labeling.cover = has_bare_codes ? Labeling::Cover::some : Labeling::Cover::all;
  labeling.is_category = !has_bare_codes || lists(request.categorical, column);
  if (labeling.is_category) labeling.cells.merge(named);
  return labeling;
}

}  // namespace propense::readers
