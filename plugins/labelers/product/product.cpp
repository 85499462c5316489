// A propensity that no logistic model fits: the geometric mean, over the first k columns, of each
// column stretched to the range from low to high.
#include "../constant/label_frequency.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Product final : public LabelGenerator {
 public:
  void declare(Declaration& about) override {
    about.name("product", "Labels a positive by a product of its first few features.");
    about.assumption("The propensity depends on a few features, and is not logistic.");
    about.citation(
        "Furmanczyk, Mielniczuk, Rejchel and Teisseyre (2023). Double logistic regression approach "
        "to biased positive-unlabeled data. ECAI. Scenario 3.");
    about.capabilities({can::sparse_input});
    about.integer("k", k_, "How many encoded columns count; all, if there are fewer.").at_least(1);
    about.number("low", low_, "The factor at a column's minimum.").at_least(0).at_most(1);
    about.number("high", high_, "The factor at a column's maximum.").at_least(0).at_most(1);
    labelers::declare_label_frequency(about, c_);
  }

  arma::vec propensity(const FitInput& data) override {
    const arma::uword k = std::min<arma::uword>(k_, data.x.columns());
    arma::vec e(data.x.rows(), arma::fill::ones);
    for (arma::uword j = 0; j < k; ++j) {
      const arma::vec position = position_in_range(data.x.select_columns({j}).dense());
      e %= arma::pow(low_ + (high_ - low_) * position, 1.0 / k);
    }
    return labelers::scaled_to(c_, e, data, context());
  }

 private:
  // From 0 at the minimum to 1 at the maximum. A constant column stands in the middle.
  static arma::vec position_in_range(const arma::vec& column) {
    const double range = arma::range(column);
    if (range == 0) return {column.n_elem, arma::fill::value(0.5)};
    return (column - column.min()) / range;
  }

  std::int64_t k_ = 5;
  double low_ = 0.2;
  double high_ = 0.6;
  std::optional<double> c_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Product)
