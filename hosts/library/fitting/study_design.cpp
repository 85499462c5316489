#include "fitting/study_design.hpp"

#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "statistics/metrics.hpp"
#include "statistics/selection.hpp"

namespace propense::fitting {
namespace {

using Values = std::vector<double>;

// A separate sample of positives is weighted to this share of the others, so that no prior or
// constant of a method depends on how many the user happened to collect.
constexpr double positives_per_other = 0.25;

// For each row, the first with its code. NaN is like no other.
std::vector<std::int64_t> first_with_code(const Values& codes) {
  std::unordered_map<double, std::int64_t> first;
  auto rows = runtime::all_rows(std::ssize(codes));
  for (auto& row : rows) {
    if (!std::isnan(codes[row])) row = first.try_emplace(codes[row], row).first->second;
  }
  return rows;
}

// At the first row of each case, the sum over its rows. No values mean ones.
Values sums_by_case(const std::vector<std::int64_t>& cases, const Values& values = {}) {
  Values sums(cases.size());
  for (std::size_t row = 0; row < cases.size(); ++row)
    sums[cases[row]] += values.empty() ? 1 : values[row];
  return sums;
}

// One less how often two rows of a case disagree, over how often any two rows do.
double likeness_of_labels(const std::vector<std::int64_t>& cases, const Values& labels) {
  const Values sizes = sums_by_case(cases);
  const Values labeled = sums_by_case(cases, labels);
  double disagreeing = 0;
  double rows = 0;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    if (sizes[k] < 2) continue;
    disagreeing += 2 * labeled[k] * (sizes[k] - labeled[k]) / (sizes[k] - 1);
    rows += sizes[k];
  }
  if (disagreeing == 0) return 1;
  const double share = statistics::mean(labels);
  return std::max(0.0, 1 - disagreeing / rows / (2 * share * (1 - share)));
}

// Over the unlabeled rows, and over the labeled ones.
std::array<double, 2> sums_by_label(const Values& weights, const Values& labels) {
  std::array<double, 2> sums{};
  for (std::size_t i = 0; i < labels.size(); ++i) sums[labels[i] == 1 ? 1 : 0] += weights[i];
  return sums;
}

void scale_by_label(Values& weights, const Values& labels, std::array<double, 2> factors) {
  for (std::size_t i = 0; i < labels.size(); ++i) weights[i] *= factors[labels[i] == 1 ? 1 : 0];
}

}  // namespace

StudyDesign::StudyDesign(tables::RowFacts facts, tables::Design design)
    : facts_(std::move(facts)),
      design_(design),
      counts_(facts_.weight),
      cases_(first_with_code(facts_.group.empty() ? facts_.copy_of : facts_.group)) {
  counts_.resize(facts_.label.size(), 1);
  if (!facts_.frequency.empty()) counts_ = statistics::product(counts_, facts_.frequency);
  if (is_case_control()) scale_by_label(counts_, facts_.label, {1, 0});
  if (!facts_.group.empty()) likeness_ = likeness_of_labels(cases_, facts_.label);
  if (!facts_.weight.empty() || !facts_.stratum.empty() || !facts_.cluster.empty()) find_units();
}

void StudyDesign::find_units() {
  std::map<double, std::int64_t> strata;
  std::map<std::pair<std::int64_t, double>, std::int64_t> units;
  units_.assign(counts_.size(), -1);
  for (std::int64_t row = 0; row < std::ssize(counts_); ++row) {
    if (counts_[row] == 0) continue;
    const double name = facts_.stratum.empty() ? 0 : facts_.stratum[row];
    const auto stratum = strata.try_emplace(name, std::ssize(strata)).first->second;
    const double cluster =
        facts_.cluster.empty() ? static_cast<double>(case_of(row)) : facts_.cluster[row];
    const auto [unit, is_new] = units.try_emplace({stratum, cluster}, std::ssize(units));
    units_[row] = unit->second;
    if (is_new) stratum_of_.push_back(stratum);
  }
  units_in_stratum_.resize(strata.size());
  for (const auto stratum : stratum_of_) ++units_in_stratum_[stratum];
}

