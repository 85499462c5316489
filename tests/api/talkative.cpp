// Posteriors that tell what is done to them.
#include <cstdio>

#include "propense/plugin.hpp"

using namespace propense;

namespace {

class Talkative : public LabelPosterior {
  void declare(Declaration& about) override {
    about.name("talkative", "Scores by the first column.");
    about.capabilities({can::out_of_sample, can::soft_targets});
  }
  void fit(const FitInput& /*data*/) override { std::fputs("[fit]", stderr); }
  arma::vec predict(const Features& x) const override {
    std::fputs("[predict]", stderr);
    if (x.rows() == 2) context().warn("was given two rows");
    return scores(x);
  }
  arma::vec out_of_sample(const FitInput& data) const override { return scores(data.x); }
  void state(Archive& /*archive*/) override {}

  static arma::vec scores(const Features& x) { return 0.5 / (1 + arma::exp(-x.dense().col(0))); }
};

class Unweighted final : public Talkative {
  void declare(Declaration& about) override {
    about.name("unweighted", "The same, for any targets.");
    about.capabilities({can::soft_targets, can::targets_above_one});
  }
};

}  // namespace

PROPENSE_PLUGIN(Talkative, Unweighted)
