#include "product_evidence.hpp"

#include "propense/numerics/linear.hpp"
#include "propense/numerics/minimiser.hpp"
#include "propense/numerics/probability.hpp"

namespace propense::stack {
namespace {

// The negative log posterior. With a known prevalence beta's intercept is no longer free but a
// function of the slopes, and the chain rule carries its derivatives over to them.
class Posterior {
 public:
  Posterior(const Context& context, const ProductProblem& problem, arma::vec start)
      : context_(context),
        problem_(problem),
        precision_(1 / arma::square(problem.prior_deviation)),
        theta_(std::move(start)),
        x_(problem.terms.count() > 0 ? problem.data.x : Features(arma::mat(problem.a.n_cols, 0))),
        y_(problem.a.n_cols),
        e_(problem.a.n_cols),
        chain_(arma::eye(theta_.n_elem, theta_.n_elem)) {
    if (problem.prevalence) chain_.shed_col(0);
  }

  const arma::vec& theta() const { return theta_; }
  arma::vec free() const { return theta_.tail(chain_.n_cols); }
  // The derivative of theta by its free entries.
  const arma::mat& chain() const { return chain_; }

  double evaluate(const arma::vec& free, arma::vec& gradient) {
    theta_.tail(free.n_elem) = free;
    if (problem_.prevalence) hold_prevalence(*problem_.prevalence);
    const arma::uword size = problem_.a.n_rows;
    y_ = numerics::sigmoid(arma::vec(problem_.a.t() * theta_.head(size)));
    arma::vec by_class(y_.n_elem, arma::fill::none);
    const auto loss_of_block = [&](arma::uword first, arma::mat& z) {
      const arma::span rows(first, first + z.n_rows - 1);
      const arma::vec e = numerics::sigmoid(arma::vec(z));
      const arma::vec s = problem_.data.target(rows);
      const arma::vec weight = problem_.data.weight(rows);
      const arma::vec h = arma::clamp(y_(rows) % e, 0, 1 - 1e-12);
      const arma::vec residual = weight % (h - s) / (1 - h);
      e_(rows) = e;
      by_class(rows) = residual % (1 - y_(rows));
      z = residual % (1 - e);
      return -arma::dot(weight, numerics::log_probability(s % h + (1 - s) % (1 - h)));
    };
    arma::vec by_features;
    const double loss = numerics::loss_and_gradient(
        context_, x_, problem_.terms.on_features(theta_.tail(theta_.n_elem - size)), loss_of_block,
        by_features);
    const arma::vec distance = theta_ - problem_.prior_mean;
    gradient =
        chain_.t() * (arma::join_cols(problem_.a * by_class, problem_.terms.on_terms(by_features)) +
                      precision_ % distance);
    return loss + arma::dot(precision_, arma::square(distance)) / 2;
  }

  // Fisher's information and the prior's, at the point last evaluated. Blocks are added in an order
  // that does not depend on the number of threads.
  // Of each block, one part in `thinning` stands for the whole.
  arma::mat information(arma::uword thinning = 1) const {
    const arma::uword lanes =
        std::min<arma::uword>(32, (x_.rows() + stack_block_rows - 1) / stack_block_rows);
    std::vector<arma::mat> sums(lanes, arma::mat(theta_.n_elem, theta_.n_elem));
    context_.parallel_for(lanes, [&](arma::uword lane) {
      for (auto first = lane * stack_block_rows; first < x_.rows();
           first += lanes * stack_block_rows) {
        add_block(first, std::min(stack_block_rows / thinning, x_.rows() - first), sums[lane]);
      }
    });
    for (arma::uword lane = 1; lane < lanes; ++lane) sums[0] += sums[lane];
    // From the uncentred terms and then a 1, to a 1 and then the centred terms.
    const arma::uword size = problem_.a.n_rows;
    arma::mat centring(arma::size(sums[0]));
    for (arma::uword j = 0; j < size; ++j) centring.at(j, j) = 1;
    for (arma::uword j = size + 1; j < theta_.n_elem; ++j) centring.at(j, j - 1) = 1;
    centring.col(theta_.n_elem - 1).tail(theta_.n_elem - size) =
        arma::join_cols(arma::vec{1.0}, -problem_.terms.centre());
    const arma::mat fisher = thinning * centring * arma::symmatu(sums[0]) * centring.t();
    return arma::symmatu(chain_.t() * (fisher + arma::diagmat(precision_)) * chain_);
  }

