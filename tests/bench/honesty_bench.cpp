// Measures whether intervals, ranges and tests keep their promises. docs/results.md has the
// results.
//
//   honesty_bench range | coverage | bias | real_bias  [REPEATS [WORD]]
//
// With a WORD, only the cases whose name contains it are run. `range` and `real_bias`
// read public data sets from PROPENSE_DATA.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "fitting/label_generator.hpp"
#include "inference/findings.hpp"
#include "propense/random.hpp"
#include "runtime/yaml.hpp"
#include "statistics/metrics.hpp"
#include "statistics/odds.hpp"

namespace {

using namespace propense;
using statistics::mean;
using statistics::sigmoid;
using Column = std::vector<double>;

runtime::Engine& engine() {
  static runtime::Engine shared(1);
  return shared;
}

fitting::Fit fitted(const std::string& yaml, const std::string& csv = {}) {
  auto spec =
      fitting::PipelineSpec::resolve(engine().registry(), runtime::parse_yaml(yaml, "bench"));
  if (csv.empty()) {
    spec.data.file = fitting::locate_data(spec.data.file, {}, {});
  } else {
    spec.data.content = std::make_shared<std::string>(csv);
  }
  auto data = tables::read_dataset(spec.data, engine().pool());
  fitting::add_labels(engine(), spec, data);
  return fitting::fit(engine(), spec, std::move(data));
}

double covers(const statistics::Interval& interval, double truth) {
  return interval.low <= truth && truth <= interval.high ? 1 : 0;
}

struct Run {
  int repeats;
  std::string word;

  bool wants(std::string_view name) const { return name.find(word) != std::string_view::npos; }

  // Prints the mean, over the repeats, of each figure that `measure` gives.
  void average(const std::string& name,
               const std::function<std::map<std::string, double>(int repeat)>& measure) const {
    if (!wants(name)) return;
    std::map<std::string, Column> figures;
    for (int repeat = 0; repeat < repeats; ++repeat) {
      for (const auto& [key, value] : measure(repeat)) figures[key].push_back(value);
    }
    fmt::print("{:<44}", name);
    for (const auto& [key, values] : figures) fmt::print("  {} {:.4f}", key, mean(values));
    fmt::print("\n");
    std::fflush(stdout);
  }
};

const std::vector<std::string> surveys{"nhanes_diabetes", "nhanes_diabetes_2011_2018",
                                       "nhanes_kidney"};

fitting::Fit survey_fit(const std::string& name) {
  return fitted(fmt::format("data: {{file: {}.csv, label: diagnosed, id: id, truth: y}}", name));
}

void range(const Run& run) {
  for (const auto& name : surveys) {
    if (!run.wants(name)) continue;
    const auto fit = survey_fit(name);
    const auto findings = inference::investigate(engine(), fit);
    const auto ends = findings.range.value().ends;
    fmt::print("{}: truth {:.3f}, range {:.3f} to {:.3f}\n", name, mean(fit.data.facts.truth),
               ends.low, ends.high);
    for (const auto& reading : findings.readings) {
      fmt::print("  {:<22} {:.3f} ({:.3f} to {:.3f})\n", reading.name, reading.estimate,
                 reading.interval.low, reading.interval.high);
    }
  }
}

// Of the standard normal columns a, b, c and d.
using Formula = std::function<double(const std::array<double, 4>& x)>;

const std::map<std::string, Formula> classes{
    {"steep", [](const auto& x) { return sigmoid(4 * x[0] + 3 * x[1] - 2); }},
    {"gentle", [](const auto& x) { return sigmoid(1.6 * x[0] + 1.2 * x[1] - 1); }},
    {"ring", [](const auto& x) { return sigmoid(4 * (x[0] * x[0] + x[1] * x[1] - 2)); }}};

Formula propensity(const std::string& name, const Formula& y) {
  const std::map<std::string, Formula> formulas{
      {"constant", [](const auto&) { return 0.5; }},
      {"weak", [](const auto& x) { return sigmoid(0.3 * x[2]); }},
      {"strong", [](const auto& x) { return sigmoid(x[2]); }},
      {"shared", [](const auto& x) { return sigmoid(x[0] - 0.7); }},
      {"gap", [y](const auto& x) { return 0.6 * y(x); }}};
  return formulas.at(name);
}

// Every class formula reads only a and b, so a fine grid over those gives its mean.
double population_prevalence(const Formula& y) {
  double sum = 0;
  double total = 0;
  for (int i = -100; i <= 100; ++i) {
    for (int j = -100; j <= 100; ++j) {
      const std::array x{i / 20.0, j / 20.0, 0.0, 0.0};
      const double density = std::exp(-(x[0] * x[0] + x[1] * x[1]) / 2);
      sum += density * y(x);
      total += density;
    }
  }
  return sum / total;
}

struct Scenario {
  std::string method, classes, propensity;
  bool roles = false;

