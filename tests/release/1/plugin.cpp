// A third party's plugin for release 1. It has one component of each kind, and uses every service.
#include "propense/plugin.hpp"

namespace {

using namespace propense;

// The weighted mean target on each side of the first column's zero.
class Halves final : public LabelPosterior {
 public:
  void declare(Declaration& about) override {
    about.name("halves", "Two means.");
    about.assumption("Only the sign of the first column matters.");
    about.citation("None.");
    about.capabilities({can::weights, can::soft_targets, can::sparse_input});
    about.number("prior", prior_, "Rows of target 0.5 on each side.").above(0).at_most(10);
  }

  void fit(const FitInput& data) override {
    const arma::uvec sides = side_of(data.x);
    means_.set_size(2);
    context().parallel_for(2, [&](arma::uword side) {
      const arma::vec weight = data.weight % (sides == side);
      means_[side] =
          (arma::accu(weight % data.target) + prior_ / 2) / (arma::accu(weight) + prior_);
    });
    context().report_numbers("means", means_);
  }

  arma::vec predict(const Features& x) const override { return means_.elem(side_of(x)); }

  void state(Archive& archive) override {
    archive("means", means_);
    archive.require(means_.n_elem == 2, "expected two means");
  }

 private:
  static arma::uvec side_of(const Features& x) { return x.dense().col(0) > 0; }

  double prior_ = 1;
  arma::vec means_;
};

// A constant propensity: the mean out-of-sample score of the labeled rows.
class MeanScore final : public PropensityEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("mean_score", "A constant propensity.");
    about.assumption("Labels are given at random.");
    about.citation("None.");
    about.child("posterior", h_, "logistic", "The model of h.").needs({can::weights});
    about.flag("grumble", grumble_, "Whether to warn.");
  }

  void fit(const FitInput& data) override {
    context().require_memory(1, "nothing");
    context().progress(0, 1);
    h_ = h_.fresh(0);
    h_.fit(data);
    c_ = arma::mean(h_.out_of_sample(data).eval().elem(arma::find(data.target)));
    context().report("c", c_);
    context().report("child", h_.name());
    if (grumble_) context().warn("as asked");
  }

  arma::vec propensity(const Features& x) const override {
    return {x.rows(), arma::fill::value(c_)};
  }

  void state(Archive& archive) override {
    archive("posterior", h_);
    archive("c", c_);
  }

 private:
  Child<LabelPosterior> h_;
  bool grumble_ = false;
  double c_ = 0;
};

// The mean of s / e, for every row.
class MeanRatio final : public Learner {
 public:
  void declare(Declaration& about) override {
    about.name("mean_ratio", "A constant class posterior.");
    about.capabilities({can::needs_propensity});
  }
  void fit(const FitInput& data) override {
    y_ = std::min(1.0, arma::mean(data.target / data.propensity));
  }
  arma::vec predict(const Features& x) const override { return {x.rows(), arma::fill::value(y_)}; }
  void state(Archive& archive) override { archive("y", y_); }

 private:
  double y_ = 0;
};

class Coin final : public LabelGenerator {
 public:
  void declare(Declaration& about) override { about.name("coin", "Labels half of the positives."); }
  arma::vec propensity(const FitInput& data) override {
    return {data.x.rows(), arma::fill::value(0.5)};
  }
};

class Line final : public Sampler {
 public:
  void declare(Declaration& about) override {
    about.name("line", "One normal column, positive above zero.");
    about.integer("rows", rows_, "How many.").at_least(1);
  }
  Sample sample(const FitInput& /*data*/) override {
    Random random = context().random();
    arma::vec x(rows_);
    for (double& value : x) value = random.normal();
    return {Features(x), arma::conv_to<arma::vec>::from(x > 0)};
  }

 private:
  std::int64_t rows_ = 200;
};

}  // namespace

PROPENSE_PLUGIN(Halves, MeanScore, MeanRatio, Coin, Line)
