#include "laplace.hpp"

#include "propense/numerics/kernels.hpp"

namespace propense::gp {

// The negative log likelihood.
double Laplace::likelihood_cost(const arma::vec& latent, arma::vec& slope,
                                arma::vec& curvature) const {
  slope = latent;
  curvature.set_size(latent.n_elem);
  const double cost =
      numerics::kernels::log_loss(slope.memptr(), data_.target.memptr(), data_.weight.memptr(),
                                  latent.n_elem, curvature.memptr());
  slope = -slope;
  return cost;
}

// Halves the step until it lowers `cost`. Since f is linear in the coordinates, that is cheap.
bool Laplace::try_step(const arma::vec& step, double& cost) {
  const arma::vec latent_step = latent_of(step);
  arma::vec slope;
  arma::vec curvature;
  for (int halvings = 0; halvings < 20; ++halvings) {
    const double length = std::ldexp(1.0, -halvings);
    arma::vec coordinates = coordinates_ + length * step;
    arma::vec latent = latent_ + length * latent_step;
    const double new_cost =
        likelihood_cost(latent, slope, curvature) + prior_cost(coordinates, latent);
    if (new_cost < cost) {
      cost = new_cost;
      coordinates_ = std::move(coordinates);
      latent_ = std::move(latent);
      slope_ = std::move(slope);
      curvature_ = std::move(curvature);
      return true;
    }
  }
  return false;
}

numerics::Convergence Laplace::fit(const KernelParameters& kernel) {
  std::vector<double> parameters(kernel.length_scales.begin(), kernel.length_scales.end());
  parameters.insert(parameters.end(), {kernel.variance, static_cast<double>(kernel.shape)});
  if (parameters == parameters_) return end_;
  parameters_ = std::move(parameters);
  kernel_ = Kernel(centres_, kernel);
  prepare_kernel();
  return end_ = find_mode();
}

// Newton's method (algorithm 3.1). A factor costs as much as many steps, so it is kept for as long
// as the steps shrink quickly.
numerics::Convergence Laplace::find_mode() {
  // The first step leaves from the previous latent values, which no coordinates may give now.
  if (latent_.is_empty()) latent_.zeros(data_.x.rows());
  likelihood_cost(latent_, slope_, curvature_);
  factorise();
  coordinates_.zeros(centres_.n_cols);
  const arma::vec first_step = newton_step(coordinates_, curvature_ % latent_ + slope_);
  latent_.zeros();
  double cost = likelihood_cost(latent_, slope_, curvature_);
  try_step(first_step, cost);

  numerics::Convergence end;
  double last_gain = arma::datum::inf;
  for (bool is_fresh = false; end.iterations < 200; ++end.iterations) {
    context_.check_cancelled();
    const double before = cost;
    const bool moved = try_step(newton_step(coordinates_, slope_), cost);
    const double gain = before - cost;
    if (gain <= 1e-10 * std::max(1.0, cost) && (is_fresh || (moved && gain < 0.2 * last_gain))) {
      end.stop = numerics::Stop::converged;
      break;
    }
    is_fresh = !moved || gain > 0.2 * last_gain;
    last_gain = is_fresh ? arma::datum::inf : gain;
    if (is_fresh) factorise();
  }
  factorise();
  end.objective = -cost - arma::accu(arma::log(factor_.diag()));  // equation 3.32
  return end;
}

}  // namespace propense::gp
