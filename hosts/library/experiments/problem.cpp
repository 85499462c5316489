#include "experiments/problem.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <numeric>

#include "fitting/fit.hpp"
#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "statistics/metrics.hpp"
#include "tables/table_builder.hpp"

namespace propense::experiments {
namespace {

using runtime::Matrix;
using runtime::select_rows;

template <class Work>
void record_failure(Outcome& outcome, const Work& work) {
  const auto status = detail::guard([&](const char* reason) { outcome.failure = reason; }, work);
  if (status == PROPENSE_CANCELLED) throw Cancelled();
}

// A data set's rows, encoded. `split` refers to these.
struct Rows {
  Matrix x{};
  tables::RowFacts facts{};
  Split split{};
  fitting::Evidence roles{};
};

// Draws the rows of one repeat.
class RowMaker {
 public:
  RowMaker(runtime::Engine& engine, const Plan& plan, const DataEntry& data, std::uint64_t seed,
           std::vector<std::string>& warnings)
      : engine_(engine), plan_(plan), data_(data), seed_(seed), warnings_(warnings) {}

  Rows listed(const Split& split) const { return encoded(*data_.table, split); }

  Rows drawn() const {
    if (!data_.table) return as_new_table(sampled({}));
    Rows rows = encoded(*data_.table, random_split(*data_.table));
    if (!data_.sampler) return rows;
    Rows grown = sampled(rows);
    if (!starts_with(grown.x, rows.x)) return as_new_table(grown);
    // The old rows keep their sides, since the encoder has seen those for training.
    std::vector<std::int64_t> added(grown.x.rows - rows.x.rows);
    std::iota(added.begin(), added.end(), rows.x.rows);
    Random(derive_seed(seed_, "added")).shuffle(added);
    deal(added, rows.split);
    return {std::move(grown.x), std::move(grown.facts), rows.split, rows.roles};
  }

 private:
  void deal(const std::vector<std::int64_t>& shuffled, Split& split) const {
    const auto first_train =
        shuffled.begin() + std::llround(plan_.test_fraction * std::ssize(shuffled));
    split.test.insert(split.test.end(), shuffled.begin(), first_train);
    split.train.insert(split.train.end(), first_train, shuffled.end());
  }

  // The rows of a case, or of a survey's cluster, stay on one side.
  static void keep_cases_whole(const tables::RowFacts& facts, Split& split) {
    const auto& names = facts.cluster.empty() ? facts.group : facts.cluster;
    if (names.empty()) return;
    auto rows = split.test;
    rows.insert(rows.end(), split.train.begin(), split.train.end());
    std::map<std::pair<double, double>, std::vector<std::int64_t>> members;
    std::vector<const std::vector<std::int64_t>*> cases;
    for (const auto row : rows) {
      const double stratum =
          facts.cluster.empty() || facts.stratum.empty() ? 0 : facts.stratum[row];
      auto& own = members[{stratum, std::isnan(names[row]) ? -1.0 - row : names[row]}];
      if (own.empty()) cases.push_back(&own);
      own.push_back(row);
    }
    // A large case tends to come early, so the cases are shuffled again.
    Random(rows[0]).shuffle(cases);
    const std::size_t wanted = split.test.size();
    split = {};
    for (const auto* own : cases) {
      std::ranges::copy(*own,
                        std::back_inserter(split.test.size() < wanted ? split.test : split.train));
    }
  }

  Split random_split(const tables::Dataset& table) const {
    const std::int64_t count = table.rows;
    auto rows = runtime::all_rows(count);
    Random(derive_seed(seed_, "split")).shuffle(rows);
    rows.resize(std::min(count, plan_.max_rows.value_or(count)));
    Split split;
    deal(rows, split);
    keep_cases_whole(table.facts, split);
    if (!split.train.empty() && !split.test.empty()) return split;
    throw InputError(
        fmt::format("a test_fraction of {} leaves none of the {} rows for {}; try 0.25",
                    plan_.test_fraction, rows.size(), split.test.empty() ? "testing" : "training"));
  }

  Rows encoded(const tables::Dataset& table, const Split& split) const {
    auto chosen = split.train;
    chosen.insert(chosen.end(), split.test.begin(), split.test.end());
    const auto encoder = tables::Encoder::fit(table.features, engine_.pool(), split.train);
    // A rare category that falls wholly among the test rows is no news.
    tables::Encoder::Surprises expected;
    Rows rows{encoder.encode(table.features, engine_.pool(), expected, chosen),
              table.facts.select(chosen)};
    for (const auto row : runtime::all_rows(rows.x.rows)) {
      (row < std::ssize(split.train) ? rows.split.train : rows.split.test).push_back(row);
    }
    rows.roles.class_columns = encoder.columns_of(data_.spec.class_features);
    rows.roles.propensity_columns = encoder.columns_of(data_.spec.propensity_features);
    return rows;
  }

  Rows sampled(const Rows& rows) const {
    runtime::Instance sampler(engine_, data_.sampler, derive_seed(seed_, "sampler"));
    const auto view = rows.x.view();
    auto products = sampler.generate(runtime::fit_input(view, rows.facts.truth));
    std::ranges::move(sampler.warnings(), std::back_inserter(warnings_));
    return {std::move(products.at(PROPENSE_PRODUCT_FEATURES)),
            {.truth = std::move(products.at(PROPENSE_PRODUCT_CLASSES).values)}};
  }

