#include "tables/cases.hpp"

#include <algorithm>
#include <unordered_map>

#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

// NaN for a row that is a case of its own.
double case_name(const Dataset& data, std::int64_t row) {
  if (!data.facts.group.empty()) return data.facts.group[row];
  return data.ids.empty() ? std::nan("") : name_code(data.ids[row]);
}

}  // namespace

Notices group_repeated_ids(Dataset& data) {
  if (!data.facts.group.empty()) return {};
  std::vector<double> codes(data.ids.size());
  std::vector<std::pair<double, std::int64_t>> sorted;
  for (std::int64_t row = 0; row < data.ids.size(); ++row) {
    codes[row] = name_code(data.ids[row]);
    if (!std::isnan(codes[row])) sorted.emplace_back(codes[row], row);
  }
  std::ranges::sort(sorted);
  std::int64_t repeats = 0;
  std::int64_t first = data.rows;
  for (std::size_t k = 1; k < sorted.size(); ++k) {
    const auto& [code, row] = sorted[k];
    if (code != sorted[k - 1].first || data.ids[row] != data.ids[sorted[k - 1].second]) continue;
    ++repeats;
    first = std::min(first, row);
  }
  if (repeats == 0) return {};
  data.facts.group = std::move(codes);
  return {
      {"repeated_ids",
       {{"rows", counted(repeats, "row")}, {"cell", Notice::Cell{std::string(data.ids[first])}}},
       data.id_name}};
}

bool has_one_label_per_case(const Dataset& data) {
  const auto& labels = data.facts.label;
  if (data.facts.group.empty() ||
      std::ranges::none_of(labels, [](double s) { return std::isnan(s); }))
    return false;
  struct Seen {
    std::int64_t rows = 0;
    std::int64_t label_at = -1;
  };
  std::unordered_map<double, Seen> cases;
  for (std::int64_t row = 0; row < data.rows; ++row) {
    if (std::isnan(data.facts.group[row])) continue;
    Seen& seen = cases[data.facts.group[row]];
    if (!std::isnan(labels[row]) && std::exchange(seen.label_at, seen.rows) >= 0) return false;
    ++seen.rows;
  }
  std::erase_if(cases,
                [](const auto& one) { return one.second.rows < 2 || one.second.label_at < 0; });
  const auto comes_first = [](const auto& one) { return one.second.label_at == 0; };
  if (std::ranges::count(labels, 0.0) > 0) return !cases.empty();
  return cases.size() >= 5 && std::ranges::all_of(cases, comes_first);
}

void add_labeled_cases(const Dataset& data, Cases& labeled) {
  for (std::int64_t row = 0; row < std::ssize(data.facts.label); ++row) {
    if (data.facts.label[row] != 1) continue;
    if (const double name = case_name(data, row); !std::isnan(name)) labeled.insert(name);
  }
}

std::int64_t fill_blank_labels(Dataset& data, const Cases& labeled) {
  std::int64_t filled = 0;
  double in_table = 0;
  for (std::int64_t row = 0; row < std::ssize(data.facts.label); ++row) {
    double& label = data.facts.label[row];
    if (!std::isnan(label)) continue;
    label = !labeled.empty() && labeled.contains(case_name(data, row)) ? 1 : 0;
    filled += label == 1 ? 1 : 0;
    if (data.sampling) in_table += label * data.sampling->counts[row];
  }
  if (data.sampling) data.sampling->table_labeled += std::llround(in_table);
  return filled;
}

}  // namespace propense::tables