 private:
  // To the upper triangle.
  void add_block(arma::uword first, arma::uword count, arma::mat& sum) const {
    const arma::span rows(first, first + count - 1);
    const arma::vec h = arma::clamp(y_(rows) % e_(rows), 0, 1 - 1e-12);
    const arma::vec root_odds = arma::sqrt(problem_.data.weight(rows) % h / (1 - h));
    const arma::vec of_b = root_odds % (1 - e_(rows));
    arma::mat a = problem_.a.cols(rows);
    a.each_row() %= (root_odds % (1 - y_(rows))).t();
    const RebuiltRows b = problem_.terms.uncentred(x_.slice(first, count));
    const arma::uword last = theta_.n_elem - 1;
    sum.submat(0, 0, a.n_rows - 1, a.n_rows - 1) += a * a.t();
    sum.submat(a.n_rows, a.n_rows, last, last) +=
        numerics::weighted_gram(context_, b.features(), arma::square(of_b));
    sum.col(last).head(a.n_rows) += a * of_b;
    for (arma::uword i = 0; i < count; ++i) {
      const double* const sample = a.colptr(i);
      b.features().for_each_entry(i, [&](arma::uword j, double value) {
        double* const column = sum.colptr(a.n_rows + j);
        const double factor = of_b[i] * value;
        for (arma::uword k = 0; k < a.n_rows; ++k) column[k] += factor * sample[k];
      });
    }
  }

  void hold_prevalence(double prevalence) {
    const arma::uword size = problem_.a.n_rows;
    const arma::vec rest = problem_.a.t() * theta_.head(size) - theta_[0];
    theta_[0] = numerics::shift_to_mean(rest, problem_.data.weight, prevalence);
    const arma::vec y = numerics::sigmoid(arma::vec(rest + theta_[0]));
    const arma::vec slope = problem_.data.weight % y % (1 - y) + 1e-100;
    const arma::vec pull = problem_.a * slope;
    chain_.row(0).head(size - 1) = -pull.tail(size - 1).t() / pull[0];
  }

  const Context& context_;
  const ProductProblem& problem_;
  arma::vec precision_;
  arma::vec theta_;
  Features x_;  // without columns where e is constant
  arma::vec y_, e_;
  arma::mat chain_;
};

}  // namespace

ProductFit fit_product(const Context& context, const ProductProblem& problem,
                       const arma::vec& start) {
  Posterior posterior(context, problem, start);
  // A sample is enough to steer by.
  const arma::uword thinning = std::clamp<arma::uword>(problem.a.n_cols / 8192, 1, 16);
  const numerics::Objective objective{
      .evaluate = [&](const arma::vec& at,
                      arma::vec& slope) { return posterior.evaluate(at, slope); },
      .curvature = [&] { return posterior.information(thinning); },
      .curvature_cost = 2 + start.n_elem / 25.0};
  arma::vec free = posterior.free();
  ProductFit fit;
  fit.end = numerics::Minimiser().minimise(context, objective, free,
                                           {.tolerance = 1e-10, .longest_step = 4});

  arma::vec gradient;
  const double loss = posterior.evaluate(free, gradient);
  const arma::mat factor = numerics::cholesky_with_ridge(posterior.information());
  fit.log_evidence =
      -loss - arma::accu(arma::log(factor.diag())) - arma::accu(arma::log(problem.prior_deviation));

  const arma::uword size = problem.a.n_rows;
  fit.beta = posterior.theta().head(size);
  fit.gamma = posterior.theta().tail(start.n_elem - size);
  const arma::mat chain = posterior.chain().head_rows(size);
  fit.beta_covariance.set_size(size, size);
  for (arma::uword j = 0; j < size; ++j) {
    fit.beta_covariance.col(j) = chain * numerics::solve_cholesky(factor, chain.row(j).t());
  }
  return fit;
}

}  // namespace propense::stack
