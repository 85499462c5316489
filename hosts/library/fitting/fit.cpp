#include "fitting/fit.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "fitting/cases.hpp"
#include "fitting/notices.hpp"
#include "propense/errors.hpp"
#include "propense/numerics/shift.hpp"
#include "propense/random.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"
#include "statistics/regression.hpp"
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

// In the population, from whichever of it and the label frequency the user knows.
std::optional<double> given_prevalence(const PipelineSpec& spec, const Study& study) {
  if (!spec.gives_level()) return std::nullopt;
  if (spec.label_frequency && study.is_case_control()) {
    throw InputError("a separate sample of positives has no label frequency; give " +
                     runtime::setting("data.prevalence"));
  }
  const double share = study.level().labeled_share();
  const double given = spec.prevalence ? spec.prevalence->high : *spec.label_frequency;
  if (given < share) {
    throw InputError(fmt::format(
        "a {} of {} is impossible: it must lie between the labeled share, {:.4g}, and 1",
        spec.prevalence ? "prevalence" : "label frequency", given, share));
  }
  return spec.prevalence ? (std::max(share, spec.prevalence->low) + given) / 2 : share / given;
}

// People label what the checks found. A method that learned those labels would score the found rows
// above the hidden ones that they stand for, so it sees each drawn row as it was when it was drawn.
void show_as_drawn(Evidence& evidence, const Draws& draws, const Study& study) {
  std::vector<double> labels = evidence.labels;
  std::vector<const Draw*> picked_by(labels.size());
  for (const Draw& draw : draws) {
    for (const auto& pick : draw.picks) {
      const std::int64_t row = pick.row;
      if (row == Draw::gone) continue;
      if (draw.reaches(row)) picked_by[study.unit_of(row)] = &draw;
      if (draw.chances == Draw::Chances::none || !is_class(pick.verdict)) continue;
      evidence.verified.resize(labels.size(), std::nan(""));
      evidence.verified[row] = pick.verdict == Verdict::yes || labels[row] == 1 ? 1 : 0;
    }
  }
  for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
    const Draw* draw = picked_by[study.unit_of(row)];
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
  Study study(data.facts, model.spec.data.design);
  labeled_share({.labels = data.facts.label, .weights = data.facts.frequency});
  Evidence evidence = study.evidence(model.spec.method);
  show_as_drawn(evidence, draws, study);
  evidence.class_columns = roles.class_columns;
  evidence.propensity_columns = roles.propensity_columns;
  evidence.column_infos = roles.column_infos;
  if (const auto prevalence = given_prevalence(model.spec, study)) {
    evidence.prevalence = study.prevalence_in_fit(*prevalence, evidence);
  }
  auto warnings = data.warnings;
  return {std::move(data),  std::move(x), std::move(study),    std::move(evidence),
          std::move(model), {},           std::move(warnings), std::move(draws)};
}

// How many of the population each row stands for, if its class is not known.
std::vector<double> open_counts(const Fit& fit) {
  std::vector<double> counts = fit.study.counts();
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (fit.data.facts.label[row] == 1 || (fit.checks && fit.checks->has_answer(row)))
      counts[row] = 0;
  }
  return counts;
}

// Log odds can be shifted to any mean but 0 and 1.
double share_to_hold(double positives, double size) {
  return std::clamp(positives / size, 1e-4, 1 - 1e-4);
}

// A method with two free factors can meet a prevalence by letting e do the work of y, and its
// ranking is then lost. If a fit that is not told ranks the labels better, that one is kept, and
// only its level is moved.
void keep_the_ranking(Fit& fit) {
  constexpr double clear_loss = 0.05;
  Method& method = fit.model.method;
  if (!fit.evidence.prevalence || fit.evidence.has_roles() || method.spec().learner) return;
  const auto ranking = [&](const std::vector<double>& scores) {
    return statistics::auc(scores, fit.evidence.labels);
  };
  const double held = ranking(fit.scores.p_hidden);
  if (held > 0.5 + clear_loss) return;
  Evidence untold = fit.evidence;
  untold.prevalence.reset();
  method.fit(fit.x.view(), untold);
  const Prediction free = method.predict(fit.x.view());
  if (ranking(free.p_hidden) < held + clear_loss) return method.fit(fit.x.view(), fit.evidence);
  const double hidden = fit.study.level().at(*given_prevalence(fit.model.spec, fit.study)).hidden;
  std::vector<double> z;
  std::ranges::transform(free.p_hidden, std::back_inserter(z), statistics::log_odds);
  const auto counts = open_counts(fit);
  fit.model.hidden_shift =
      numerics::shift_to_mean(z, counts, share_to_hold(hidden, statistics::sum(counts)));
  fit.scores = fit.model.own_scores(fit.x);
  fit.warnings.push_back({"level_moved", {}});
}

