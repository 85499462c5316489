#include "conformance/subject.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "statistics/odds.hpp"

namespace propense::conformance {
namespace {

// A copy of a dense matrix in any layout.
class Arranged {
 public:
  Arranged(const runtime::Matrix& x, Layout layout) : stored_(x), layout_(layout) {
    if (layout == Layout::rows) return;
    if (layout == Layout::sparse) stored_ = {x.rows, x.columns, {}, {0}, {}};
    for (std::int64_t i = 0; i < x.rows; ++i) {
      runtime::for_each_entry(x.view(), i, [&](std::int64_t j, double value) {
        if (layout == Layout::columns) {
          stored_.values[j * x.rows + i] = value;
        } else if (value != 0) {
          stored_.values.push_back(value);
          stored_.column_indices.push_back(j);
        }
      });
      if (layout == Layout::sparse) stored_.row_starts.push_back(std::ssize(stored_.values));
    }
  }

  propense_matrix view() const {
    propense_matrix view = stored_.view();
    if (layout_ == Layout::columns) {
      view.row_stride = 1;
      view.column_stride = view.rows;
    }
    return view;
  }
  const Values& values() const { return stored_.values; }

 private:
  runtime::Matrix stored_;
  Layout layout_;
};

const double* if_given(const Values& values) { return values.empty() ? nullptr : values.data(); }

// What a method might say of the rows: it sees only their first column, and expects too few.
struct MethodScores {
  explicit MethodScores(const propense_matrix& x) {
    for (std::int64_t i = 0; i < x.rows; ++i) {
      double first = 0;
      runtime::for_each_entry(x, i, [&](auto j, double value) { first += j == 0 ? value : 0; });
      const double y = p_positive.emplace_back(statistics::sigmoid(first - 1));
      p_label.push_back(y / 2);
      p_hidden.push_back(y / (2 - y));
    }
    view = {sizeof view, &x, p_hidden.data(), p_label.data(), p_positive.data()};
  }

