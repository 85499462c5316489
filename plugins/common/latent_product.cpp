#include "common/latent_product.hpp"

#include "numerics/probability.hpp"

namespace propense::common {
namespace {

using arma::uword;

// The two ways to a target of 0.
struct Doubt {
  Doubt(double first, double second, double odds_factor)
      : first_down(std::max(1 - first, numerics::probability_margin)),
        only_second_down(odds_factor * first * std::max(1 - second, numerics::probability_margin)) {
  }

  double likelihood() const { return first_down + only_second_down; }
  double posterior() const { return only_second_down / likelihood(); }

  double first_down;
  double only_second_down;
};

// SQUAREM (Varadhan and Roland 2008, scheme S3) on the log odds of the posterior, in which the
// path of EM is nearly a parabola.
class Squarem {
 public:
  explicit Squarem(const EmRound& round) : round_(round) {}

  static constexpr std::int64_t most_rounds = 4;

  // Two rounds, a leap along their path, and a round from there. Never ends above the two rounds.
  Imputation cycle(const Imputation& start) {
    const arma::vec origin = numerics::logit(start.posterior);
    Imputation plain = round_(start.posterior, false);
    const arma::vec velocity = numerics::logit(plain.posterior) - origin;
    plain = round_(plain.posterior, false);
    const arma::vec bend = numerics::logit(plain.posterior) - origin - 2 * velocity;

    // Rows that are all but certain move far in log odds and matter little.
    const arma::vec doubt = plain.posterior % (1 - plain.posterior);
    const double ratio =
        arma::accu(doubt % arma::square(velocity)) / arma::accu(doubt % arma::square(bend));
    if (!(ratio > 1)) return plain;
    const double length = std::min(std::sqrt(ratio), longest_);
    Imputation leapt = round_(
        numerics::sigmoid(arma::vec(origin + 2 * length * velocity + length * length * bend)),
        true);
    if (leapt.objective <= plain.objective) {
      if (length == longest_) longest_ *= growth;
      return leapt;
    }
    longest_ = std::max(2.0, length / growth);
    return round_(plain.posterior, true);
  }

 private:
  static constexpr double growth = 4;

  const EmRound& round_;
  double longest_ = growth;
};

}  // namespace

Tilt tilt_to_known_mean(const FitInput& data, const arma::vec& first, const arma::vec& second) {
  if (!data.prevalence) return {};
  const double total = arma::accu(data.weight);
  const double shown = arma::dot(data.weight, data.target);
  const double doubtful = total - shown;
  const double wanted =
      std::clamp(*data.prevalence * total - shown, 1e-9 * doubtful, (1 - 1e-9) * doubtful);
  // Newton's method on the factor's logarithm, which falls back on bisection.
  double low = -100;
  double high = 100;
  double shift = 0;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double factor = std::exp(shift);
    double excess = -wanted;
    double slope = 0;
    for (uword i = 0; i < first.n_elem; ++i) {
      const double posterior = Doubt(first[i], second[i], factor).posterior();
      const double mass = data.weight[i] * (1 - data.target[i]) * posterior;
      excess += mass;
      slope += mass * (1 - posterior);
    }
    (excess > 0 ? high : low) = shift;
    const double next = shift - excess / slope;
    const bool is_close = std::abs(next - shift) < 1e-6;
    shift = is_close || (next > low && next < high) ? next : (low + high) / 2;
    if (is_close) break;
  }
  return {std::exp(shift), shift * wanted};
}

Imputation impute_first_coin(const Context& context, const FitInput& data, const arma::vec& first,
                             const arma::vec& second, double penalty) {
  constexpr uword block = 4096;
  const Tilt tilt = tilt_to_known_mean(data, first, second);
  arma::vec posterior(first.n_elem, arma::fill::none);
  arma::vec log_likelihoods((first.n_elem + block - 1) / block);
  context.parallel_blocks(first.n_elem, block, [&](uword begin, uword count) {
    arma::vec likelihood(count, arma::fill::none);
    for (uword i = begin; i < begin + count; ++i) {
      const Doubt doubt(first[i], second[i], tilt.odds_factor);
      const double shown = data.target[i];
      posterior[i] = shown + (1 - shown) * doubt.posterior();
      likelihood[i - begin] = shown * first[i] * second[i] + (1 - shown) * doubt.likelihood();
    }
    log_likelihoods[begin / block] = arma::dot(data.weight.subvec(begin, begin + count - 1),
                                               numerics::log_probability(std::move(likelihood)));
  });
  return {std::move(posterior), penalty + tilt.loss - arma::accu(log_likelihoods)};
}

numerics::Convergence expectation_maximisation(const Context& context, Imputation start,
                                               const EmRound& round, const EmOptions& options) {
  // Models that do not maximise a likelihood, such as trees, only climb it by and large.
  constexpr int patience = 3;
  numerics::Convergence end;
  const EmRound counted = [&](const arma::vec& posterior, bool exact) {
    context.progress(end.iterations++, options.max_iterations);
    return round(posterior, exact);
  };
  Squarem squarem(counted);
  Imputation at = std::move(start);
  double best = arma::datum::inf;
  int setbacks = 0;
  while (end.stop == numerics::Stop::iteration_limit && end.iterations < options.max_iterations) {
    const double before = at.objective;
    const bool leaps = options.accelerate && end.iterations > 0 &&
                       end.iterations + Squarem::most_rounds <= options.max_iterations;
    at = leaps ? squarem.cycle(at) : counted(at.posterior, end.iterations == 0);
    setbacks = at.objective < best ? 0 : setbacks + 1;
    best = std::min(best, at.objective);
    if (setbacks == patience) end.stop = numerics::Stop::stalled;
    if (std::abs(before - at.objective) <= options.tolerance * std::max(1.0, std::abs(before))) {
      end.stop = numerics::Stop::converged;
    }
  }
  end.objective = at.objective;
  return end;
}

}  // namespace propense::common
