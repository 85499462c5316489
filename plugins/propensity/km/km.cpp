// Mixture proportion estimation by kernel means (Ramaswamy et al. 2016). If a share a of U is
// positive, lambda U + (1 - lambda) P is a distribution up to lambda = 1 / (1 - a), and no further.
// So its distance d(lambda) from all distributions is 0 up to there, and then rises. The estimate
// is the lambda at which the slope of d passes a threshold.
//
// As in the authors' code, a is found to about 0.03 and cannot exceed 7/8. Unlike theirs, ours uses
// at most `max_rows` rows each of P and U.
#include "../bbe/one_frequency.hpp"
#include "hull.hpp"
#include "propense/numerics/distances.hpp"
#include "propense/numerics/kernels.hpp"
#include "propense/numerics/subsets.hpp"

namespace propense::km {
namespace {

// Two distributions over the same rows.
struct Samples {
  Features x;
  arma::vec labeled;
  arma::vec unlabeled;
  double smaller_size;
};

// Over pairs of rows, by bisection on a logarithmic scale.
double weighted_median(const arma::mat& squared_distances, const arma::vec& weight) {
  double high = squared_distances.max();
  double low = 1e-16 * high;
  for (int halving = 0; halving < 20; ++halving) {
    const double middle = std::sqrt(low * high);
    double within = arma::dot(weight, weight);
    for (arma::uword j = 0; j < weight.n_elem; ++j) {
      double near = 0;
      for (arma::uword i = 0; i < j; ++i)
        near += weight[i] * (squared_distances.at(i, j) <= middle);
      within += 2 * weight[j] * near;
    }
    (within < std::pow(arma::accu(weight), 2) / 2 ? low : high) = middle;
  }
  return high;
}

arma::mat gaussian_kernel(const arma::mat& squared_distances, double width) {
  arma::mat kernel = squared_distances / (-2 * width * width);
  // Far smaller values would be slow to multiply.
  kernel.clamp(-100, 0);
  numerics::kernels::exp_in_place(kernel.memptr(), kernel.n_elem);
  kernel.diag().ones();
  return kernel;
}

// The distance between the two kernel means, which is also the final slope of d.
double discrepancy(const arma::mat& kernel, const Samples& samples) {
  const arma::vec difference = samples.unlabeled - samples.labeled;
  return std::sqrt(std::max(0.0, arma::dot(difference, kernel * difference)));
}

class KernelMeans final : public OneFrequency {
 public:
  void declare(Declaration& about) override {
    about.name("km", "One label frequency, from distances between kernel means.");
    about.assumption(
        "Every positive is as likely to be labeled, and some region holds positives alone.");
    about.citation(
        "Ramaswamy, Scott and Tewari (2016). Mixture proportion estimation via kernel embedding of "
        "distributions. ICML.");
    about.capabilities({can::weights, can::sparse_input, can::known_prevalence, can::samples_rows});
    about.choice("threshold", threshold_, {"km1", "km2"},
                 "The slope that marks the estimate: one over the root of the smaller sample's "
                 "size, or a fifth of the way from the first slope to the last.");
    about
        .number("width", width_,
                "The Gaussian kernel's. With auto, the one of five around the median distance that "
                "sets the labeled and unlabeled rows furthest apart.")
        .at_least(1e-100);
    about
        .integer("max_rows", max_rows_,
                 "The most labeled rows that are used, and the most unlabeled ones.")
        .at_least(2);
  }

 private:
  double label_frequency(const FitInput& data) override {
    const arma::vec labeled = data.weight % data.target;
    const arma::vec unlabeled = data.weight - labeled;
    if (!arma::any(labeled) || !arma::any(unlabeled)) {
      throw InputError("needs both labeled and unlabeled rows");
    }
    const auto [labeled_rows, p] = at_most_max_rows(labeled, "labeled");
    const auto [unlabeled_rows, u] = at_most_max_rows(unlabeled, "unlabeled");
    const arma::uword rows = p.n_elem + u.n_elem;
    context().require_memory(8.0 * rows * (3.0 * rows + 2.0 * data.x.entries() / data.x.rows()),
                             "the kernel matrix, which max_rows bounds");
    const Samples samples{data.x.select_rows(arma::join_cols(labeled_rows, unlabeled_rows)),
                          arma::join_cols(p / arma::accu(p), arma::zeros(u.n_elem)),
                          arma::join_cols(arma::zeros(p.n_elem), u / arma::accu(u)),
                          std::min(arma::accu(p), arma::accu(u))};

    const double share = positive_share(best_kernel(samples, arma::join_cols(p, u)), samples);
    if (share > 0.99) {
      context().warn(
          "the kernel does not set the labeled rows apart, so every row is taken to be positive");
    }
    return arma::accu(labeled) / (arma::accu(labeled) + share * arma::accu(unlabeled));
  }

  // The rows, and their weights.
  std::pair<arma::uvec, arma::vec> at_most_max_rows(const arma::vec& weight,
                                                    const char* stream) const {
    arma::uvec rows = arma::find(weight);
    if (std::ssize(rows) <= max_rows_) return {rows, weight(rows)};
    // Shuffled, since a table's order may have a period.
    Random random = context().random(stream);
    random.shuffle(rows);
    return {rows(numerics::systematic_sample(weight(rows), max_rows_, random)),
            arma::ones(max_rows_)};
  }

  arma::mat best_kernel(const Samples& samples, const arma::vec& weight) const {
    const arma::mat squares = numerics::squared_distances_between(samples.x, samples.x);
    double width = width_.value_or(1);
    if (!width_ && squares.max() > 0) {
      const arma::vec widths =
          std::sqrt(weighted_median(squares, weight)) * arma::logspace(-1, 1, 5);
      width = std::ranges::max(widths, {}, [&](double candidate) {
        return discrepancy(gaussian_kernel(squares, candidate), samples);
      });
    }
    context().report("width", width);
    return gaussian_kernel(squares, width);
  }

  double positive_share(const arma::mat& kernel, const Samples& samples) const {
    constexpr double resolution = 0.04;  // of lambda
    constexpr double largest_lambda = 8;
    const double final_slope = discrepancy(kernel, samples);
    if (final_slope < 1e-6) return 1;

    Hull hull(kernel);
    const auto d = [&](double lambda) {
      return hull.distance(context(), lambda * samples.unlabeled + (1 - lambda) * samples.labeled);
    };
    const double first_slope = d(1.05) / 0.05;
    double threshold = 0.8 * first_slope + 0.2 * final_slope;
    // A threshold near the final slope might never be passed.
    if (threshold_ == "km1" && 1 / std::sqrt(samples.smaller_size) <= 0.9 * final_slope) {
      threshold = 1 / std::sqrt(samples.smaller_size);
    }

    // d is convex, so its slope passes the threshold once.
    double low = 1;
    double high = largest_lambda;
    while (high - low > resolution) {
      const double middle = (low + high) / 2;
      const double here = d(middle);
      const double slope = (d(middle + resolution / 2) - here) / (resolution / 2);
      (slope > threshold ? high : low) = middle;
    }
    if (high == largest_lambda) {
      context().warn(
          "the estimate is at its limit, that 7 in 8 unlabeled rows are positive; more may be");
    }
    return 1 - 2 / (low + high);
  }

  std::string threshold_ = "km2";
  std::optional<double> width_;
  std::int64_t max_rows_ = 1000;
};

}  // namespace
}  // namespace propense::km

PROPENSE_PLUGIN(propense::km::KernelMeans)
