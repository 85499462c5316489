#include "review/chooser.hpp"

#include "propense/random.hpp"

namespace propense::review {
namespace {

runtime::Matrix features_of(std::span<const Candidate> candidates, const runtime::Matrix& table,
                            std::span<const inference::HiddenList::Row> leaders) {
  runtime::Matrix x = inference::empty_like(table);
  for (const Candidate& candidate : candidates) {
    const std::int64_t row = candidate.row;
    inference::append_row(x, row < table.rows ? inference::entries_of(table, row)
                                              : leaders[row - table.rows].features);
  }
  return x;
}

// Candidates whose groups are not known make one of their own.
std::vector<std::int64_t> groups_of(std::span<const Candidate> candidates, std::size_t groupings) {
  std::size_t unknown = 0;
  for (const Candidate& candidate : candidates) {
    for (const auto group : candidate.groups) unknown = std::max(unknown, group + 1);
  }
  std::vector<std::int64_t> groups;
  for (const Candidate& candidate : candidates) {
    groups.insert(groups.end(), candidate.groups.begin(), candidate.groups.end());
    groups.insert(groups.end(), groupings - candidate.groups.size(), unknown);
  }
  return groups;
}

}  // namespace

Chooser chooser_of(const fitting::Fit& fit, Notices* warnings,
                   std::span<const inference::HiddenList::Row> leaders) {
  return [&fit, warnings, leaders](std::span<const Candidate> candidates, const Order& order) {
    const char* goal = name_of(order.goal);
    runtime::Instance chooser(fit.model.method.engine(), fit.model.review(goal).chooser,
                              derive_seed(fit.model.spec.seed, "chooser", fit.draws.size()));
    const auto column = [&](double Candidate::*member) {
      std::vector<double> values(candidates.size());
      std::ranges::transform(candidates, values.begin(), member);
      return values;
    };
    const runtime::Matrix x = chooser.can(PROPENSE_CAN_NEEDS_FEATURES)
                                  ? features_of(candidates, fit.x, leaders)
                                  : runtime::Matrix::dense(std::ssize(candidates), 0);
    const propense_matrix view = x.view();
    const Prices prices(candidates, order);
    const auto groupings = std::ssize(candidates[0].groups);
    auto weights =
        chooser.choose({sizeof(propense_chooser_input), &view, goal,
                        column(&Candidate::p_hidden).data(), column(&Candidate::count).data(),
                        column(&Candidate::value).data(), column(&Candidate::cost).data(),
                        prices.each.data(), prices.budget, groups_of(candidates, groupings).data(),
                        groupings, column_info_for(view, fit.evidence.column_infos)});
    if (warnings != nullptr) fitting::add_component_warnings(*warnings, chooser.warnings());
    return weights;
  };
}

}  // namespace propense::review
