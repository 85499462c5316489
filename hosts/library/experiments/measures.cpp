#include "experiments/measures.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/metrics.hpp"

namespace propense::experiments {
namespace {

using Numbers = std::vector<double>;

// NaN if either side is absent.
double mean_distance(const Numbers& a, const Numbers& b, const Numbers& weights) {
  Numbers distances;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    distances.push_back(std::abs(a[i] - b[i]));
  }
  return distances.empty() ? std::nan("") : statistics::mean(distances, weights);
}

std::map<std::string, double> against_classes(const Numbers& y, const Answers& answers) {
  const Numbers& counts = answers.class_counts;
  Numbers classes = answers.classes;
  for (double& value : classes) value = value == 1 ? 1 : 0;  // the unknown ones count for nothing
  const auto decisions = statistics::confusion(y, classes, counts);
  return {
      {"accuracy", statistics::accuracy(y, classes, counts)},
      {"prior_error", std::abs(statistics::mean(y, counts) - statistics::mean(classes, counts))},
      {"auc", statistics::auc(y, statistics::product(classes, counts), counts)},
      {"f1", decisions.f1()},
      {"precision", decisions.precision()},
      {"recall", decisions.recall()},
      {"average_precision", statistics::average_precision(y, classes, counts)},
      {"balanced_accuracy", decisions.balanced_accuracy()},
      {"brier", statistics::brier_score(y, classes, counts)}};
}

// The method's propensity is here a part of its forecast of the labels, and weights no row.
double label_log_loss(const fitting::Prediction& scores, const Answers& answers) {
  if (scores.propensity.empty() || !answers.labels_are_one_sample) return std::nan("");
  constexpr double margin = 1e-15;
  Numbers losses = statistics::product(scores.p_positive, scores.propensity);
  for (std::size_t i = 0; i < losses.size(); ++i) {
    losses[i] = -std::log(std::max(margin, answers.labels[i] == 1 ? losses[i] : 1 - losses[i]));
  }
  return statistics::mean(losses, answers.label_counts);
}

double propensity_error_of_all_rows(const fitting::Prediction& scores, const Answers& answers) {
  Numbers truth = answers.propensity;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (answers.classes[i] == 0) truth[i] = answers.propensity_of_negatives.value_or(truth[i]);
  }
  return mean_distance(scores.propensity, truth, answers.counts);
}

// Rows that tie for the last places share them.
double precision_at_top(const fitting::Prediction& scores, const Answers& answers) {
  const Numbers& score = scores.p_hidden.empty() ? scores.p_positive : scores.p_hidden;
  auto rows = runtime::all_rows(std::ssize(score));
  std::erase_if(rows, [&](auto i) { return !answers.labels.empty() && answers.labels[i] == 1; });
  if (rows.empty() || answers.top == 0) return std::nan("");
  Numbers ranked = runtime::select_rows(score, rows);
  std::ranges::sort(ranked, std::greater());
  const auto top = std::min(answers.top, std::ssize(rows));
  const auto tied = std::ranges::equal_range(ranked, ranked[top - 1], std::greater());
  const double share_of_tied =
      static_cast<double>(ranked.begin() + top - tied.begin()) / static_cast<double>(tied.size());
  double positives = 0;
  double all = 0;
  for (const auto i : rows) {
    if (score[i] < tied[0]) continue;
    const double count = answers.class_counts[i] * (score[i] > tied[0] ? 1 : share_of_tied);
    positives += answers.classes[i] == 1 ? count : 0;
    all += count;
  }
  return positives / all;
}

}  // namespace

double propensity_error(const fitting::Prediction& scores, const Answers& answers) {
  if (answers.propensity.empty()) return std::nan("");
  return mean_distance(scores.propensity, answers.propensity,
                       statistics::product(answers.classes, answers.counts));
}

std::map<std::string, double> measure(const fitting::Prediction& scores, const Answers& answers) {
  const Numbers& y = scores.p_positive;
  std::map<std::string, double> values;
  if (!answers.classes.empty()) {
    values = against_classes(y, answers);
    values["precision_at_k"] = precision_at_top(scores, answers);
  }
  values["approximation_error"] = mean_distance(y, answers.reference, answers.counts);
  values["propensity_mae"] = propensity_error(scores, answers);
  values["propensity_mae_all_rows"] = propensity_error_of_all_rows(scores, answers);
  if (!answers.labels.empty()) {
    const Numbers& counts = answers.label_counts;
    values["proxy_auc"] = statistics::auc(y, statistics::product(answers.labels, counts), counts);
    values["label_log_loss"] = label_log_loss(scores, answers);
  }
  std::erase_if(values, [](const auto& value) { return std::isnan(value.second); });
  return values;
}

double measure(const Metric& own, const fitting::Prediction& scores, const Answers& answers) {
  const bool needs_classes = own.needs == Metric::Needs::classes;
  if (needs_classes && answers.classes.empty()) return std::nan("");
  const auto& weights = needs_classes ? answers.class_counts : answers.label_counts;
  auto rows = runtime::all_rows(std::ssize(scores.p_positive));
  std::erase_if(rows, [&](std::int64_t row) { return weights[row] == 0; });
  Metric::Columns columns{{"p_positive", scores.p_positive},
                          {"p_hidden", scores.p_hidden},
                          {"propensity", scores.propensity},
                          {"weight", weights},
                          {"y", answers.classes},
                          {"s", answers.labels},
                          {"true_propensity", answers.propensity}};
  std::erase_if(columns, [](const auto& column) { return column.second.empty(); });
  for (auto& column : columns) column.second = runtime::select_rows(column.second, rows);
  return own.own_measure(std::move(columns));
}

}  // namespace propense::experiments
