#include "tuning.hpp"

#include <fmt/core.h>

#include "numerics/kmeans.hpp"
#include "numerics/minimiser.hpp"

namespace propense::gp {

using arma::uword;

numerics::Convergence tune(const Context& context, Laplace& laplace, KernelParameters& kernel,
                           const Tuning& tuning) {
  const uword count = 1 + kernel.length_scales.n_elem;
  const auto for_each = [&](double of_variance, double of_length_scale) {
    arma::vec values(count, arma::fill::value(of_length_scale));
    values[0] = of_variance;
    return values;
  };
  // The likelihood can rise for ever towards a linear model, or where classes separate. Beyond
  // these logarithms a quadratic wall holds the parameters back.
  const arma::vec low = arma::log(for_each(1e-3, 1e-2 * tuning.typical_distance));
  const arma::vec high = arma::log(for_each(1e4, 3e2 * tuning.typical_distance));
  const arma::vec is_free = for_each(tuning.variance ? 1 : 0, tuning.length_scales ? 1 : 0);
  constexpr double wall = 10;

  const KernelParameters given = kernel;
  const auto parameters_at = [&](const arma::vec& logs) {
    return KernelParameters{
        tuning.variance ? std::exp(logs[0]) : given.variance,
        tuning.length_scales ? arma::vec(arma::exp(logs.tail(count - 1))) : given.length_scales};
  };
  std::int64_t evaluations = 0;
  const auto evaluate = [&](const arma::vec& logs, arma::vec& gradient) {
    context.progress(evaluations, evaluations + 6);  // the total is not known
    ++evaluations;
    const KernelParameters at = parameters_at(logs);
    const double evidence = laplace.fit(at.variance, at.length_scales).objective;
    const arma::vec excess = is_free % (logs - arma::min(arma::max(logs, low), high));
    gradient = wall * excess - is_free % laplace.gradient();
    return wall / 2 * arma::dot(excess, excess) - evidence;
  };
  arma::vec logs = arma::log(arma::join_cols(arma::vec{kernel.variance}, kernel.length_scales));
  const auto end = numerics::Minimiser().minimise(
      context, {.evaluate = evaluate}, logs,
      {.max_iterations = tuning.max_iterations, .longest_step = 1.5, .enough = tuning.enough});
  kernel = parameters_at(logs);
  return end;
}

double typical_distance(const FitInput& data) {
  arma::vec sums(data.x.columns(), arma::fill::zeros);
  double squares = 0;
  for (uword i = 0; i < data.x.rows(); ++i) {
    data.x.for_each_entry(i, [&](uword j, double value) {
      sums[j] += data.weight[i] * value;
      squares += data.weight[i] * value * value;
    });
  }
  const double total = arma::accu(data.weight);
  const double variance = squares / total - arma::dot(sums, sums) / (total * total);
  return variance > 1e-12 * squares / total ? std::sqrt(2 * variance) : 1;
}

arma::mat inducing_points(const Context& context, const Features& x, uword count) {
  context.require_memory(
      8.0 * static_cast<double>(count) * static_cast<double>(4 * x.columns() + 40 * count),
      fmt::format("a GP with {} inducing points of {} columns", count, x.columns()));
  // A few rounds on a sample place them well enough; the sample is held dense.
  const uword affordable = std::max(count, 5'000'000 / std::max<uword>(x.columns(), 1));
  Random random = context.random("inducing points");
  const arma::uvec rows =
      numerics::random_subset(x.rows(), std::min(12 * count, affordable), random);
  arma::mat samples = x.select_rows(rows).samples(0, rows.n_elem);
  return rows.n_elem <= count ? samples : numerics::kmeans(context, samples, count, random, 2);
}

}  // namespace propense::gp
