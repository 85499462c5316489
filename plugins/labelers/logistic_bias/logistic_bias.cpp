// A logistic propensity along the diagonal: e(x) = sigmoid(g sum(z) / sqrt(p)), where z holds the
// p columns that vary, standardised. A label frequency moves the intercept, so e stays logistic.
#include "../constant/label_frequency.hpp"
#include "propense/numerics/linear.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class LogisticBias final : public LabelGenerator {
 public:
  void declare(Declaration& about) override {
    about.name("logistic_bias", "Labels a positive more often the larger its features are.");
    about.assumption("The propensity is a logistic function of the features.");
    about.citation(
        "Furmanczyk, Mielniczuk, Rejchel and Teisseyre (2023). Double logistic regression approach "
        "to biased positive-unlabeled data. ECAI. Scenario 2; the form is inferred from its "
        "tables.");
    about.capabilities({can::sparse_input});
    about.number("g", g_, "The strength of the bias; 0 labels half of the positives at random.");
    labelers::declare_label_frequency(about, c_);
  }

  arma::vec propensity(const FitInput& data) override {
    // Indicators and sparse columns do not arrive standardised.
    arma::running_stat_vec<arma::vec> columns;
    for (arma::uword i = 0; i < data.x.rows(); ++i) columns(data.x.samples(i, 1));
    const arma::uvec varying = arma::find(columns.range() > 0);
    arma::vec slopes(data.x.columns(), arma::fill::zeros);
    if (!varying.is_empty()) {
      const arma::vec deviations = columns.stddev(1);
      slopes(varying) = g_ / std::sqrt(varying.n_elem) / deviations(varying);
    }
    const arma::vec intercept{-arma::dot(slopes, columns.mean())};
    const arma::vec e =
        numerics::linear_probabilities(context(), data.x, arma::join_cols(slopes, intercept));
    if (!c_) return e;
    if (*c_ == 1) return arma::ones(e.n_elem);
    const arma::vec z = numerics::logit(e);
    const arma::vec at_positives = z(labelers::positives_of(data));
    return numerics::sigmoid(
        arma::vec(z + numerics::shift_to_mean(at_positives, arma::vec(), *c_)));
  }

 private:
  double g_ = 0.5;
  std::optional<double> c_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::LogisticBias)
