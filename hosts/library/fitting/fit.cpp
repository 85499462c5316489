#include "fitting/fit.hpp"

#include <fmt/format.h>

#include "fitting/copies.hpp"
#include "fitting/level.hpp"
#include "fitting/notices.hpp"
#include "fitting/review_traces.hpp"
#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"
#include "tables/column_info.hpp"

namespace propense::fitting {
namespace {

void check_labels(const tables::DataSpec& spec, const tables::Dataset& data) {
  const auto labeled = std::ranges::count(data.facts.label, 1.0);
  if (spec.label.empty() || (labeled > 0 && labeled < data.rows)) return;
  throw InputError(fmt::format(
      "{}: column {}: {} of the {} rows are labeled; expected both labeled and unlabeled rows",
      spec.source_name(), runtime::in_quotes(spec.label), labeled == 0 ? "none" : "all",
      data.rows));
}

// People label what the checks found. A method that learned those labels would score the found rows
// above the hidden ones that they stand for, so it sees each drawn row as it was when it was drawn.
void show_as_drawn(Evidence& evidence, const Draws& draws, const StudyDesign& design) {
  std::vector<double> labels = evidence.labels;
  std::vector<const Draw*> picked_by(labels.size());
  for (const Draw& draw : draws) {
    for (const auto& pick : draw.picks) {
      const std::int64_t row = pick.row;
      if (row == Draw::gone) continue;
      if (draw.reaches(row)) picked_by[design.unit_of(row)] = &draw;
      if (draw.chances == Draw::Chances::none || !is_class(pick.verdict)) continue;
      evidence.verified.resize(labels.size(), std::nan(""));
      evidence.verified[row] = pick.verdict == Verdict::yes || labels[row] == 1 ? 1 : 0;
    }
  }
  for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
    const Draw* draw = picked_by[design.unit_of(row)];
    if (draw != nullptr && draw->reaches(row)) labels[row] = 0;
  }
  if (std::ranges::count(labels, 1.0) > 0) evidence.labels = std::move(labels);
}

// Of the rows' features and labels, in any order. Of a table that was sampled, only of its counts.
std::uint64_t digest_of(const runtime::Matrix& x, const tables::Dataset& data,
                        const Evidence& evidence) {
  if (const auto& sampling = data.sampling) {
    const auto labeled_since = statistics::sum(data.facts.label) - statistics::sum(evidence.labels);
    return derive_seed(sampling->table_rows, "sample",
                       sampling->table_labeled - std::llround(labeled_since));
  }
  std::uint64_t digest = 0;
  for (std::int64_t row = 0; row < x.rows; ++row)
    digest += mix_bits(pattern_of(x, row) + (evidence.labels[row] == 1 ? 1 : 0));
  return digest;
}

Evidence roles_of(const Model& model) {
  return {.class_columns = model.encoder.columns_of(model.spec.data.class_features),
          .propensity_columns = model.encoder.columns_of(model.spec.data.propensity_features),
          .column_infos = tables::column_infos(model.encoder)};
}

// All but the scores and the level.
Fit prepared(Model model, tables::Dataset data, runtime::Matrix x, const Evidence& roles,
             Draws draws) {
  if (data.facts.group.empty()) data.facts.copy_of = find_copies(x, data.facts);
  StudyDesign design(data.facts, model.spec.data.design);
  labeled_share({.labels = data.facts.label, .weights = data.facts.frequency});  // for its check
  Evidence evidence = design.evidence(model.spec.method);
  show_as_drawn(evidence, draws, design);
  evidence.class_columns = roles.class_columns;
  evidence.propensity_columns = roles.propensity_columns;
  evidence.column_infos = roles.column_infos;
  if (const auto prevalence = given_prevalence(model.spec, design)) {
    evidence.prevalence = design.prevalence_in_fit(*prevalence, evidence);
  }
  auto warnings = data.warnings;
  return {std::move(data),  std::move(x),     std::move(design),  std::move(evidence),
          std::move(model), std::move(draws), std::move(warnings)};
}

// What a user's own fit has, beside the scores.
void describe(Fit& fit) {
  fit.model.profile = profile_of(fit);
  fit.model.profile->digest = digest_of(fit.x, fit.data, fit.evidence);
  add_notices_of(fit);
}

}  // namespace