void set_level(Fit& fit) {
  fit.level = fit.study.level(fit.scores, fit.evidence);
  if (const auto given = given_prevalence(fit.model.spec, fit.study)) {
    if (std::abs(fit.level.prevalence() - *given) > std::min(0.02, 0.1 * *given)) {
      fit.warnings.push_back({"scores_off_level",
                              {{"method", Notice::Name{fit.model.spec.method.name}},
                               {"mean", 100 * fit.level.prevalence()},
                               {"given", 100 * *given}}});
    }
    fit.level = fit.level.at(*given);
  }
  fit.model_level = fit.level;
}

// Not every method's y e is a good h, and some have no e at all. Answers have no say in it.
Corrector corrector_of_labels(Fit& fit, const std::optional<Correction>& earlier) {
  const std::uint64_t seed = derive_seed(fit.model.spec.seed, "calibration");
  Corrector corrector(fit.model.method.engine(),
                      fit.model.review(PROPENSE_GOAL_ESTIMATE).label_corrector, seed);
  if (earlier && earlier->of_label.settings() == corrector.settings()) return earlier->of_label;
  Lesson lesson(fit.evidence);
  for (const auto row : fit.study.random_rows(4000, seed))
    lesson.set(row, lesson.label[row], lesson.weight[row]);
  const ScoredRows rows(fit.x, fit.own_scores);
  corrector.fit(rows, lesson, fit.warnings);
  corrector.shift_to_mean(corrector.predict(rows), lesson.weight, labeled_share(fit.evidence));
  return corrector;
}

// An earlier release did not say which answers its correction came from. If they are the same, its
// scores of the open rows still add up to its count.
bool still_adds_up(const Correction& earlier, const Fit& fit, double found) {
  const auto counts = open_counts(fit);
  const double sum =
      statistics::dot(counts, earlier.of_hidden.predict(ScoredRows(fit.x, fit.own_scores)));
  const double remaining = fit.level.at(fit.model.prevalence).hidden - found;
  const double size = statistics::sum(counts);
  return size == 0 || std::abs(sum / size - share_to_hold(remaining, size)) < 1e-9;
}

// Any answer teaches the ranking. A random sample of them sets the level too.
void take_in_answers(Fit& fit, const std::optional<Correction>& earlier) {
  const std::vector<double> by_model = fit.hidden_by_row();
  Checks& checks = fit.checks.emplace(fit.data, fit.study, fit.draws, fit.scores, fit.warnings);
  if (checks.count() == 0) {
    return fit.checks.reset();
  }
  Correction correction{checks.learn(fit, fit.warnings), corrector_of_labels(fit, earlier)};

  const Remainder rest = checks.remainder(fit.study);
  double remaining = rest.estimate;
  if (checks.is_sample && fit.model.spec.gives_level()) {
    fit.warnings.push_back({"checks_overrule", {}});
  } else if (fit.model.spec.gives_level()) {
    remaining = std::clamp(fit.level.hidden - rest.found, 0.0, rest.size);
  } else if (!checks.is_sample) {
    remaining = 0;
    for (std::int64_t row = 0; row < fit.data.rows; ++row) {
      if (!checks.has_answer(row)) remaining += fit.study.counts()[row] * by_model[row];
    }
    remaining = std::min(remaining, rest.size);
  }
  fit.level.hidden = rest.found + remaining;
  const auto counts = open_counts(fit);
  if (const double size = statistics::sum(counts); size > 0)
    correction.of_hidden.shift_to_mean(checks.taught, counts, share_to_hold(remaining, size),
                                       checks.is_sample ? checks.reliability().ceiling() : 1);

  // Without a new answer or other settings, the scores stay as they were.
  const auto made_from =
      fmt::format("{} {} {} {} {:.9g} {:.9g}", correction.of_hidden.settings(), checks.goal,
                  checks.count(), checks.count(true), rest.found, remaining);
  correction.digest = derive_seed(0, made_from);
  if (earlier && (earlier->digest == 0 ? fit.model.spec.review.find("corrector") == nullptr &&
                                             still_adds_up(*earlier, fit, rest.found)
                                       : earlier->digest == correction.digest))
    correction.of_hidden = earlier->of_hidden;
  fit.model.correction = std::move(correction);
}

// From the method's own scores to all that the fit says.
void settle(Fit& fit) {
  fit.scores = fit.own_scores;
  fit.warnings = fit.own_warnings;
  fit.checks.reset();
  const auto earlier = std::exchange(fit.model.correction, std::nullopt);
  set_level(fit);
  if (!fit.draws.empty()) take_in_answers(fit, earlier);
  fit.model.finish(fit.x, fit.scores);
  fit.model.prevalence = fit.level.prevalence();
  for (std::int64_t row = 0; fit.checks && row < fit.data.rows; ++row) {
    if (fit.checks->has_answer(row)) fit.scores.p_hidden[row] = fit.checks->answer[row];
  }
}

// What a user's own fit has, beside the scores.
void describe(Fit& fit) {
  fit.model.profile = profile_of(fit);
  fit.model.profile->digest = digest_of(fit.x, fit.data, fit.evidence);
  std::ranges::move(notices(fit), std::back_inserter(fit.warnings));
  const auto [least, most] = std::ranges::minmax(fit.scores.p_positive);
  if (least > 0.5) {
    fit.warnings.push_back({"all_positive", {}});
  } else if (most - least < 1e-9) {
    fit.warnings.push_back({"constant_scores", {}});
  }
}

}  // namespace

