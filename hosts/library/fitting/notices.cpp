#include "fitting/notices.hpp"

#include "tables/cells/words.hpp"

namespace propense::fitting {
namespace {

void notice_cases(const Fit& fit, Notices& warnings) {
  std::int64_t repeats = 0;
  for (std::int64_t row = 0; row < fit.x.rows; ++row)
    repeats += fit.design.case_of(row) != row ? 1 : 0;
  const runtime::Spec* unweighted = fit.model.spec.method.refusing_weights();
  if (fit.evidence.groups_are_copies && 10 * repeats >= fit.x.rows) {
    warnings.push_back({"exact_copies", {{"rows", tables::counted(repeats, "row")}}});
  } else if (repeats > 0 && !fit.evidence.groups_are_copies && unweighted != nullptr) {
    warnings.push_back({"groups_unweighted", {{"component", unweighted->label()}}});
  }
}

void notice_full_labeling(const Fit& fit, Notices& warnings) {
  const bool is_estimated = !fit.scores.propensity.empty() && !fit.model.spec.gives_level() &&
                            !fit.rests_on_checks() && !fit.design.is_case_control();
  if (!is_estimated || !fit.data.facts.group.empty() || fit.level.label_frequency() < 0.88) return;
  warnings.push_back({"nearly_all_labeled", {{"percent", 100 * fit.level.label_frequency()}}});
}

}  // namespace

void add_notices_of(Fit& fit) {
  Notices& warnings = fit.warnings;
  notice_cases(fit, warnings);
  notice_full_labeling(fit, warnings);
  if (const auto lone = fit.design.lone_clusters(); lone > 0) {
    warnings.push_back({"lone_clusters", {{"strata", lone}, {"have", lone == 1 ? "has" : "have"}}});
  }
  if (fit.design.is_case_control() && !fit.model.spec.method.propensity &&
      !fit.model.spec.gives_level()) {
    warnings.push_back({"only_ranks", {{"method", Notice::Name{fit.model.spec.method.name}}}});
  }
  const auto [least, most] = std::ranges::minmax(fit.scores.p_positive);
  if (least > 0.5) {
    warnings.push_back({"all_positive", {}});
  } else if (most - least < 1e-9) {
    warnings.push_back({"constant_scores", {}});
  }
}

}  // namespace propense::fitting
