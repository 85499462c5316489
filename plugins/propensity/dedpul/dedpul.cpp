// DEDPUL (Ivanov 2020). A classifier of labeled against unlabeled rows reduces x to one score, and
// r is the ratio of that score's densities in P and in U. If a share a of U is positive, then
//   P(y=1 | s=0, x) = min(1, a r),
// and a is the largest share that equals the mean of that posterior over U.
//
// Departures from the paper: the scorer is logistic by default, where the author has networks.
// Densities come from quantiles of each sample, and new rows get r by interpolation. The second
// smoothing of trends in the author's code is left out.
#include "propense/numerics/subsets.hpp"
#include "propense/plugin.hpp"
#include "score_ratio.hpp"

namespace propense::dedpul {
namespace {

double mean_posterior(const arma::vec& ratio, double share) {
  return arma::mean(arma::clamp(share * ratio, 0, 1));
}

// The point of [0, high] at which `holds` stops being true.
template <class Condition>
double last_that(double high, const Condition& holds) {
  double low = 0;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return low;
}

// Where EM ends if it starts from 1. The mean posterior is concave in the share, so there is at
// most one fixed point above 0, and bisection finds it.
double fixed_point(const arma::vec& ratio) {
  return last_that(1, [&](double share) { return mean_posterior(ratio, share) >= share - 1e-12; });
}

// Without such a point: where the mean posterior bends most, among the shares that it nearly meets.
double sharpest_bend(const arma::vec& ratio) {
  constexpr int steps = 1000;
  constexpr double largest_gap = 0.05;
  const auto gap = [&](int k) { return 1.0 * k / steps - mean_posterior(ratio, 1.0 * k / steps); };
  double share = std::min(1.0, 1 / ratio.max());  // where it first bends, if at all
  double sharpest = 0;
  for (int k = 1; k < steps && gap(k) < largest_gap; ++k) {
    const double bend = gap(k - 1) - 2 * gap(k) + gap(k + 1);
    if (bend < sharpest + 1e-12) continue;
    sharpest = bend;
    share = 1.0 * k / steps;
  }
  return share;
}

class Dedpul final : public PropensityEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("dedpul", "One label frequency and the class, from the densities of a score.");
    about.assumption(
        "Every positive is as likely to be labeled, and the top scores belong to positives alone.");
    about.citation(
        "Ivanov (2020). DEDPUL: difference-of-estimated-densities-based positive-unlabeled "
        "learning. ICMLA.");
    about.capabilities(
        {can::weights, can::sparse_input, can::class_posterior, can::known_prevalence});
    about.child("posterior", scorer_, "logistic", "Scores the rows; it need not be calibrated.")
        .needs({can::weights});
    about
        .number("labeled_bandwidth", bandwidths_.labeled,
                "Smooths the labeled rows' log odds, in units of their standard deviation.")
        .at_least(1e-6);
    about.number("unlabeled_bandwidth", bandwidths_.unlabeled, "The same for the unlabeled rows.")
        .at_least(1e-6);
  }

  void fit(const FitInput& data) override {
    const arma::vec labeled = data.weight % data.target;
    const arma::vec unlabeled = data.weight - labeled;
    if (!arma::any(labeled) || !arma::any(unlabeled)) {
      throw InputError("needs both labeled and unlabeled rows");
    }
    labeled_odds_ = arma::accu(labeled) / arma::accu(unlabeled);

    FitInput balanced = numerics::examples(data);
    balanced.weight = (labeled / labeled_odds_ + unlabeled) * (1 + labeled_odds_) / 2;
    scorer_.fit(balanced);
    curve_ = score_ratio(scorer_.out_of_sample(balanced), labeled, unlabeled, bandwidths_);

    if (data.label_frequency) {
      c_ = *data.label_frequency;
      // The estimated ratio need not average 1, so its factor is the one that gives the known
      // share.
      const double share = labeled_odds_ * (1 / c_ - 1);
      factor_ = last_that(1e3, [&](double a) { return mean_posterior(curve_.ratio, a) < share; });
    } else {
      factor_ = estimate_share();
      c_ = labeled_odds_ / (labeled_odds_ + factor_);
    }
    context().report("label_frequency", c_);
  }

  arma::vec propensity(const Features& x) const override {
    return arma::vec(x.rows(), arma::fill::value(c_));
  }

  // y = h + (1 - h) P(y=1 | s=0, x), where the odds of h are r |P| / |U|.
  arma::vec class_posterior(const Features& x) const override {
    arma::vec y = numerics::logit(scorer_.predict(x));
    y.transform([&](double z) {
      const double r = curve_(z);
      return (labeled_odds_ * r + std::min(1.0, factor_ * r)) / (labeled_odds_ * r + 1);
    });
    return arma::clamp(y, 0, 1);
  }

  void state(Archive& archive) override {
    archive("posterior", scorer_);
    archive("log_odds", curve_.log_odds);
    archive("ratio", curve_.ratio);
    archive("labeled_odds", labeled_odds_);
    archive("factor", factor_);
    archive("label_frequency", c_);
    archive.require(!curve_.ratio.is_empty() && curve_.ratio.n_elem == curve_.log_odds.n_elem &&
                        curve_.ratio.is_finite() && curve_.log_odds.is_finite() &&
                        curve_.log_odds.is_sorted(),
                    "the density ratio is not a curve");
    archive.require(c_ > 0 && c_ <= 1, "the label frequency is not a probability");
  }

 private:
  double estimate_share() const {
    const bool has_fixed_point = arma::mean(curve_.ratio) >= 1;
    const double share = has_fixed_point ? fixed_point(curve_.ratio) : sharpest_bend(curve_.ratio);
    context().report("rule", has_fixed_point ? "fixed point" : "sharpest bend");
    if (share > 0.99) {
      context().warn(
          "the scores do not set the labeled rows apart, so every row is taken to be positive");
    }
    return share;
  }

  Child<LabelPosterior> scorer_;
  Bandwidths bandwidths_;

  ScoreRatio curve_;
  double labeled_odds_ = 0;  // |P| / |U|
  double factor_ = 0;        // a
  double c_ = 0;
};

}  // namespace
}  // namespace propense::dedpul

PROPENSE_PLUGIN(propense::dedpul::Dedpul)
