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

}  // namespace

const Metric* metric_named(std::string_view name) {
  const auto* found =
      std::ranges::find_if(metrics, [&](const Metric& metric) { return metric.name == name; });
  return found != metrics.end() ? found : nullptr;
}

std::vector<const Metric*> default_metrics(Knowledge knowledge) {
  const auto named = [](std::initializer_list<std::string_view> names) {
    std::vector<const Metric*> found(names.size());
    std::ranges::transform(names, found.begin(), metric_named);
    return found;
  };
  switch (knowledge) {
    case Knowledge::truth:
      return named(
          {"accuracy", "propensity_mae", "prior_error", "approximation_error", "auc", "seconds"});
    case Knowledge::verified_rows:
      return named({"accuracy", "auc", "brier", "proxy_auc", "label_log_loss", "seconds"});
    default:
      return named({"proxy_auc", "label_log_loss", "seconds"});
  }
}

double propensity_error(const fitting::Prediction& scores, const Answers& answers) {
  if (answers.propensity.empty()) return std::nan("");
  return mean_distance(scores.propensity, answers.propensity,
                       statistics::product(answers.classes, answers.counts));
}

std::map<std::string, double> measure(const fitting::Prediction& scores, const Answers& answers) {
  const Numbers& y = scores.p_positive;
  std::map<std::string, double> values;
  if (!answers.classes.empty()) values = against_classes(y, answers);
  values["approximation_error"] = mean_distance(y, answers.reference, answers.counts);
  values["propensity_mae"] = propensity_error(scores, answers);
  if (!answers.labels.empty()) {
    const Numbers& counts = answers.label_counts;
    values["proxy_auc"] = statistics::auc(y, statistics::product(answers.labels, counts), counts);
    values["label_log_loss"] = label_log_loss(scores, answers);
  }
  std::erase_if(values, [](const auto& value) { return std::isnan(value.second); });
  return values;
}

}  // namespace propense::experiments