  std::string name() const {
    return fmt::format("{}{}, {}, {}", method, roles ? " with roles" : "", classes, propensity);
  }
};

std::map<std::string, double> simulated_draw(const Scenario& scenario, int repeat) {
  constexpr int rows = 2000;
  const Formula& y = classes.at(scenario.classes);
  const Formula e = propensity(scenario.propensity, y);
  Random random(derive_seed(repeat, scenario.name()));
  std::string csv = "a,b,c,d,s,y\n";
  Column true_e;
  for (int row = 0; row < rows; ++row) {
    const std::array x{random.normal(), random.normal(), random.normal(), random.normal()};
    const bool positive = random.bernoulli(y(x));
    const bool labeled = random.bernoulli(true_e.emplace_back(e(x))) && positive;
    csv += fmt::format("{},{},{},{},{:d},{:d}\n", x[0], x[1], x[2], x[3], labeled, positive);
  }
  const auto fit = fitted(
      fmt::format("{{seed: {}, method: {}, analysis: {{assumptions: []}}, "
                  "data: {{file: simulated, label: s, truth: y{}}}}}",
                  repeat, scenario.method,
                  scenario.roles ? ", class_features: [a, b], propensity_features: [c, d]" : ""),
      csv);
  const auto findings = inference::investigate(engine(), fit);

  Column groups_covered;
  for (std::int64_t column = 0; column < fit.data.features.width(); ++column) {
    const auto grouping = inference::group_by(fit.data.features, fit.data.features.name(column));
    std::map<std::string, Column> of_positives;
    for (int row = 0; row < rows; ++row) {
      if (fit.data.facts.truth[row] == 0) continue;
      of_positives[grouping.groups[grouping.group_of(row)].name].push_back(true_e[row]);
    }
    for (const auto& group : findings.groups) {
      if (group.column != fit.data.features.name(column) || !of_positives.contains(group.group))
        continue;
      groups_covered.push_back(covers(group.interval.value(), mean(of_positives[group.group])));
    }
  }
  const auto interval = findings.own.value().interval;
  const double prevalence = population_prevalence(y);
  return {{"coverage", covers(interval, prevalence)},
          {"bias", fit.model.prevalence - prevalence},
          {"width", interval.high - interval.low},
          {"group_coverage", mean(groups_covered)},
          {"alarms", findings.bias_test && findings.bias_test->p_value < 0.05 ? 1 : 0}};
}

void simulate(const Run& run, const std::vector<Scenario>& scenarios) {
  for (const auto& scenario : scenarios) {
    run.average(scenario.name(), [&](int repeat) { return simulated_draw(scenario, repeat); });
  }
}

void coverage(const Run& run) {
  simulate(run, {{"auto", "steep", "constant"},
                 {"auto", "gentle", "constant"},
                 {"auto", "steep", "strong", true},
                 {"joint", "steep", "strong", true},
                 {"joint", "gentle", "strong", true}});
}

void bias(const Run& run) {
  for (const bool roles : {false, true}) {
    for (const char* name : {"steep", "gentle", "ring"}) {
      simulate(run, {{roles ? "joint" : "plateau", name, "constant", roles}});
    }
  }
  for (const char* name : {"weak", "strong", "shared", "gap"}) {
    simulate(run, {{"joint", "steep", name, true}});
  }
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, void (*)(const Run&)> benchmarks{
      {"range", range}, {"coverage", coverage}, {"bias", bias}};
  if (count < 2 || !benchmarks.contains(words[1])) {
    fmt::print(stderr, "usage: honesty_bench range|coverage|bias [REPEATS [WORD]]\n");
    return 2;
  }
  try {
    benchmarks.at(words[1])({count > 2 ? std::stoi(words[2]) : 100, count > 3 ? words[3] : ""});
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
