// The seven kinds of component. With features x, hidden class y and observed label s:
//   h(x) = P(s=1 | x), y(x) = P(y=1 | x), e(x) = P(s=1 | y=1, x), and h = y e.
//
// Throw InputError for what the user can mend, and any std::exception otherwise: the host adds the
// component's place in the pipeline. Const methods may be called from several threads at once.
#pragma once

#include "propense/sdk/archive.hpp"
#include "propense/sdk/declaration.hpp"
#include "propense/sdk/review_input.hpp"

namespace propense {

namespace detail {
template <class>
class Entry;
}

class Component {
 public:
  virtual ~Component() = default;

  virtual void declare(Declaration& about) = 0;

 protected:
  const Context& context() const { return context_; }

 private:
  template <class>
  friend class detail::Entry;

  Context context_;
};

// A component that is fitted and saved. `fit` may be called again, and then starts afresh unless
// it is asked for a warm start.
class Trainable : public Component {
 public:
  virtual void fit(const FitInput& data) = 0;

  // Names all that prediction needs, children included. Parameters are saved by the host.
  virtual void state(Archive& archive) = 0;

  // With can::out_of_sample, and after fit(data): scores of the training rows (a posterior's
  // target, an estimator's e) that do not echo the rows' own labels.
  virtual arma::vec out_of_sample(const FitInput& /*data*/) const {
    throw std::logic_error("declares out_of_sample, but does not override it");
  }
};

// Learns P(target | x) from targets in [0, 1].
class LabelPosterior : public Trainable {
 public:
  static constexpr const char* kind = PROPENSE_KIND_POSTERIOR;

  virtual arma::vec predict(const Features& x) const = 0;
};

// Learns e(x) from s, and y(x) too if it declares can::class_posterior.
class PropensityEstimator : public Trainable {
 public:
  static constexpr const char* kind = PROPENSE_KIND_ESTIMATOR;

  virtual arma::vec propensity(const Features& x) const = 0;
  virtual arma::vec class_posterior(const Features& /*x*/) const {
    throw std::logic_error("declares class_posterior, but does not override it");
  }

  // Two columns. Override it where y and e share most of their work.
  virtual arma::mat class_and_propensity(const Features& x) const {
    return arma::join_rows(class_posterior(x), propensity(x));
  }
};

// Learns y(x) from s, and from e if it declares can::needs_propensity.
class Learner : public Trainable {
 public:
  static constexpr const char* kind = PROPENSE_KIND_LEARNER;

  virtual arma::vec predict(const Features& x) const = 0;
};

// Hides labels: each positive is labeled with the chance that `propensity` gives it.
class LabelGenerator : public Component {
 public:
  static constexpr const char* kind = PROPENSE_KIND_LABELER;

  // The true e of every row. `data.target` is the true class.
  virtual arma::vec propensity(const FitInput& data) = 0;

  virtual arma::vec labels(const FitInput& data, const arma::vec& e) {
    Random random = context().random("labels");
    arma::vec s(e.n_elem);
    for (arma::uword i = 0; i < e.n_elem; ++i) s[i] = random.bernoulli(e[i]) ? data.target(i) : 0;
    return s;
  }
};

struct Sample {
  Features x;
  arma::vec y;
};

// Makes a data set, from nothing or from another.
class Sampler : public Component {
 public:
  static constexpr const char* kind = PROPENSE_KIND_SAMPLER;

  // `data.target` is the true class; `data.x` has no rows if there is no data set to start from.
  virtual Sample sample(const FitInput& data) = 0;
};

// Learns p_hidden from a review's answers. The host holds answers out for the count, and sets the
// level of the scores.
class Corrector : public Component {
 public:
  static constexpr const char* kind = PROPENSE_KIND_CORRECTOR;

  virtual void fit(const CorrectorInput& data) = 0;
  virtual arma::vec predict(const ScoredRows& rows) const = 0;
  virtual void state(Archive& archive) = 0;
};

// Says which rows are worth a check. The host makes the draw, and leaves every row some chance.
class Chooser : public Component {
 public:
  static constexpr const char* kind = PROPENSE_KIND_CHOOSER;
  static constexpr double certain = std::numeric_limits<double>::infinity();

  // For each candidate, a weight in proportion to which it is drawn, or `certain`.
  virtual arma::vec choose(const ChooserInput& open) = 0;
};

}  // namespace propense