std::vector<double> Fit::hidden_by_row() const {
  std::vector<double> hidden(data.rows);
  double answered = 0;
  double guessed = 0;
  const auto has_answer = [&](std::int64_t row) { return checks && checks->has_answer(row); };
  for (std::int64_t row = 0; row < data.rows; ++row) {
    hidden[row] = (1 - data.facts.label[row]) * scores.p_hidden[row];
    (has_answer(row) ? answered : guessed) += study.counts()[row] * hidden[row];
  }
  for (std::int64_t row = 0; row < data.rows && guessed > 0; ++row) {
    if (!has_answer(row)) hidden[row] *= std::max(0.0, level.hidden - answered) / guessed;
  }
  return hidden;
}

HiddenLabels hide_labels(runtime::Engine& engine, std::shared_ptr<const runtime::Spec> generator,
                         const runtime::Matrix& x, const runtime::SharedColumnInfos& column_infos,
                         const std::vector<double>& truth, std::uint64_t seed, Notices& warnings,
                         const std::vector<double>& groups) {
  runtime::Instance instance(engine, std::move(generator), derive_seed(seed, "labels"));
  const auto view = x.view();
  propense_fit_input input = runtime::fit_input(view, truth);
  input.column_info = column_info_for(view, column_infos);
  auto products = instance.generate(input);
  add_component_warnings(warnings, instance.warnings());
  HiddenLabels hidden{std::move(products.at(PROPENSE_PRODUCT_LABELS).values),
                      std::move(products.at(PROPENSE_PRODUCT_PROPENSITY).values)};
  const auto of_negatives = instance.results().find(PROPENSE_RESULT_PROPENSITY_OF_NEGATIVES);
  if (of_negatives != instance.results().end()) {
    const auto* value = std::get_if<double>(&of_negatives->second);
    if (value == nullptr || std::isnan(*value) || *value < 0 || *value > 1) {
      throw InputError(fmt::format("{}: its result {} must be one number from 0 to 1",
                                   instance.spec().label(), of_negatives->first));
    }
    hidden.propensity_of_negatives = *value;
  }
  std::unordered_map<double, std::size_t> first_positive;
  for (std::size_t row = 0; row < groups.size(); ++row) {
    if (truth[row] == 0 || std::isnan(groups[row])) continue;
    const std::size_t first = first_positive.try_emplace(groups[row], row).first->second;
    hidden.labels[row] = hidden.labels[first];
    hidden.propensity[row] = hidden.propensity[first];
  }
  if (std::ranges::count(hidden.labels, 1.0) > 0) return hidden;
  throw InputError(fmt::format("{}: labeled none of the {} positive rows", instance.spec().label(),
                               std::ranges::count(truth, 1.0)));
}

void add_labels(runtime::Engine& engine, const PipelineSpec& spec, tables::Dataset& data) {
  if (!spec.labels) return;
  Notices of_encoding;  // the fit gives them
  const auto encoder = tables::Encoder::fit(data.features, engine.pool(), {}, data.facts.frequency);
  const auto x = encoder.encode(data.features, engine.pool(), of_encoding);
  data.facts.label = hide_labels(engine, spec.labels, x, tables::column_infos(encoder),
                                 data.facts.truth, spec.seed, data.warnings, data.facts.group)
                         .labels;
}

Fit fit_encoded(Model model, tables::Dataset data, runtime::Matrix x, const Evidence& roles,
                Draws draws) {
  Fit fit = prepared(std::move(model), std::move(data), std::move(x), roles, std::move(draws));
  fit.model.method.fit(fit.x.view(), fit.evidence);
  fit.scores = fit.model.own_scores(fit.x);
  keep_the_ranking(fit);
  std::ranges::move(fit.model.method.warnings(), std::back_inserter(fit.warnings));
  fit.own_scores = std::move(fit.scores);
  fit.own_warnings = std::move(fit.warnings);
  settle(fit);
  return fit;
}

Fit fit(runtime::Engine& engine, const PipelineSpec& spec, tables::Dataset data, Draws draws) {
  check_labels(spec.data, data);
  const Stopwatch encoding;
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
  show_as_drawn(as_drawn, draws, Study(data.facts, spec.data.design));
  if (model.profile && model.profile->digest != digest_of(x, data, as_drawn)) return std::nullopt;

  model.spec = spec;
  model.spec.method = model.method.spec();
  std::ranges::move(of_encoding, std::back_inserter(data.warnings));
  const Evidence roles = roles_of(model);
  Fit fit = prepared(std::move(model), std::move(data), std::move(x), roles, {});
  fit.own_scores = fit.model.own_scores(fit.x);
  fit.own_warnings = std::move(fit.warnings);
  fit.evidence.labels = std::move(as_drawn.labels);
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
  if (fit.checks.emplace(fit.data, fit.study, fit.draws, fit.own_scores, unheard).count() == 0)
    return fit.checks.reset();
  fit.checks->learn_to_rank(fit, goal, unheard);
}

}  // namespace propense::fitting
