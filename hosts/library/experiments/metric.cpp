#include "experiments/metric.hpp"

namespace propense::experiments {

const std::vector<Metric>& built_in_metrics() {
  using Needs = Metric::Needs;
  static const std::vector<Metric> all{
      {"accuracy", "Accuracy", "The share of test rows that are put in their true class.",
       Needs::classes, true},
      {"propensity_mae", "Propensity MAE",
       "The mean absolute error in a positive test row's chance of getting a label.",
       Needs::propensity},
      {"prior_error", "Prior error",
       "How far the estimated share of positives is from the true share, on the test rows.",
       Needs::classes},
      {"approximation_error", "Approximation error",
       "How far a test row's chance of being positive is, on average, from what the reference "
       "method "
       "gives it.",
       Needs::reference},
      {"auc", "AUC",
       "The chance that a positive test row scores above a negative one; guessing gives 0.5.",
       Needs::classes, true},
      {"seconds", "Seconds",
       "The time to fit and to score. Cells share the cores, so it is fair only in a run on one "
       "thread."},
      {"f1", "F1", "The harmonic mean of precision and recall.", Needs::classes, true},
      {"precision", "Precision",
       "The share of true positives among the test rows that are called positive.", Needs::classes,
       true},
      {"recall", "Recall", "The share of the positive test rows that are called positive.",
       Needs::classes, true},
      {"average_precision", "Average precision",
       "The precision at each positive test row's place in the ranking, averaged.", Needs::classes,
       true},
      {"balanced_accuracy", "Balanced accuracy",
       "The mean of the accuracy on the positives and the accuracy on the negatives.",
       Needs::classes, true},
      {"brier", "Brier score",
       "The mean squared gap between a test row's chance of being positive and its class.",
       Needs::classes},
      {"proxy_auc", "Proxy AUC",
       "The chance that a labeled test row scores above an unlabeled one. It needs no true class.",
       Needs::nothing, true},
      {"label_log_loss", "Log loss of the labels",
       "How poorly the chance of being positive, times the propensity, predicts the test rows' "
       "labels. It needs no true class."},
      {"training_propensity_mae", "Propensity MAE on training rows",
       "The mean absolute error in a positive training row's chance of getting a label.",
       Needs::propensity},
      {"propensity_mae_all_rows", "Propensity MAE on all rows",
       "The mean absolute error in the propensity of a test row, positive or not. A negative is "
       "never labeled, so its true value is the generator's convention.",
       Needs::propensity},
      {"precision_at_k", "Precision among the top",
       "The share of true positives among the unlabeled test rows that are ranked highest.",
       Needs::classes, true},
      {"found", "Cases found", "The positives among the rows that the rounds read.", Needs::review,
       true},
      {"found_unaided", "Cases in the first ranking",
       "The positives among as many rows from the top of the first ranking, which had no answers.",
       Needs::review, true},
      {"read_at_recall", "Share read at the recall",
       "The share of the unlabeled rows that is read before the wanted share of all positives is "
       "known. After the last round, reading goes on by rank.",
       Needs::review},
      {"loss", "Loss",
       "How late the hidden positives are read: 0 in the best order, and 1 in the worst. After the "
       "last round, reading goes on by rank.",
       Needs::review},
      {"count_error", "Error of the count",
       "How far the estimated number of hidden positives is from the true one.", Needs::review},
      {"relative_variance", "Squared error over a plain sample's",
       "The count's squared error, over the mean of that from a plain random sample of as many "
       "rows.",
       Needs::review},
      {"coverage", "Coverage", "How often the count's 95% interval holds the truth.", Needs::review,
       true},
      {"interval_width", "Width of the interval", "The width of the count's 95% interval, in rows.",
       Needs::review},
      {"seconds_a_round", "Seconds a round",
       "The time to draw a round and to learn from it. It is fair only in a run on one thread.",
       Needs::review}};
  return all;
}

}  // namespace propense::experiments
