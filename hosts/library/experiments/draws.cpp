#include "experiments/draws.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numeric>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/cross_fit.hpp"
#include "tables/column_info.hpp"
#include "tables/encoder.hpp"

namespace propense::experiments {
namespace {

using RowList = std::vector<std::int64_t>;

void deal(const RowList& shuffled, double test_fraction, Split& split) {
  const auto first_train = shuffled.begin() + std::llround(test_fraction * std::ssize(shuffled));
  split.test.insert(split.test.end(), shuffled.begin(), first_train);
  split.train.insert(split.train.end(), first_train, shuffled.end());
}

// For each of `rows`, its case or its survey's cluster, numbered as they appear. Empty if the table
// has neither.
RowList cases_of(const tables::RowFacts& facts, const RowList& rows) {
  const auto& names = facts.cluster.empty() ? facts.group : facts.cluster;
  if (names.empty()) return {};
  std::map<std::pair<double, double>, std::int64_t> numbers;
  RowList cases;
  for (const auto row : rows) {
    const double stratum = facts.cluster.empty() || facts.stratum.empty() ? 0 : facts.stratum[row];
    const std::pair name(stratum, std::isnan(names[row]) ? -1.0 - row : names[row]);
    cases.push_back(numbers.try_emplace(name, std::ssize(numbers)).first->second);
  }
  return cases;
}

// The rows of a case stay on one side.
void keep_cases_whole(const tables::RowFacts& facts, Split& split) {
  auto rows = split.test;
  rows.insert(rows.end(), split.train.begin(), split.train.end());
  const RowList case_of = cases_of(facts, rows);
  if (case_of.empty()) return;
  std::vector<RowList> cases(std::ranges::max(case_of) + 1);
  for (std::size_t k = 0; k < rows.size(); ++k) cases[case_of[k]].push_back(rows[k]);
  // A large case tends to come early, so the cases are shuffled again.
  Random(rows[0]).shuffle(cases);
  const std::size_t wanted = split.test.size();
  split = {};
  for (const RowList& own : cases) {
    std::ranges::copy(own,
                      std::back_inserter(split.test.size() < wanted ? split.test : split.train));
  }
}

RowList shuffled_rows(const tables::Dataset& table, const Plan& plan, std::uint64_t seed) {
  auto rows = runtime::all_rows(table.rows);
  Random(derive_seed(seed, "split")).shuffle(rows);
  rows.resize(std::min(table.rows, plan.max_rows.value_or(table.rows)));
  return rows;
}

bool starts_with(const runtime::Matrix& whole, const runtime::Matrix& start) {
  if (whole.rows < start.rows || whole.columns != start.columns) return false;
  auto first_rows = whole.view();
  first_rows.rows = start.rows;
  return runtime::dense_copy(first_rows).values == runtime::dense_copy(start.view()).values;
}

}  // namespace

Rows RowMaker::drawn() const {
  if (!data.table) return as_new_table(sampled({}));
  const tables::Dataset& table = *data.table;
  Rows rows = encoded(table, plan.has_folds ? fold_split(table) : random_split(table));
  if (!data.sampler) return rows;
  Rows grown = sampled(rows);
  if (!starts_with(grown.x, rows.x)) return as_new_table(grown);
  // The old rows keep their sides, since the encoder has seen those for training.
  RowList added(grown.x.rows - rows.x.rows);
  std::iota(added.begin(), added.end(), rows.x.rows);
  Random(derive_seed(seed, "added")).shuffle(added);
  deal(added, plan.test_fraction, rows.split);
  rows.origin.resize(grown.x.rows, -1);
  return {std::move(grown.x), std::move(grown.facts), rows.split, rows.roles, rows.origin};
}

Split RowMaker::random_split(const tables::Dataset& table) const {
  const RowList rows = shuffled_rows(table, plan, seed);
  Split split;
  deal(rows, plan.test_fraction, split);
  keep_cases_whole(table.facts, split);
  if (!split.train.empty() && !split.test.empty()) return split;
  throw InputError(fmt::format("a test_fraction of {} leaves none of the {} rows for {}; try 0.25",
                               plan.test_fraction, rows.size(),
                               split.test.empty() ? "testing" : "training"));
}

// Every repeat deals the same folds, and holds out its own.
Split RowMaker::fold_split(const tables::Dataset& table) const {
  const std::uint64_t first_seed = plan.seed_of(data, 0);
  const Rows all = encoded(table, {shuffled_rows(table, plan, first_seed), {}});
  // The host spreads targets of 1, of 0 and in between evenly: so too the verified rows.
  std::vector<double> kinds = all.facts.label;
  kinds.resize(all.x.rows);
  for (std::size_t k = 0; k < kinds.size() && !data.answers.empty(); ++k) {
    if (!std::isnan(data.answers[all.origin[k]])) kinds[k] = 0.5;
  }
  const auto view = all.x.view();
  auto input = runtime::fit_input(view, kinds);
  const RowList cases = cases_of(table.facts, all.origin);
  if (!cases.empty()) input.group = cases.data();
  const RowList fold_of = runtime::stratified_folds(input, plan.repeats, first_seed);
  Split split;
  for (std::size_t k = 0; k < fold_of.size(); ++k) {
    (fold_of[k] == repeat ? split.test : split.train).push_back(all.origin[k]);
  }
  if (!split.train.empty() && !split.test.empty()) return split;
  throw InputError(fmt::format("{} folds are too many: the rows, cases or clusters fill only {}",
                               plan.repeats, std::ranges::max(fold_of) + 1));
}

Rows RowMaker::encoded(const tables::Dataset& table, const Split& split) const {
  auto chosen = split.train;
  chosen.insert(chosen.end(), split.test.begin(), split.test.end());
  const auto encoder = tables::Encoder::fit(table.features, engine.pool(), split.train);
  // A rare category that falls wholly among the test rows is no news.
  tables::Encoder::Surprises expected;
  Rows rows{encoder.encode(table.features, engine.pool(), expected, chosen),
            table.facts.select(chosen)};
  for (const auto row : runtime::all_rows(rows.x.rows)) {
    (row < std::ssize(split.train) ? rows.split.train : rows.split.test).push_back(row);
  }
  rows.roles.class_columns = encoder.columns_of(data.spec.class_features);
  rows.roles.propensity_columns = encoder.columns_of(data.spec.propensity_features);
  rows.roles.column_infos = tables::column_infos(encoder);
  rows.origin = std::move(chosen);
  return rows;
}

Rows RowMaker::sampled(const Rows& rows) const {
  runtime::Instance sampler(engine, data.sampler, derive_seed(seed, "sampler"));
  const auto view = rows.x.view();
  auto input = runtime::fit_input(view, rows.facts.truth);
  input.column_info = column_info_for(view, rows.roles.column_infos);
  auto products = sampler.generate(input);
  for (const auto& text : sampler.warnings())
    warnings.push_back({"component", {{"text", Notice::Detail{text}}}});
  return {std::move(products.at(PROPENSE_PRODUCT_FEATURES)),
          {.truth = std::move(products.at(PROPENSE_PRODUCT_CLASSES).values)}};
}

Rows RowMaker::as_new_table(const Rows& sample) const {
  runtime::ThreadPool alone(1);
  tables::Dataset table = tables::read_dataset(
      {.frames = tables::only({.rows = sample.x.rows, .matrix = sample.x.view()})}, alone);
  table.facts = sample.facts;
  Rows rows = encoded(table, random_split(table));
  std::ranges::fill(rows.origin, -1);
  return rows;
}

RowList draw_case_control(RowList rows, const tables::RowFacts& facts, std::uint64_t seed,
                          std::vector<double>& labels) {
  Random(derive_seed(seed, "case-control")).shuffle(rows);
  Split halves;
  deal(rows, 0.5, halves);
  keep_cases_whole(facts, halves);
  auto [positives, everyone] = std::move(halves);
  std::erase_if(positives, [&labels](std::int64_t row) { return labels[row] == 0; });
  if (positives.empty()) {
    throw InputError(
        fmt::format("a case-control draw from {} rows found no labeled positive", rows.size()));
  }
  for (const auto row : everyone) labels[row] = 0;
  everyone.insert(everyone.end(), positives.begin(), positives.end());
  std::ranges::sort(everyone);
  return everyone;
}

}  // namespace propense::experiments
