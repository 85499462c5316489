// x ~ N(0, I), and y(x) = F(sum(x)) for the logistic or the Cauchy distribution function F.
#include <numbers>

#include "propense/numerics/probability.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Artif final : public Sampler {
 public:
  void declare(Declaration& about) override {
    about.name("artif", "Draws normal features, and classes from a linear model of them.");
    about.assumption("The features are independent, and matter equally.");
    about.citation(
        "Furmanczyk, Mielniczuk, Rejchel and Teisseyre (2023). Double logistic regression approach "
        "to biased positive-unlabeled data. ECAI. The sizes are inferred from its tables.");
    about.integer("rows", rows_, "The number of rows.").at_least(2);
    about.integer("columns", columns_, "The number of features.").at_least(1);
    about.choice("link", link_, {"logistic", "cauchy"}, "Artif1 is logistic; Artif2 is cauchy.");
  }

  Sample sample(const FitInput& data) override {
    if (data.x.rows() > 0) throw InputError("makes its own rows, so it takes no file");
    context().require_memory(16.0 * rows_ * columns_, "the sample");
    Random random = context().random();
    arma::mat x(columns_, rows_, arma::fill::none);
    arma::vec y(rows_);
    for (arma::uword i = 0; i < y.n_elem; ++i) {
      for (double& value : x.col(i)) value = random.normal();
      y[i] = random.bernoulli(class_posterior(arma::accu(x.col(i)))) ? 1 : 0;
    }
    return {Features::from_samples(std::move(x)), std::move(y)};
  }

 private:
  double class_posterior(double score) const {
    return link_ == "cauchy" ? 0.5 + std::atan(score) / std::numbers::pi : numerics::sigmoid(score);
  }

  std::int64_t rows_ = 2000;
  std::int64_t columns_ = 50;
  std::string link_ = "logistic";
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Artif)
