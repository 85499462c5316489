#include "common/em.hpp"

#include "propense/numerics/probability.hpp"

namespace propense::common {
namespace {

// SQUAREM (Varadhan and Roland 2008, scheme S3) on the log odds of the posterior, in which the
// path of EM is nearly a parabola.
class Squarem {
 public:
  explicit Squarem(const EmRound& round) : round_(round) {}

  static constexpr std::int64_t most_rounds = 4;

  // Two rounds, a leap along their path, and a round from there. Never ends above the two rounds.
  Expectation cycle(const Expectation& start) {
    const arma::vec origin = numerics::logit(start.posterior);
    Expectation plain = round_(start.posterior, false);
    const arma::vec velocity = numerics::logit(plain.posterior) - origin;
    plain = round_(plain.posterior, false);
    const arma::vec bend = numerics::logit(plain.posterior) - origin - 2 * velocity;

    // Rows that are all but certain move far in log odds and matter little.
    const arma::vec doubt = plain.posterior % (1 - plain.posterior);
    const double ratio =
        arma::accu(doubt % arma::square(velocity)) / arma::accu(doubt % arma::square(bend));
    if (!(ratio > 1)) return plain;
    const double length = std::min(std::sqrt(ratio), longest_);
    Expectation leapt = round_(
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

numerics::Convergence expectation_maximisation(const Context& context, Expectation start,
                                               const EmRound& round, const EmOptions& options) {
  // Models that do not maximise a likelihood, such as trees, only climb it by and large.
  constexpr int patience = 3;
  numerics::Convergence end;
  const EmRound counted = [&](const arma::vec& posterior, bool exact) {
    context.progress(end.iterations++, options.max_iterations);
    return round(posterior, exact);
  };
  Squarem squarem(counted);
  Expectation at = std::move(start);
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
