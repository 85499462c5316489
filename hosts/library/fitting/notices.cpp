#include "fitting/notices.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "runtime/text.hpp"
#include "tables/cells/words.hpp"

namespace propense::fitting {
namespace {

void notice_design_columns(const Fit& fit, Notices& warnings) {
  struct Suspect {
    const char* code;
    std::vector<std::string_view> names;  // without marks between words; a final * is any ending
  };
  static const std::vector<Suspect> suspects{
      {"named_like_weight",
       {"weight", "weights", "surveyw*", "samplew*", "samplingw*", "designw*", "finalw*", "pweight",
        "wgt", "wt", "fnlwgt", "perwt", "pwgtp", "wtmec*", "wtint*", "llcpwt"}},
      {"named_like_cluster", {"psu", "sdmvpsu"}},
      {"named_like_stratum", {"stratum", "strata", "sdmvstra"}}};
  const tables::DataSpec& spec = fit.model.spec.data;
  std::vector<std::string> names;
  for (const auto& column : fit.data.features.columns) {
    names.push_back(tables::folded(column.name));
    std::erase_if(names.back(),
                  [](char c) { return c == '_' || c == ' ' || c == '.' || c == '-'; });
  }
  // Beside a height, a weight is a body's.
  const bool has_height =
      std::ranges::any_of(names, [](const auto& n) { return n.starts_with("height"); });
  for (std::size_t j = 0; j < names.size(); ++j) {
    const std::string& name = fit.data.features.columns[j].name;
    if (tables::lists(spec.numeric, name) || tables::lists(spec.categorical, name)) continue;
    if (has_height && (names[j] == "weight" || names[j] == "wt")) continue;
    const auto fits = [&](std::string_view form) {
      return form.ends_with('*') ? names[j].starts_with(form.substr(0, form.size() - 1))
                                 : names[j] == form;
    };
    for (const auto& [code, forms] : suspects) {
      if (std::ranges::any_of(forms, fits)) warnings.push_back({code, {}, name});
    }
  }
}

// A list of positives that was stacked on a table which holds them already.
void notice_twins(const Fit& fit, Notices& warnings) {
  if (fit.model.spec.data.design != tables::Design::unstated) return;
  // For each labeled pattern, how many unlabeled rows have it.
  std::unordered_map<std::uint64_t, int> twins;
  const auto& labels = fit.data.facts.label;
  for (std::int64_t row = 0; row < fit.x.rows; ++row) {
    if (labels[row] == 1) twins[pattern_of(fit.x, row)];
  }
  for (std::int64_t row = 0; row < fit.x.rows; ++row) {
    const auto found = labels[row] == 0 ? twins.find(pattern_of(fit.x, row)) : twins.end();
    if (found != twins.end()) ++found->second;
  }
  // By coincidence, some would have several.
  const auto one =
      std::ranges::count_if(twins, [](const auto& entry) { return entry.second == 1; });
  const auto more =
      std::ranges::count_if(twins, [](const auto& entry) { return entry.second > 1; });
  if (one < 10 || 5 * one < std::ssize(twins) || one < 4 * more) return;
  warnings.push_back({"stacked_twins", {{"rows", one}}});
}

void notice_cases(const Fit& fit, Notices& warnings) {
  std::int64_t repeats = 0;
  for (std::int64_t row = 0; row < fit.x.rows; ++row)
    repeats += fit.study.case_of(row) != row ? 1 : 0;
  const runtime::Spec* unweighted = fit.model.spec.method.refusing_weights();
  if (fit.evidence.groups_are_copies && 10 * repeats >= fit.x.rows) {
    warnings.push_back({"exact_copies", {{"rows", tables::counted(repeats, "row")}}});
  } else if (repeats > 0 && !fit.evidence.groups_are_copies && unweighted != nullptr) {
    warnings.push_back({"groups_unweighted", {{"component", unweighted->label()}}});
  }
}

void notice_full_labeling(const Fit& fit, Notices& warnings) {
  const bool is_estimated = !fit.scores.propensity.empty() && !fit.model.spec.gives_level() &&
                            !fit.rests_on_checks() && !fit.study.is_case_control();
  if (!is_estimated || !fit.data.facts.group.empty() || fit.level.label_frequency() < 0.88) return;
  warnings.push_back({"nearly_all_labeled", {{"percent", 100 * fit.level.label_frequency()}}});
}

}  // namespace

Notices notices(const Fit& fit) {
  Notices warnings;
  notice_design_columns(fit, warnings);
  notice_twins(fit, warnings);
  notice_cases(fit, warnings);
  notice_full_labeling(fit, warnings);
  if (const auto lone = fit.study.lone_clusters(); lone > 0) {
    warnings.push_back({"lone_clusters", {{"strata", lone}, {"have", lone == 1 ? "has" : "have"}}});
  }
  if (fit.study.is_case_control() && !fit.model.spec.method.propensity &&
      !fit.model.spec.gives_level()) {
    warnings.push_back({"only_ranks", {{"method", Notice::Name{fit.model.spec.method.name}}}});
  }
  return warnings;
}

}  // namespace propense::fitting