std::vector<std::int64_t> StudyDesign::random_rows(std::int64_t count, std::uint64_t seed) const {
  const auto rows = std::ssize(counts_);
  if (cases_.empty() || count >= rows) return statistics::random_rows(rows, count, seed);
  auto leaders = runtime::all_rows(rows);
  std::erase_if(leaders, [&](std::int64_t row) { return cases_[row] != row; });
  const auto cases = std::ssize(leaders);
  std::vector<bool> is_chosen(rows);
  for (const auto k : statistics::random_rows(cases, 1 + count * (cases - 1) / rows, seed)) {
    is_chosen[leaders[k]] = true;
  }
  auto chosen = runtime::all_rows(rows);
  std::erase_if(chosen, [&](std::int64_t row) { return !is_chosen[cases_[row]]; });
  return chosen;
}

double StudyDesign::effective_cases(const Values& weights) const {
  return statistics::effective_size(cases_.empty() ? weights : sums_by_case(cases_, weights));
}

Evidence StudyDesign::evidence(const MethodSpec& method) const {
  const Values& labels = facts_.label;
  Evidence evidence{.labels = labels,
                    .groups = cases_,
                    .groups_are_copies = facts_.group.empty() && !cases_.empty()};
  const bool can_weigh = method.refusing_weights() == nullptr;
  Values weights = facts_.weight;
  weights.resize(labels.size(), 1);
  // Sampling weights are brought to Kish's effective size, or a weight of 30,000 would erase every
  // penalty. Separate samples have separate scales.
  auto sums = sums_by_label(weights, labels);
  auto squares = sums_by_label(statistics::product(weights, weights), labels);
  if (!is_case_control()) {
    sums.fill(sums[0] + sums[1]);
    squares.fill(squares[0] + squares[1]);
  }
  scale_by_label(weights, labels, {sums[0] / squares[0], sums[1] / squares[1]});
  if (!facts_.frequency.empty()) weights = statistics::product(weights, facts_.frequency);
  if (can_weigh && !facts_.group.empty()) {
    // A case whose rows share their label counts once, and otherwise as far as they differ.
    const Values sizes = sums_by_case(cases_);
    for (std::size_t i = 0; i < labels.size(); ++i)
      weights[i] /= 1 + (sizes[cases_[i]] - 1) * likeness_;
  }
  if (can_weigh && is_case_control()) {
    const auto [others, positives] = sums_by_label(weights, labels);
    const double excess = positives / others / positives_per_other;
    scale_by_label(weights, labels, {std::min(1.0, excess), std::min(1.0, 1 / excess)});
  }
  if (std::ranges::any_of(weights, [](double weight) { return weight != 1; })) {
    evidence.weights = std::move(weights);
  }
  return evidence;
}

Level StudyDesign::level() const {
  const auto [unlabeled, labeled] = sums_by_label(counts_, facts_.label);
  return {unlabeled + labeled, labeled};
}

// The fit says what share of its unlabeled rows is positive. Its weights need not be the
// population's, so p_hidden carries that share over from one weighting to the other.
Level StudyDesign::level(const Prediction& scores, const Evidence& evidence) const {
  double excess = 0;
  double in_fit = 0;
  double in_population = 0;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    const double weight = evidence.weights.empty() ? 1 : evidence.weights[i];
    const double hidden = (1 - facts_.label[i]) * (scores.p_hidden[i] + 1e-12);
    excess += weight * (scores.p_positive[i] - facts_.label[i]);
    in_fit += weight * hidden;
    in_population += counts_[i] * hidden;
  }
  Level found = level();
  found.hidden = std::clamp(excess * in_population / in_fit, 0.0, found.population - found.labeled);
  return found;
}

