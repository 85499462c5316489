// Elkan and Noto (2008), estimator e1. With a constant e = c and no overlap of the classes, h = c
// at every positive. So c is the mean of h over labeled rows that h was not fitted on, and y = h/c.
//
// Every labeled row is scored out of sample here; `hold_out` 0.2 gives the paper's validation set.
#include <fmt/format.h>

#include "propense/numerics/probability.hpp"
#include "propense/numerics/subsets.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class ElkanNoto final : public PropensityEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("elkan_noto", "One label frequency: the mean score of the labeled rows.");
    about.assumption("Every positive is as likely to be labeled, and the classes do not overlap.");
    about.citation(
        "Elkan and Noto (2008). Learning classifiers from only positive and unlabeled data. KDD.");
    about.capabilities(
        {can::weights, can::sparse_input, can::class_posterior, can::known_prevalence});
    about.child("posterior", h_, "logistic", "The model of h(x) = P(s=1 | x).");
    about
        .number("hold_out", hold_out_,
                "The share of rows set aside to estimate the label frequency. With auto none is: "
                "every labeled row is scored out of sample.")
        .above(0)
        .below(1);
  }

  void fit(const FitInput& data) override {
    if (data.label_frequency) {
      h_.fit(numerics::examples(data));
      c_ = *data.label_frequency;
    } else {
      // Anything below the labeled share would mean more positives than rows.
      c_ = std::clamp(fit_and_estimate(data), numerics::weighted_mean(data.target, data.weight),
                      1.0);
    }
    context().report("label_frequency", c_);
  }

  arma::vec propensity(const Features& x) const override {
    return arma::vec(x.rows(), arma::fill::value(c_));
  }

  arma::vec class_posterior(const Features& x) const override {
    return arma::clamp(h_.predict(x) / c_, 0, 1);
  }

  void state(Archive& archive) override {
    archive("posterior", h_);
    archive("label_frequency", c_);
    archive.require(c_ > 0 && c_ <= 1, "the label frequency is not a probability");
  }

 private:
  double fit_and_estimate(const FitInput& data) {
    if (!hold_out_) {
      h_.fit(data);
      return numerics::weighted_mean(h_.out_of_sample(data), data.weight % data.target);
    }
    const auto split = hold_out(data, *hold_out_);
    h_.fit(numerics::examples(data, split.kept));
    const FitInput unseen = numerics::examples(data, split.held_out);
    return numerics::weighted_mean(h_.predict(unseen.x), unseen.weight % unseen.target);
  }

  // With a fold for each row, the folds are the host's order of dealing, labeled rows first.
  numerics::Split hold_out(const FitInput& data, double share) const {
    const auto held_among = [&](double rows) { return std::round(share * rows); };
    const double labeled = arma::accu(data.target % data.weight > 0);
    if (labeled < 2) {
      throw InputError(fmt::format("hold_out needs at least 2 labeled rows, and there are {} of {}",
                                   labeled, arma::accu(data.weight > 0)));
    }
    if (held_among(labeled) == 0 || held_among(labeled) == labeled) {
      const bool takes_all = held_among(labeled) > 0;
      throw InputError(fmt::format("a hold_out of {} takes {} of the {} labeled rows; try {:.2g}",
                                   share, takes_all ? "all" : "none", labeled,
                                   takes_all ? 0.5 : std::max(0.2, 1 / labeled)));
    }
    arma::uvec is_held = context().folds(data, data.x.rows());
    for (auto& place : is_held) place = held_among(place + 1) > held_among(place) ? 1 : 0;
    return numerics::split_at(data, is_held, 1);
  }

  Child<LabelPosterior> h_;
  std::optional<double> hold_out_;
  double c_ = 0;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::ElkanNoto)
