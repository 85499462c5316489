// Joint empirical risk minimisation (Rejchel et al. 2024) takes two steps by turns. With e fixed, y
// minimises the joint risk -sum s log(y e) + (1 - s) log(1 - y e). Then e is fitted to s on the
// likely positives: the labeled rows, and those whose P(y=1 | s=0, x) reaches that of the spies.
//
// Where the classes overlap, one negative spy lets in most rows. Finding the spies compares every
// labeled row with every unlabeled one. EM steps on a penalised child replace the authors' MM
// steps, and the rounds stop once the scores settle.
#include <fmt/format.h>

#include "common/factor_pair.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/quantile.hpp"
#include "propense/plugin.hpp"
#include "spies.hpp"

namespace propense::jerm {
namespace {

class JointRisk final : public common::FactorPair {
 public:
  void declare(Declaration& about) override {
    about.name("jerm", "The joint risk for y, and a propensity learned with the help of spies.");
    about.assumption(
        "The unlabeled row nearest to a labeled one is positive, so the classes barely overlap. "
        "Labeling may depend on the features.");
    about.citation(
        "Rejchel, Teisseyre and Mielniczuk (2024). Joint empirical risk minimization for "
        "instance-dependent positive-unlabeled data. Knowledge-Based Systems 304.");
    declare_factors(about);
    about
        .number("quantile", quantile_,
                "The share of the spies that may fall below the threshold for a likely positive.")
        .at_least(0)
        .below(1);
    about.integer("max_iterations", max_iterations_, "The most rounds.").at_least(1);
    about
        .number("tolerance", tolerance_,
                "A step that moves y by less than this, in root mean square, ends the fit of y. A "
                "round that moves y and h = y e by less ends the whole fit.")
        .above(0);
  }

 private:
  void fit_factors(const FitInput& data, common::Refitted& y, common::Refitted& e) override {
    const arma::vec& s = data.target;
    const arma::vec spies = spy_weights(context(), data);
    if (!arma::any(spies)) throw InputError("needs both labeled and unlabeled rows");

    e.fit(s);
    arma::vec propensity = (1 + e.scores()) / 2;
    arma::vec class_posterior(s.n_elem, arma::fill::value(0.5));
    numerics::Convergence end;
    arma::vec positives;
    double change = 0;
    while (end.stop == numerics::Stop::iteration_limit && end.iterations < max_iterations_) {
      context().progress(end.iterations++, max_iterations_);
      const arma::vec previous_y = class_posterior;
      const arma::vec previous_h = class_posterior % propensity;
      class_posterior = lower_joint_risk(data, y, class_posterior, propensity);
      const auto w = numerics::e_step(context(), data, class_posterior, propensity);
      positives = likely_positives(s, w.posterior, spies);
      e.fit(s, positives);
      propensity = e.scores();
      change = std::max(movement(data, class_posterior, previous_y),
                        movement(data, class_posterior % propensity, previous_h));
      if (change < tolerance_) end.stop = numerics::Stop::converged;
    }

    const double penalty = y.penalty() + e.penalty();
    end.objective = numerics::e_step(context(), data, y.scores(), e.scores(), penalty).objective;
    numerics::report(context(), end, nullptr);
    context().report("likely_positive_share", numerics::weighted_mean(positives, data.weight));
    if (end.stop == numerics::Stop::converged) return;
    context().warn(
        fmt::format("did not converge in {} iterations: in the last, the scores still moved by "
                    "{:.2g}. Rows at the threshold can go in and out for ever, so a small "
                    "change is harmless; for a large one raise max_iterations",
                    end.iterations, change));
  }

  // By majorisation: the log loss against P(y=1 | s, x) lies above the joint risk, and touches it.
  arma::vec lower_joint_risk(const FitInput& data, common::Refitted& y, arma::vec scores,
                             const arma::vec& e) const {
    // Out-of-sample scores never settle, so a child that overfits gets one full fit a round.
    const int most_steps = y.overfits() ? 1 : 200;
    for (int step = 0; step < most_steps; ++step) {
      y.fit(numerics::e_step(context(), data, scores, e).posterior);
      const arma::vec previous = std::exchange(scores, y.scores());
      if (movement(data, scores, previous) < tolerance_) break;
    }
    return scores;
  }

  arma::vec likely_positives(const arma::vec& s, const arma::vec& w, const arma::vec& spies) const {
    const double threshold = quantile_ > 0 ? numerics::weighted_quantile(w, spies, quantile_)
                                           : w(arma::find(spies)).min();
    // The margin keeps rounding from deciding on the spy that sets the threshold.
    return arma::max(s, arma::conv_to<arma::vec>::from(w >= threshold * (1 - 1e-9)));
  }

  static double movement(const FitInput& data, const arma::vec& now, const arma::vec& before) {
    return std::sqrt(numerics::weighted_mean(arma::square(now - before), data.weight));
  }

  double quantile_ = 0;
  std::int64_t max_iterations_ = 100;
  // The authors stop at coefficient steps of 0.01 under a curvature of 1/4.
  double tolerance_ = 0.0025;
};

}  // namespace
}  // namespace propense::jerm

PROPENSE_PLUGIN(propense::jerm::JointRisk)
