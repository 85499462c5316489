// Every name in propense::numerics of release 2, used as a plugin would. A plugin has its own copy
// of that library, so the promise is that this compiles and links. It is not run.
#include "propense/numerics/column_roles.hpp"
#include "propense/numerics/distances.hpp"
#include "propense/numerics/kernels.hpp"
#include "propense/numerics/latent_class.hpp"
#include "propense/numerics/linear.hpp"
#include "propense/numerics/logistic.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/quantile.hpp"
#include "propense/numerics/subsets.hpp"
#include "propense/numerics/tails.hpp"

using namespace propense;
using namespace propense::numerics;

double use_fitting(const Context& context, const FitInput& data, arma::vec theta) {
  const Penalty penalty{.l2 = 1, .l1 = 0};
  const MinimiserOptions options{
      .max_iterations = 9, .tolerance = 1, .longest_step = 1, .enough = 0};
  LogisticFit logistic;
  const Convergence end = logistic.fit(context, data.x, data.target, data.weight, penalty, options);
  report(context, end,
         to_text(end.stop == Stop::stalled ? Stop::converged : Stop::iteration_limit));
  Objective objective = logistic_objective(context, data.x, data.target, data.weight, penalty);
  objective = {objective.evaluate, objective.curvature, objective.curvature_cost, objective.l1};
  Minimiser().minimise(context, objective, theta);

  const arma::vec y = linear_probabilities(context, data.x, logistic.coefficients);
  arma::vec z = linear_scores(context, data.x, theta);
  arma::mat gradient;
  const BlockLoss loss = [](arma::uword /*first*/, arma::mat& scores) { return scores[0]; };
  const GramPlan plan(data.x);
  theta = solve_cholesky(cholesky_with_ridge(weighted_gram(context, data.x, plan.thinning(y))),
                         weighted_gram_diagonal(context, data.x, y));
  const auto [factor, tilt_loss] = tilt_to_known_prevalence(data, y, y);
  const Expectation step = e_step(context, data, y, y, penalty(theta));
  return loss_and_gradient(context, data.x, theta, loss, gradient) + plan.cost() + factor +
         tilt_loss + step.objective + step.posterior[0] + (plan.diagonal_only() ? 1 : 0) +
         log_loss_and_slopes(z, y, y) + summed_log_loss(z, y, y) + shift_to_mean(z, y, 0.5) +
         weighted_mean(sigmoid(logit(y)), log_probability(y)) + sigmoid(logit(probability_margin));
}

double use_rows(const Context& context, const FitInput& data, Child<LabelPosterior>& child) {
  Random random = context.random();
  const arma::uvec rows =
      arma::join_cols(random_subset(9, 3, random), systematic_sample(data.weight, 3, random));
  const auto [kept, held_out] = split_at(examples(data), rows, 0);
  const arma::vec scores =
      held_out_scores(child, examples(data, kept)) +
      scores_by_fold(data.x, held_out, [](arma::uword, const Features&) { return arma::vec(); });
  const arma::mat centres = kmeans(context, data.x.dense(), 2, random, 10);
  const Tail tail = upper_tails(scores, data.target, data.weight).front();
  return quantile(scores, tail.score) + weighted_quantile(scores, data.weight, tail.component) +
         tail.mixture + squared_distances(centres, centres)[0] +
         squared_distances_to(context, data.x, centres)[0] +
         static_cast<double>(nearest_centres(context, centres, centres)[0] +
                             columns_or_all(data.x, data.class_columns)[0]);
}

double use_kernels(const propense_matrix& x, double* a, double* b, std::size_t count) {
  kernels::exp_in_place(a, count);
  kernels::capped_exp_in_place(a, count, 1);
  kernels::log_in_place(a, count);
  kernels::sigmoid_in_place(a, count);
  kernels::softplus_and_sigmoid(a, count, b, b);
  kernels::multiply(x, a, 0, b);
  kernels::add_transposed_product(x, a, b, nullptr);
  return kernels::log_loss(a, b, b, count, b);
}
