#include "fitting/copies.hpp"

#include <fmt/format.h>

#include <bit>
#include <unordered_map>

#include "propense/errors.hpp"
#include "propense/random.hpp"

namespace propense::fitting {

std::uint64_t pattern_of(const runtime::Matrix& x, std::int64_t row) {
  std::uint64_t hash = 0;
  runtime::for_each_entry(x.view(), row, [&](std::uint64_t column, double value) {
    if (value == 0) return;
    hash += mix_bits(column << 32 | std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  });
  return hash;
}

std::vector<double> find_copies(const runtime::Matrix& x, const tables::RowFacts& facts) {
  // More rows than this are many cases that look alike, and not one that is listed again and again.
  constexpr std::int64_t most_listings = 20;
  struct Alike {
    std::int64_t first = 0;
    std::int64_t rows = 0;
  };
  std::array<std::unordered_map<std::uint64_t, Alike>, 2> by_label;
  const auto gather = [&](int label) {
    for (std::int64_t row = 0; row < x.rows; ++row) {
      if (facts.label[row] != label) continue;
      ++by_label[label].try_emplace(pattern_of(x, row), Alike{row}).first->second.rows;
    }
  };
  const auto is_listed_again = [](const Alike& alike) {
    return alike.rows > 1 && alike.rows <= most_listings;
  };
  gather(1);
  const auto repeated = std::ranges::count_if(
      by_label[1], [&](const auto& entry) { return is_listed_again(entry.second); });
  if (repeated == 0) return {};
  gather(0);
  const auto disagreeing = std::ranges::count_if(
      by_label[1], [&](const auto& entry) { return by_label[0].contains(entry.first); });
  if (repeated <= 2 * disagreeing) return {};

  std::vector<double> copy_of(x.rows);
  for (std::int64_t row = 0; row < x.rows; ++row) {
    const Alike& alike = by_label[facts.label[row] == 1 ? 1 : 0].at(pattern_of(x, row));
    copy_of[row] = static_cast<double>(is_listed_again(alike) ? alike.first : row);
  }
  return copy_of;
}

Notices find_stacked_twins(const runtime::Matrix& x, const tables::Dataset& data,
                           tables::DataSpec& spec) {
  if (spec.design != tables::Design::unstated || !spec.group.empty() || spec.earlier) return {};
  // For each labeled pattern, how many unlabeled rows have it; and then the same for the others.
  std::unordered_map<std::uint64_t, int> twins;
  std::unordered_map<std::uint64_t, int> others;
  const auto& labels = data.facts.label;
  for (std::int64_t row = 0; row < x.rows; ++row) {
    if (labels[row] == 1) twins[pattern_of(x, row)];
  }
  for (std::int64_t row = 0; row < x.rows; ++row) {
    const auto found = labels[row] == 0 ? twins.find(pattern_of(x, row)) : twins.end();
    if (found != twins.end()) ++found->second;
  }
  const auto with_more_than = [](const auto& patterns, int rows) {
    return std::ranges::count_if(patterns, [&](const auto& entry) { return entry.second > rows; });
  };
  const auto paired = with_more_than(twins, 0) - with_more_than(twins, 1);
  const double share = static_cast<double>(paired) / static_cast<double>(twins.size());
  // By coincidence, some would have several twins, and other rows would have them too.
  if (paired < 10 || share < 0.3 || paired < 4 * with_more_than(twins, 1)) return {};
  for (std::int64_t row = 0; row < x.rows; ++row) {
    if (const auto pattern = pattern_of(x, row); !twins.contains(pattern)) ++others[pattern];
  }
  if (share * static_cast<double>(others.size()) <
      5 * static_cast<double>(with_more_than(others, 1)))
    return {};
  if (share < 0.8) {
    throw InputError(fmt::format(
        "{}: {} labeled rows have an unlabeled twin with the same features; give {} if a list of "
        "positives was stacked on a sample of everyone, or {} if the twins are other cases",
        spec.source_name(), paired, runtime::setting("data.design", "case-control"),
        runtime::setting("data.design", "one-sample")));
  }
  spec.design = tables::Design::case_control;
  return {{"stacked_twins", {{"rows", paired}}}};
}

}  // namespace propense::fitting
