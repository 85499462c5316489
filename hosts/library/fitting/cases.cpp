#include "fitting/cases.hpp"

#include <fmt/format.h>

#include <array>
#include <unordered_map>

#include "propense/errors.hpp"
#include "runtime/call.hpp"

namespace propense::fitting {

Notices find_stacked_twins(const runtime::Matrix& x, const tables::Dataset& data,
                           tables::DataSpec& spec) {
  if (spec.design != tables::Design::unstated || !spec.group.empty() || spec.earlier) return {};
  // For each labeled pattern, how many unlabeled rows have it; and then the same for the others.
  std::array<std::unordered_map<std::uint64_t, int>, 2> by_label;
  auto& [others, twins] = by_label;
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

std::optional<Level> level_in_cases(const Fit& fit) {
  const Study& study = fit.study;
  if (!study.cases_share_a_class()) return std::nullopt;
  std::vector<double> sizes(fit.data.rows);
  for (std::int64_t row = 0; row < fit.data.rows; ++row) ++sizes[study.case_of(row)];
  if (std::ranges::max(sizes) == 1) return std::nullopt;
  const auto hidden = fit.hidden_by_row();
  Level level;
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    const double part = study.counts()[row] / sizes[study.case_of(row)];
    level.population += part;
    level.labeled += part * fit.data.facts.label[row];
    level.hidden += part * hidden[row];
  }
  return level;
}

}  // namespace propense::fitting
