// Best Bin Estimation (Garg et al. 2021). If the top scores belong to positives alone, the share of
// unlabeled rows up there, over the share of labeled rows, is the positive share of the unlabeled.
//
// With few labeled rows the best bin is wide and takes in negatives, so c comes out low. Every row
// is scored out of sample here, where the paper holds out one part.
#include "best_bin.hpp"
#include "one_frequency.hpp"
#include "propense/numerics/subsets.hpp"

namespace propense {
namespace {

class BestBin final : public OneFrequency {
 public:
  void declare(Declaration& about) override {
    about.name("bbe", "Best Bin Estimation: one label frequency, from the top-scored rows.");
    about.assumption(
        "Every positive is as likely to be labeled, and the top scores belong to positives alone.");
    about.citation(
        "Garg, Wu, Smola, Balakrishnan and Lipton (2021). Mixture proportion estimation and PU "
        "learning: a modern approach. NeurIPS.");
    about.capabilities({can::weights, can::sparse_input, can::known_prevalence});
    about.child("posterior", h_, "logistic", "Scores the rows; only their order matters.");
    about.number("delta", delta_, "The chance that the confidence limit on a bin fails.")
        .above(0)
        .below(1);
    about.number("gamma", gamma_, "Widens that limit by this share, in favour of larger bins.")
        .at_least(0);
  }

 private:
  double label_frequency(const FitInput& data) override {
    const arma::vec scores = numerics::held_out_scores(h_, data);
    const auto tails = numerics::upper_tails(scores, data.target, data.weight);
    const double share = bbe::least_tail_ratio(tails, delta_, gamma_);
    if (share >= 1) {
      context().warn(
          "the scores do not set the labeled rows apart, so every row is taken to be positive");
    }
    return bbe::label_frequency(tails.back(), share);
  }

  Child<LabelPosterior> h_;
  double delta_ = 0.1;
  double gamma_ = 0.01;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::BestBin)