  Values p_hidden, p_label, p_positive;
  propense_scored_rows view{};
};

// They are kept, since a component may point into them after its fit.
const propense_column_info* const* numbered_columns(const propense_matrix& x) {
  static std::mutex mutex;
  static std::map<std::int64_t, std::shared_ptr<runtime::ColumnInfos>> by_width;
  const std::lock_guard lock(mutex);
  auto& infos = by_width[x.columns];
  if (!infos) {
    infos = std::make_shared<runtime::ColumnInfos>();
    for (std::int64_t j = 1; j <= x.columns; ++j) {
      const std::string name = fmt::format("column{}", j);
      infos->add(name, name, PROPENSE_COLUMN_NUMBER);
    }
  }
  return column_info_for(x, infos);
}

// Of every four rows, two have their target as an answer, and one is labeled if that is 1.
void teach(runtime::Instance& corrector, const propense_fit_input& input, const char* goal) {
  const std::int64_t rows = input.x->rows;
  const Values weight(rows, 1);
  Values label(rows);
  Values answer(rows, std::nan(""));
  Values answer_weight(rows);
  for (std::int64_t i = 0; i < rows; ++i) {
    if (i % 4 == 3) label[i] = std::floor(input.target[i]);
    if (i % 4 < 2) std::tie(answer[i], answer_weight[i]) = std::pair(input.target[i], 1.0);
  }
  const MethodScores scores(*input.x);
  corrector.fit(propense_corrector_input{sizeof(propense_corrector_input), &scores.view, goal,
                                         label.data(), weight.data(), answer.data(),
                                         answer_weight.data(), input.group, 1, input.column_info});
}

}  // namespace

Problem Problem::with_rows(const std::vector<std::int64_t>& rows) const {
  Problem part = *this;
  part.x = runtime::select_rows(x.view(), rows);
  for (Values* column :
       {&part.truth, &part.target, &part.propensity, &part.weight, &part.verified}) {
    if (!column->empty()) *column = runtime::select_rows(*column, rows);
  }
  return part;
}

void expect(bool condition, const std::string& failure) {
  if (!condition) throw std::runtime_error(failure);
}

double distance(const Values& a, const Values& b) {
  if (a.size() != b.size()) return std::numeric_limits<double>::infinity();
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return squares == 0 ? 0 : std::sqrt(squares / static_cast<double>(a.size()));
}

Subject::Subject(runtime::Engine& serial, runtime::Engine& parallel,
                 const runtime::Component& component)
    : serial_(serial),
      parallel_(parallel),
      component_(component),
      problem_(simulated(300, 4, 1)),
      unseen_(simulated(100, 4, 2)) {
  if (!is(PROPENSE_KIND_SAMPLER)) return;
  // A sampler starts from a data set or from nothing, and may refuse the other.
  try {
    outcome(problem_);
  } catch (const InputError&) {
    problem_ = simulated(0, 0, 1);
  }
}

Problem Subject::simulated(std::int64_t rows, std::int64_t columns, std::uint64_t seed) const {
  Random random(seed);
  Problem problem{runtime::Matrix::dense(rows, columns), {}, {}, {}};
  for (double& value : problem.x.values) value = random.bernoulli(0.15) ? 0 : random.normal();
  for (std::int64_t i = 0; i < rows; ++i) {
    const auto x = [&](std::int64_t j) { return j < columns ? problem.at(i, j) : 0; };
    const bool y = random.bernoulli(statistics::sigmoid(4 * x(0) + 2 * x(1)));
    problem.truth.push_back(y ? 1 : 0);
    problem.propensity.push_back(0.3 + 0.5 * statistics::sigmoid(x(2)));
    problem.target.push_back(random.bernoulli(problem.propensity[i]) && y ? 1 : 0);
  }
  if (is(PROPENSE_KIND_LABELER) || is(PROPENSE_KIND_CORRECTOR)) problem.target = problem.truth;
  return problem;
}

std::unique_ptr<runtime::Instance> Subject::create(std::uint64_t seed, Threads threads) const {
  runtime::Engine& engine = threads == Threads::one ? serial_ : parallel_;
  const auto spec = runtime::resolve(engine.registry(), runtime::Config::scalar(component_.name),
                                     component_.kind, component_.kind);
  return std::make_unique<runtime::Instance>(engine, spec, seed);
}

std::unique_ptr<runtime::Instance> Subject::fitted(const Problem& problem) const {
  auto instance = create(0);
  fit(*instance, problem);
  return instance;
}

template <class Use>
void Subject::lend(const Problem& problem, const Use& use) const {
  const Problem lent = problem;
  const Arranged x(problem.x, problem.layout);
  const propense_matrix view = x.view();
  propense_fit_input input = runtime::fit_input(view, lent.target);
  input.weight = if_given(lent.weight);
  input.verified = if_given(lent.verified);
  if (component_.can(PROPENSE_CAN_NEEDS_PROPENSITY)) input.propensity = if_given(lent.propensity);
  input.class_columns = lent.class_columns.data();
  input.class_column_count = std::ssize(lent.class_columns);
  input.propensity_columns = lent.propensity_columns.data();
  input.propensity_column_count = std::ssize(lent.propensity_columns);
  if (lent.prevalence > 0) {
    const double labeled = std::reduce(lent.target.begin(), lent.target.end());
    input.prevalence = lent.prevalence;
    input.label_frequency = labeled / static_cast<double>(view.rows) / lent.prevalence;
  }
  if (!lent.group.empty()) input.group = lent.group.data();
  input.column_info = numbered_columns(view);
  input.warm_start = lent.warm_start ? 1 : 0;
  input.step_limit = lent.step_limit;
  use(input);
  expect(x.values() == Arranged(problem.x, problem.layout).values() &&
             lent.target == problem.target && lent.weight == problem.weight &&
             lent.propensity == problem.propensity,
         "it wrote to its input, which is only lent");
}

void Subject::fit(runtime::Instance& instance, const Problem& problem) const {
  lend(problem, [&](const auto& input) {
    is(PROPENSE_KIND_CORRECTOR) ? teach(instance, input, problem.goal) : instance.fit(input);
  });
}

Values Subject::out_of_sample(const runtime::Instance& instance, const Problem& problem) const {
  Values scores(problem.x.rows, std::nan(""));
  lend(problem, [&](const auto& input) { instance.out_of_sample(input, scores.data()); });
  return scores;
}

// A certain candidate gets -1, which unlike infinity can be compared.
Values Subject::weights_of(runtime::Instance& chooser, const Problem& problem) const {
  const std::int64_t rows = problem.x.rows;
  const Values ones(rows, 1);
  const Values& amounts = problem.propensity;
  const std::vector<std::int64_t> groups(problem.truth.begin(), problem.truth.end());
  const runtime::Matrix none = runtime::Matrix::dense(rows, 0);
  const propense_matrix no_features = none.view();
  Values weights;
  lend(problem, [&](const auto& input) {
    weights = chooser.choose({sizeof(propense_chooser_input),
                              chooser.can(PROPENSE_CAN_NEEDS_FEATURES) ? input.x : &no_features,
                              problem.goal, MethodScores(*input.x).p_hidden.data(), ones.data(),
                              amounts.data(), Values(amounts.rbegin(), amounts.rend()).data(),
                              ones.data(), std::ceil(static_cast<double>(rows) / 10), groups.data(),
                              1, input.column_info});
  });
  for (double& weight : weights) {
    expect(weight >= 0, fmt::format("it gave the weight {}; expected 0 or more", weight));
    if (std::isinf(weight)) weight = -1;
  }
  return weights;
}

runtime::Products Subject::generate(runtime::Instance& instance, const Problem& problem) const {
  runtime::Products products;
  if (is(PROPENSE_KIND_CHOOSER))
    return {{"weights", {problem.x.rows, 1, weights_of(instance, problem), {}, {}}}};
  lend(problem, [&](const auto& input) { products = instance.generate(input); });
  return products;
}

std::vector<const char*> Subject::outputs() const {
  if (is(PROPENSE_KIND_CORRECTOR)) return {};
  if (is(PROPENSE_KIND_POSTERIOR)) return {PROPENSE_OUTPUT_TARGET};
  if (is(PROPENSE_KIND_LEARNER)) return {PROPENSE_OUTPUT_CLASS};
  if (!component_.can(PROPENSE_CAN_CLASS_POSTERIOR)) return {PROPENSE_OUTPUT_PROPENSITY};
  return {PROPENSE_OUTPUT_PROPENSITY, PROPENSE_OUTPUT_CLASS};
}

Values Subject::scores(const runtime::Instance& instance, const runtime::Matrix& x,
                       Layout layout) const {
  const Arranged lent(x, layout);
  Values all;
  if (is(PROPENSE_KIND_CORRECTOR)) all = instance.correct(MethodScores(lent.view()).view);
  for (const char* output : outputs()) {
    std::ranges::copy(instance.predict(output, lent.view()), std::back_inserter(all));
  }
  expect(lent.values() == Arranged(x, layout).values(), "it wrote to the rows that it scored");
  return all;
}

Values Subject::outcome(runtime::Instance& instance, const Problem& problem) const {
  if (!generates(component_)) {
    fit(instance, problem);
    return scores(instance, unseen_.x, problem.layout);
  }
  Values all;
  for (const auto& [name, product] : generate(instance, problem)) {
    std::ranges::copy(runtime::dense_copy(product.view()).values, std::back_inserter(all));
  }
  return all;
}

Values Subject::outcome(const Problem& problem, std::uint64_t seed) const {
  return outcome(*create(seed), problem);
}

void Subject::expect_alike(const Problem& a, const Problem& b, const std::string& what) const {
  // Two solvers that stop a step apart differ by less than this.
  constexpr double tolerance = 1e-3;
  constexpr std::uint64_t seeds = 5;
  std::vector<Values> of_a{outcome(a)};
  std::vector<Values> of_b{outcome(b)};
  if (distance(of_a[0], of_b[0]) <= tolerance) return;
  for (std::uint64_t seed = 1; seed < seeds; ++seed) {
    of_a.push_back(outcome(a, seed));
    of_b.push_back(outcome(b, seed));
  }
  // Over pairs of different seeds, the two are equal in expectation if the problems are alike.
  const auto apart = [&](const std::vector<Values>& these, const std::vector<Values>& those) {
    double squares = 0;
    for (std::uint64_t i = 0; i < seeds; ++i) {
      for (std::uint64_t j = 0; j < seeds; ++j) {
        if (i != j) squares += std::pow(distance(these[i], those[j]), 2);
      }
    }
    return std::sqrt(squares / (seeds * (seeds - 1)));
  };
  const double between = apart(of_a, of_b);
  const double within = std::hypot(apart(of_a, of_a), apart(of_b, of_b)) / std::sqrt(2.0);
  expect(between <= 2 * within + tolerance,
         fmt::format("{} differ by {:.2g}, and two seeds by {:.2g}", what, between, within));
}

}  // namespace propense::conformance
