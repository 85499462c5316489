// A propensity of no simple form: the positives are binned by their distance from their mean, and
// each bin draws its own chance.
#include "../constant/label_frequency.hpp"
#include "common/columns.hpp"
#include "propense/numerics/distances.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Arbitrary final : public LabelGenerator {
 public:
  void declare(Declaration& about) override {
    about.name("arbitrary", "Gives each shell around the positives' mean a random chance.");
    about.assumption("The propensity is a step function with no trend.");
    about.citation(
        "Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022). Recovering the propensity "
        "score from biased positive unlabeled data. AAAI.");
    about.capabilities({can::sparse_input});
    about.integer("bins", bins_, "The clusters that k-means makes of the distances.").at_least(1);
    about.number("low", low_, "The least chance that a bin can draw.").at_least(0).at_most(1);
    about.number("high", high_, "The greatest.").at_least(0).at_most(1);
    labelers::declare_label_frequency(about, c_);
  }

  arma::vec propensity(const FitInput& data) override {
    if (low_ > high_) throw InputError("low is above high");
    const arma::uvec positives = labelers::positives_of(data);
    const arma::vec mean = common::column_means(data.x.select_rows(positives));
    const arma::mat distances =
        arma::sqrt(numerics::squared_distances_to(context(), data.x, mean)).t();
    Random random = context().random("bins");
    const arma::mat centres = numerics::kmeans(context(), distances.cols(positives), bins_, random);

    arma::vec chances(centres.n_cols);
    for (double& chance : chances) chance = random.uniform(low_, high_);
    const arma::vec e = chances(numerics::nearest_centres(context(), distances, centres));
    // The bins are of positives, and the paper's e* (equation 7) is 0 at every negative.
    context().report(PROPENSE_RESULT_PROPENSITY_OF_NEGATIVES, 0.0);
    return labelers::scaled_to(c_, e, data, context());
  }

 private:
  std::int64_t bins_ = 20;
  double low_ = 0.1;
  double high_ = 0.9;
  std::optional<double> c_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Arbitrary)