Fit fit_encoded(Model model, tables::Dataset data, runtime::Matrix x, const Evidence& roles,
                Draws draws) {
  Fit fit = prepared(std::move(model), std::move(data), std::move(x), roles, std::move(draws));
  fit.model.method.fit(fit.x.view(), fit.evidence);
  fit.own_scores = fit.model.own_scores(fit.x);
  keep_the_ranking(fit);
  std::ranges::move(fit.model.method.warnings(), std::back_inserter(fit.own_warnings));
  settle(fit);
  return fit;
}

Fit fit(runtime::Engine& engine, const PipelineSpec& spec, tables::Dataset data, Draws draws) {
  check_labels(spec.data, data);
  const Stopwatch encoding;
  leave_out_review_traces(data, spec.data, draws);
  auto counts = data.sampling ? data.sampling->counts : data.facts.frequency;
  for (std::int64_t row = 0; row < std::ssize(data.facts.weight); ++row) {
    if (data.facts.weight[row] > 0) continue;
    counts.resize(data.rows, 1);
    counts[row] = 0;
  }
  Model model{spec, tables::Encoder::fit(data.features, engine.pool(), {}, counts),
              Method(engine, spec.method, spec.seed)};
  runtime::Matrix x = model.encoder.encode(data.features, engine.pool(), data.warnings);
  if (!spec.labels)
    std::ranges::move(find_stacked_twins(x, data, model.spec.data),
                      std::back_inserter(data.warnings));
  const double encode_seconds = encoding.seconds();
  const Evidence roles = roles_of(model);
  Fit fit = fit_encoded(std::move(model), std::move(data), std::move(x), roles, std::move(draws));
  fit.encode_seconds = encode_seconds;
  fit.fit_seconds = encoding.seconds() - encode_seconds;
  describe(fit);
  return fit;
}

std::optional<Fit> restore(runtime::Engine& engine, const PipelineSpec& spec, Model model,
                           tables::Dataset& data, const Draws& draws) {
  const tables::Table& features = data.features;
  const auto& sources = model.encoder.sources();
  const auto is_same = [](const tables::Column& now, const tables::Encoder::Source& then) {
    return now.name == then.name && now.kind == then.kind;
  };
  if (!std::ranges::equal(features.columns, sources, is_same)) return std::nullopt;
  Notices of_encoding;
  runtime::Matrix x = model.encoder.encode(features, engine.pool(), of_encoding);
  Evidence as_drawn{.labels = data.facts.label};
  show_as_drawn(as_drawn, draws, StudyDesign(data.facts, spec.data.design));
  if (model.profile && model.profile->digest != digest_of(x, data, as_drawn)) return std::nullopt;

  model.spec = spec;
  model.spec.method = model.method.spec();
  std::ranges::move(of_encoding, std::back_inserter(data.warnings));
  const Evidence roles = roles_of(model);
  Fit fit = prepared(std::move(model), std::move(data), std::move(x), roles, draws);
  fit.own_scores = fit.model.own_scores(fit.x);
  take_in(fit, draws);
  return fit;
}

void take_in(Fit& fit, Draws draws) {
  fit.draws = std::move(draws);
  settle(fit);
  describe(fit);
}

void take_in_to_draw(Fit& fit, Draws draws, std::string_view goal) {
  fit.draws = std::move(draws);
  Notices unheard;
  if (fit.checks.emplace(fit.data, fit.design, fit.draws, fit.own_scores, unheard).count() == 0)
    return fit.checks.reset();
  fit.checks->learn_to_rank(fit, goal, unheard);
}

}  // namespace propense::fitting
