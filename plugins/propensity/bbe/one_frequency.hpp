// What estimators of a mixture proportion share: e is one number, and they say nothing of y(x).
#pragma once

#include "propense/plugin.hpp"

namespace propense {

class OneFrequency : public PropensityEstimator {
 public:
  void fit(const FitInput& data) final {
    c_ = data.label_frequency ? *data.label_frequency : label_frequency(data);
    context().report("label_frequency", c_);
  }

  arma::vec propensity(const Features& x) const final { return {x.rows(), arma::fill::value(c_)}; }

  void state(Archive& archive) final {
    archive("label_frequency", c_);
    archive.require(c_ > 0 && c_ <= 1, "the label frequency is not a probability");
  }

 private:
  // Not asked for if it is known.
  virtual double label_frequency(const FitInput& data) = 0;

  double c_ = 0;
};

}  // namespace propense