double StudyDesign::hidden_by(const Prediction& scores) const {
  double hidden = 0;
  for (std::size_t i = 0; i < counts_.size(); ++i)
    hidden += counts_[i] * (1 - facts_.label[i]) * scores.p_hidden[i];
  return hidden;
}

double StudyDesign::sensitivity(const Evidence& evidence) const {
  return (1 - level().labeled_share()) / (1 - labeled_share(evidence));
}

double StudyDesign::prevalence_in_fit(double prevalence, const Evidence& evidence) const {
  const double hidden = (prevalence - level().labeled_share()) / sensitivity(evidence);
  return std::min(1.0, labeled_share(evidence) + hidden);
}

// Units are taken to be drawn with replacement within their strata. One that is alone in its
// stratum is measured against the mean of all units, which errs on the wide side.
double StudyDesign::variance_of_total(std::span<const double> unit_totals) const {
  Values sums(units_in_stratum_.size());
  for (std::size_t u = 0; u < unit_totals.size(); ++u) sums[stratum_of_[u]] += unit_totals[u];
  const double overall = statistics::mean(unit_totals);
  double variance = 0;
  for (std::size_t u = 0; u < unit_totals.size(); ++u) {
    const double n = units_in_stratum_[stratum_of_[u]];
    const double distance = unit_totals[u] - (n > 1 ? sums[stratum_of_[u]] / n : overall);
    variance += distance * distance * (n > 1 ? n / (n - 1) : 1);
  }
  return variance;
}

// The share is a ratio of two totals, and its error is by Taylor's linearisation.
Figure StudyDesign::figure(std::span<const double> values, Rows rows) const {
  Figure found;
  double size = 0;
  Values totals(stratum_of_.size());
  Values sizes(stratum_of_.size());
  for (const auto row : rows) {
    found.total += counts_[row] * values[row];
    size += counts_[row];
    if (!is_survey() || units_[row] < 0) continue;
    totals[units_[row]] += counts_[row] * values[row];
    sizes[units_[row]] += counts_[row];
  }
  found.share = found.total / size;
  if (!is_survey()) return found;
  // A group's degrees of freedom are its own clusters less its own strata.
  Values in_stratum(units_in_stratum_.size());
  for (std::size_t u = 0; u < sizes.size(); ++u) in_stratum[stratum_of_[u]] += sizes[u] > 0 ? 1 : 0;
  double degrees = 0;
  for (std::size_t s = 0; s < in_stratum.size(); ++s) {
    if (in_stratum[s] > 0) degrees += units_in_stratum_[s] == 1 ? 1 : in_stratum[s] - 1;
  }
  found.reach = statistics::student_reach(std::max(1.0, degrees));
  found.total_error = std::sqrt(variance_of_total(totals));
  for (std::size_t u = 0; u < totals.size(); ++u) totals[u] -= found.share * sizes[u];
  found.share_error = std::sqrt(variance_of_total(totals)) / size;
  return found;
}

double StudyDesign::reach() const {
  if (!is_survey()) return statistics::normal_reach;
  const auto degrees = std::ssize(stratum_of_) - std::ssize(units_in_stratum_) + lone_clusters();
  return statistics::student_reach(static_cast<double>(degrees));
}

double StudyDesign::cluster_effect() const {
  if (facts_.cluster.empty() || is_case_control()) return 1;
  tables::RowFacts scattered = facts_;
  scattered.cluster.clear();
  scattered.stratum.assign(counts_.size(), 0);
  const auto rows = runtime::all_rows(std::ssize(counts_));
  const double ratio =
      figure(facts_.label, rows).share_error /
      StudyDesign(std::move(scattered), design_).figure(facts_.label, rows).share_error;
  return std::fmax(1.0, ratio * ratio);
}

double StudyDesign::copy_effect() const {
  if (cases_.empty() || !facts_.group.empty()) return 1;
  const Values sizes = sums_by_case(cases_);
  return statistics::mean(sizes, sizes);
}

}  // namespace propense::fitting
