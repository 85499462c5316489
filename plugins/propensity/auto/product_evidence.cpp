#include "product_evidence.hpp"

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
    // The gradient, then the loss.
    const arma::vec sums = sum_over_blocks(theta_.n_elem + 1, 1, [](const Block& block) {
      const arma::vec residual = block.weight % (block.h - block.s) / (1 - block.h);
      const arma::vec fitted = block.s % block.h + (1 - block.s) % (1 - block.h);
      return arma::mat(arma::join_cols(
          block.a * (residual % (1 - block.y)), block.b * (residual % (1 - block.e)),
          arma::vec{-arma::accu(block.weight % numerics::log_probability(fitted))}));
    });
    const arma::vec distance = theta_ - problem_.prior_mean;
    gradient = chain_.t() * (sums.head(theta_.n_elem) + precision_ % distance);
    return sums.back() + arma::dot(precision_, arma::square(distance)) / 2;
  }

  // Fisher's information and the prior's, at the point last evaluated.
  arma::mat information() const {
    const arma::mat fisher = sum_over_blocks(theta_.n_elem, theta_.n_elem, [](const Block& block) {
      const arma::vec root_odds = arma::sqrt(block.weight % block.h / (1 - block.h));
      const arma::mat scores =
          arma::join_cols(block.a.each_row() % (root_odds % (1 - block.y)).t(),
                          block.b.each_row() % (root_odds % (1 - block.e)).t());
      return arma::mat(scores * scores.t());
    });
    return arma::symmatu(chain_.t() * (fisher + arma::diagmat(precision_)) * chain_);
  }

 private:
  struct Block {
    arma::mat a, b;
    arma::vec s, weight, y, e, h;
  };

  Block block_at(arma::uword first, arma::uword count) const {
    Block block;
    block.a = problem_.a.cols(first, first + count - 1);
    block.b = problem_.terms(problem_.data.x.slice(first, count));
    block.s = problem_.data.target.subvec(first, first + count - 1);
    block.weight = problem_.data.weight.subvec(first, first + count - 1);
    block.y = numerics::sigmoid(arma::vec(block.a.t() * theta_.head(block.a.n_rows)));
    block.e = numerics::sigmoid(arma::vec(block.b.t() * theta_.tail(block.b.n_rows)));
    block.h = arma::clamp(block.y % block.e, 0, 1 - 1e-12);
    return block;
  }

  // In an order that does not depend on the number of threads.
  arma::mat sum_over_blocks(arma::uword rows, arma::uword columns,
                            arma::mat (*of_block)(const Block&)) const {
    const arma::uword samples = problem_.data.target.n_elem;
    const arma::uword lanes =
        std::min<arma::uword>(32, (samples + stack_block_rows - 1) / stack_block_rows);
    std::vector<arma::mat> sums(lanes, arma::mat(rows, columns));
    context_.parallel_for(lanes, [&](arma::uword lane) {
      for (auto first = lane * stack_block_rows; first < samples;
           first += lanes * stack_block_rows) {
        sums[lane] += of_block(block_at(first, std::min(stack_block_rows, samples - first)));
      }
    });
    for (arma::uword lane = 1; lane < lanes; ++lane) sums[0] += sums[lane];
    return sums[0];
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
  arma::mat chain_;
};

}  // namespace

ProductFit fit_product(const Context& context, const ProductProblem& problem,
                       const arma::vec& start) {
  Posterior posterior(context, problem, start);
  const numerics::Objective objective{
      .evaluate = [&](const arma::vec& at,
                      arma::vec& slope) { return posterior.evaluate(at, slope); },
      .curvature = [&] { return posterior.information(); },
      .curvature_cost = 2 + start.n_elem / 25.0};
  arma::vec free = posterior.free();
  ProductFit fit;
  fit.end = numerics::Minimiser().minimise(context, objective, free, {.longest_step = 4});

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
