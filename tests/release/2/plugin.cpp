// A third party's plugin for release 2. It uses what that release adds to the SDK.
#include "propense/plugin.hpp"

namespace {

using namespace propense;

// e is the label's mean. y tells what the host gave: 0.5 if no group was split between folds.
class FoldCheck final : public PropensityEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("fold_check", "Constant scores.");
    about.capabilities(
        {can::class_posterior, can::weights, can::groups, can::samples_rows, can::samples_columns});
  }

  void fit(const FitInput& data) override {
    const arma::uvec fold_of = context().folds(data, 2);
    bool is_sound = data.group.n_elem == fold_of.n_elem && fold_of.max() == 1;
    for (arma::uword i = 0; is_sound && i < fold_of.n_elem; ++i)
      is_sound = arma::all(fold_of.elem(arma::find(data.group == data.group[i])) == fold_of[i]);
    y_ = is_sound ? 0.5 : 0.9;
    e_ = arma::mean(data.target);
  }

  arma::vec propensity(const Features& x) const override {
    return {x.rows(), arma::fill::value(e_)};
  }

  arma::vec class_posterior(const Features& x) const override {
    return {x.rows(), arma::fill::value(y_)};
  }

  arma::mat class_and_propensity(const Features& x) const override {
    return arma::repmat(arma::rowvec{y_, e_}, x.rows(), 1);
  }

  void state(Archive& archive) override {
    archive("y", y_);
    archive("e", e_);
  }

 private:
  double y_ = 0;
  double e_ = 0;
};

}  // namespace

PROPENSE_PLUGIN(FoldCheck)
