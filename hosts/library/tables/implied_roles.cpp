#include "tables/implied_roles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/encoder.hpp"

namespace propense::tables {
namespace {

// A form has no marks between its words, and a final * is any ending.
std::vector<std::string> named_like(std::span<const std::string> names,
                                    std::initializer_list<std::string_view> forms) {
  std::vector<std::string> found;
  for (const std::string& name : names) {
    std::string word = folded(name);
    std::erase_if(word, [](char c) { return c == '_' || c == ' ' || c == '.' || c == '-'; });
    const auto fits = [&](std::string_view form) {
      return form.ends_with('*') ? word.starts_with(form.substr(0, form.size() - 1)) : word == form;
    };
    if (std::ranges::any_of(forms, fits)) found.push_back(name);
  }
  return found;
}

void take_readers_roles(const Layout& layout, DataSpec& spec) {
  DataSpec stated = spec;
  stated.by.clear();
  const auto settled = names_in(stated);
  stated.keep = stated.class_features = stated.propensity_features = {};
  const auto typed = names_in(stated);
  for (std::size_t j = 0; j < layout.names.size(); ++j) {
    const std::string& name = layout.names[j];
    const std::string& role = layout.columns[j].role;
    if (role.empty() || lists(role == "text" ? typed : settled, name)) continue;
    if (role == "id" && (spec.id.empty() || spec.group.empty())) {
      (spec.id.empty() ? spec.id : spec.group) = name;
      if (spec.label_per == LabelPer::guess) spec.label_per = LabelPer::whole_case;
    } else {
      (role == "text" ? spec.text : spec.show).push_back(name);
    }
  }
}

Notices take_survey_roles(const Layout& layout, DataSpec& spec) {
  const auto stated = names_in(spec);
  const auto is_settled = [&](const std::string& name) {
    return lists(stated, name) || (spec.earlier && spec.earlier->source_named(name) != nullptr);
  };
  const auto unstated = [&](std::initializer_list<std::string_view> forms) {
    auto names = named_like(layout.names, forms);
    std::erase_if(names, is_settled);
    return names;
  };
  auto weights = unstated({"surveyweight*", "surveywt", "surveywgt", "sampleweight",
                           "sampleweights", "samplewt", "samplingw*", "designweight", "pweight",
                           "perwt", "pwgtp", "wtmec*", "wtint*", "llcpwt"});
  if (!layout.weight.empty() && !is_settled(layout.weight)) weights = {layout.weight};
  const auto strata = unstated({"stratum", "strata", "sdmvstra", "ststr"});
  const auto clusters = unstated({"psu", "sdmvpsu"});
  const bool has_design =
      !(spec.strata + spec.cluster).empty() || (!strata.empty() && !clusters.empty());
  const bool is_survey = has_design || !spec.weight.empty() || !weights.empty();

  Notices notices;
  if (spec.weight.empty() && weights.empty()) {
    weights = unstated({"weights", "finalweight", "finalwt", "finalwgt", "wgt", "fnlwgt"});
    // Beside a height, a weight is a body's.
    if (named_like(layout.names, {"height*", "ht", "bmi"}).empty())
      std::ranges::move(unstated({"weight", "wt"}), std::back_inserter(weights));
    if (!has_design) {
      for (const auto& name : std::exchange(weights, {}))
        notices.push_back({"named_like_weight", {}, name});
    }
  }
  const auto adopt = [&](std::string& column, const std::vector<std::string>& names,
                         const char* key, const char* what) {
    if (!column.empty() || names.empty()) return;
    if (names.size() > 1 || !is_survey) {
      fail_in(
          spec.source_name(),
          fmt::format("column {} may be a survey's {}; give {} if it is, {} if it is a feature, or "
                      "name it in {}",
                      runtime::in_quotes(names[0]), what, runtime::setting(key, names[0]),
                      runtime::setting("data.keep", names[0]), runtime::setting("data.ignore")));
    }
    column = names[0];
    notices.push_back({"survey_column", {{"role", std::string(what)}}, column});
  };
  adopt(spec.weight, weights, "data.weight", "weight");
  // As a feature, a stratum only makes the intervals err on the wide side.
  if (is_survey) adopt(spec.strata, strata, "data.strata", "stratum");
  adopt(spec.cluster, clusters, "data.cluster", "cluster");
  return notices;
}

}  // namespace

Notices take_implied_roles(const Layout& layout, DataSpec& spec) {
  take_readers_roles(layout, spec);
  return spec.finds_survey && !layout.sparse ? take_survey_roles(layout, spec) : Notices();
}

}  // namespace propense::tables
