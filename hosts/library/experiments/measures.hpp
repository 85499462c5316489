// What is measured of a method's scores, and against what.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "fitting/method.hpp"

namespace propense::experiments {

struct Metric {
  // What the experiment must know to measure it.
  enum class Needs : std::uint8_t { nothing, classes, propensity, reference };

  const char* name;
  const char* title;
  Needs needs = Needs::nothing;
  bool higher_is_better = false;
};

inline constexpr auto metrics = std::to_array<Metric>({
    {"accuracy", "Accuracy", Metric::Needs::classes, true},
    {"propensity_mae", "Propensity MAE", Metric::Needs::propensity},
    {"prior_error", "Prior error", Metric::Needs::classes},
    {"approximation_error", "Approximation error", Metric::Needs::reference},
    {"auc", "AUC", Metric::Needs::classes, true},
    {"seconds", "Seconds"},
    {"f1", "F1", Metric::Needs::classes, true},
    {"precision", "Precision", Metric::Needs::classes, true},
    {"recall", "Recall", Metric::Needs::classes, true},
    {"average_precision", "Average precision", Metric::Needs::classes, true},
    {"balanced_accuracy", "Balanced accuracy", Metric::Needs::classes, true},
    {"brier", "Brier score", Metric::Needs::classes},
    {"proxy_auc", "Proxy AUC", Metric::Needs::nothing, true},
    {"label_log_loss", "Log loss of the labels"},
    {"training_propensity_mae", "Propensity MAE on training rows", Metric::Needs::propensity},
});

// Null if there is none of that name.
const Metric* metric_named(std::string_view name);

// What an experiment knows of the classes.
enum class Knowledge : std::uint8_t { truth, verified_rows, labels };

std::vector<const Metric*> default_metrics(Knowledge knowledge);

// What scores are judged against. Each is empty, or has one value a row.
struct Answers {
  using Values = std::vector<double>;

  Values counts{};        // how many of the population the row stands for
  Values classes{};       // NaN where it is not known
  Values class_counts{};  // as `counts`, but the rows of known class stand for the others too
  Values labels{};
  Values label_counts{};  // as `counts`, but a separate sample of positives counts too
  bool labels_are_one_sample = true;
  Values propensity{};  // the true one
  Values reference{};   // the p_positive of the reference method
};

// By name. A metric that does not apply is absent.
std::map<std::string, double> measure(const fitting::Prediction& scores, const Answers& answers);

// Over the positives. NaN if the scores or the answers have no propensity.
double propensity_error(const fitting::Prediction& scores, const Answers& answers);

}  // namespace propense::experiments