  Rows as_new_table(const Rows& sample) const {
    const tables::Dataset table{
        .rows = sample.x.rows,
        .features = tables::table_from_matrix(sample.x.view(), {}, warnings_),
        .facts = sample.facts};
    return encoded(table, random_split(table));
  }

  static bool starts_with(const Matrix& whole, const Matrix& start) {
    if (whole.rows < start.rows || whole.columns != start.columns) return false;
    auto first_rows = whole.view();
    first_rows.rows = start.rows;
    return runtime::dense_copy(first_rows).values == runtime::dense_copy(start.view()).values;
  }

  runtime::Engine& engine_;
  const Plan& plan_;
  const DataEntry& data_;
  std::uint64_t seed_;
  std::vector<std::string>& warnings_;
};

// NaN if either side is absent.
double mean_distance(const std::vector<double>& a, const std::vector<double>& b,
                     const std::vector<double>& weights) {
  std::vector<double> distances;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    distances.push_back(std::abs(a[i] - b[i]));
  }
  return distances.empty() ? std::nan("") : statistics::mean(distances, weights);
}

}  // namespace

Problem::Problem(runtime::Engine& engine, const Plan& plan, ProblemId id)
    : engine_(engine),
      id_(id),
      seed_(derive_seed(plan.seed, plan.data[id.data].title.family, id.repeat)) {
  record_failure(preparation_, [&] { prepare(plan); });
}

void Problem::prepare(const Plan& plan) {
  const LabelsEntry& labels = plan.labels[id_.labels];
  const FixedLabeling* fixed = labels.fixed.empty() ? nullptr : &labels.fixed[id_.data].labeling;
  const RowMaker maker(engine_, plan, plan.data[id_.data], seed_, preparation_.warnings);
  const Rows rows = fixed != nullptr ? maker.listed(fixed->split) : maker.drawn();
  const auto& [train, test] = rows.split;
  train_ = select_rows(rows.x.view(), train);
  test_ = select_rows(rows.x.view(), test);
  train_facts_ = rows.facts.select(train);
  roles_ = rows.roles;
  design_ = plan.data[id_.data].spec.design;
  tables::RowFacts test_facts = rows.facts.select(test);
  test_facts.label.resize(test.size());
  test_truth_ = test_facts.truth;
  test_counts_ = fitting::Study(std::move(test_facts), design_).counts();
  if (fixed != nullptr) {
    train_facts_.label = fixed->labels;
    test_propensity_ = fixed->propensity;
  } else if (labels.generator) {
    const auto hidden = fitting::hide_labels(engine_, labels.generator, rows.x, rows.facts.truth,
                                             derive_seed(seed_, labels.generator->component->name),
                                             preparation_.warnings, rows.facts.group);
    train_facts_.label = select_rows(hidden.labels, train);
    test_propensity_ = select_rows(hidden.propensity, test);
  }
  if (plan.reference) {
    reference_scores_ = fit_and_predict(*plan.reference, preparation_.warnings).p_positive;
  }
}

fitting::Prediction Problem::fit_and_predict(const MethodEntry& method,
                                             std::vector<std::string>& warnings) const {
  fitting::PipelineSpec spec{.seed = derive_seed(seed_, "method"), .method = method.spec};
  tables::Dataset data{.rows = train_.rows, .facts = train_facts_};
  if (!method.sees_truth) {
    spec.data.design = design_;
  } else {
    // With the true classes, a separate sample of positives would only distort their share.
    for (std::int64_t row = 0; row < data.rows && design_ == tables::Design::case_control; ++row) {
      data.facts.frequency.push_back(1 - data.facts.label[row]);
    }
    data.facts.label = data.facts.truth;
    data.facts.known.clear();
  }
  const auto fit = fitting::fit_encoded(
      {spec, {}, fitting::Method(engine_, method.spec, spec.seed)}, std::move(data), train_,
      method.sees_truth ? fitting::Evidence() : roles_);
  std::set<std::string> of_test_rows;
  auto scores = fit.model.predict(test_, of_test_rows);
  std::ranges::copy(fit.warnings, std::back_inserter(warnings));
  std::ranges::copy(of_test_rows, std::back_inserter(warnings));
  return scores;
}

std::map<std::string, double> Problem::measure(const fitting::Prediction& scores) const {
  const auto& y = scores.p_positive;
  const auto positives = statistics::product(test_truth_, test_counts_);
  std::map<std::string, double> values{
      {"accuracy", statistics::accuracy(y, test_truth_, test_counts_)},
      {"approximation_error", mean_distance(y, reference_scores_, test_counts_)},
      {"propensity_mae", mean_distance(scores.propensity, test_propensity_, positives)},
      {"prior_error",
       std::abs(statistics::mean(y, test_counts_) - statistics::mean(test_truth_, test_counts_))},
      {"auc", statistics::auc(y, positives, test_counts_)}};
  std::erase_if(values, [](const auto& value) { return std::isnan(value.second); });
  return values;
}

Outcome Problem::solve(const MethodEntry& method) const {
  Outcome outcome = preparation_;
  if (!outcome.failure.empty()) return outcome;
  record_failure(outcome, [&] {
    const fitting::Stopwatch stopwatch;
    const auto scores = fit_and_predict(method, outcome.warnings);
    const double seconds = stopwatch.seconds();
    outcome.values = measure(scores);
    outcome.values["seconds"] = seconds;
  });
  return outcome;
}

}  // namespace propense::experiments
