// h(x) = P(s=1) p(x | s=1) / p(x) (Gerych et al. 2022, equation 7), with the ratio by unconstrained
// least-squares importance fitting (uLSIF). For Gaussian bumps phi centred on labeled rows, its
// solution, times P(s=1), is h = beta . phi with
//   (E[phi phi'] + l2 I) beta = E[s phi],
// and the width and l2 are those with the least cross-validated squared error.
//
// Departures from uLSIF: a constant joins the basis, and the scores are clipped to [0, 1] where
// uLSIF clips negative coefficients. A large table is sampled for the cross-validation.
#include "propense/numerics/distances.hpp"
#include "propense/numerics/linear.hpp"
#include "propense/numerics/minimiser.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/quantile.hpp"
#include "propense/numerics/subsets.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

using arma::uword;

arma::mat bumps(const arma::mat& squared_distances, double width) {
  arma::mat phi = squared_distances / (-2 * width * width);
  numerics::kernels::exp_in_place(phi.memptr(), phi.n_elem);
  phi.clean(1e-100);  // their products would be subnormal, which is slow
  return phi;
}

// Weighted sums over some rows. A constant comes last among the basis functions.
struct Moments {
  explicit Moments(uword centres) : phi_phi(centres + 1, centres + 1), s_phi(centres + 1) {}

  void add(const arma::mat& phi, const FitInput& rows) {
    const arma::vec root = arma::sqrt(rows.weight);
    const arma::mat scaled = arma::join_rows(phi.each_col() % root, root);
    phi_phi += scaled.t() * scaled;
    s_phi += scaled.t() * (root % rows.target);
  }

  // Less a term that is the same for all coefficients.
  double squared_error(const arma::vec& beta) const {
    return arma::dot(beta, phi_phi * beta - 2 * s_phi);
  }

  arma::mat phi_phi;
  arma::vec s_phi;
};

// The coefficients from all folds but one.
arma::vec solve(const std::vector<Moments>& folds, double l2, const Moments* left_out = nullptr) {
  Moments sum(folds.front().s_phi.n_elem - 1);
  for (const Moments& fold : folds) {
    if (&fold == left_out) continue;
    sum.phi_phi += fold.phi_phi;
    sum.s_phi += fold.s_phi;
  }
  const uword centres = sum.s_phi.n_elem - 1;
  const double total_weight = sum.phi_phi(centres, centres);
  for (uword k = 0; k < centres; ++k) sum.phi_phi(k, k) += l2 * total_weight;
  return numerics::solve_cholesky(numerics::cholesky_with_ridge(sum.phi_phi), sum.s_phi);
}

class DensityRatio final : public LabelPosterior {
 public:
  void declare(Declaration& about) override {
    about.name("density_ratio", "The density of the labeled rows over that of all rows (uLSIF).");
    about.assumption("Rows that are close in all columns have a similar probability.");
    about.citation(
        "Kanamori, Hido and Sugiyama (2009). A least-squares approach to direct importance "
        "estimation. JMLR 10.");
    about.capabilities({can::weights, can::soft_targets, can::sparse_input, can::overfits});
    about.integer("centres", most_centres_, "The most Gaussian basis functions.")
        .at_least(1)
        .at_most(10'000);
    about.number("width", given_width_, "Their standard deviation; auto cross-validates it.")
        .at_least(1e-100);
    about.number("l2", given_l2_, "The ridge on the mean squared error; auto cross-validates it.")
        .at_least(0);
  }

  void fit(const FitInput& data) override {
    const arma::vec labeled = data.weight % data.target;
    centres_ = sample(data, arma::any(labeled) ? labeled : data.weight, most_centres_).dense().t();
    const double l2 = choose_width_and_l2(tuning_rows(data));
    beta_ = solve(gather(data, {width_}).front(), l2);
    context().report("width", width_);
    context().report("l2", l2);
    context().report("centres", centres_.n_cols);
  }

  arma::vec predict(const Features& x) const override {
    arma::vec h(x.rows(), arma::fill::none);
    context().parallel_blocks(x.rows(), block_rows, [&](uword first, uword count) {
      const Features phi(bumps(distances(x.slice(first, count)), width_));
      h.subvec(first, first + count - 1) = numerics::linear_scores(context(), phi, beta_);
    });
    return arma::clamp(h, 0, 1);
  }

  void state(Archive& archive) override {
    archive("centres", centres_);
    archive("width", width_);
    archive("coefficients", beta_);
    archive.require(beta_.n_elem == centres_.n_cols + 1 && !centres_.is_empty() && width_ > 0,
                    "the basis functions and their coefficients do not match");
  }

 private:
  static constexpr uword folds = 5;
  static constexpr uword block_rows = 1024;

  Features sample(const FitInput& data, const arma::vec& weight, uword most) const {
    return data.x.select_rows(
        arma::unique(numerics::systematic_sample(weight, most, context().random("rows"))));
  }

  arma::mat distances(const Features& x) const {
    return numerics::squared_distances_to(context(), x, centres_);
  }

  // The median distance from a row to a centre that differs from it.
  double typical_distance(const FitInput& data) const {
    const arma::vec squared = arma::vectorise(distances(sample(data, data.weight, 200)));
    const arma::vec apart = squared(arma::find(squared > 1e-10));
    return apart.is_empty() ? 1 : std::sqrt(numerics::quantile(apart, 0.5));
  }

  FitInput tuning_rows(const FitInput& data) const {
    const arma::uvec rows = arma::find(data.weight);
    Random random = context().random("tuning");
    return numerics::examples(data, rows(numerics::random_subset(rows.n_elem, 10'000, random)));
  }

  double choose_width_and_l2(const FitInput& data) {
    const arma::vec widths =
        given_width_ ? arma::vec{*given_width_}
                     : arma::vec(typical_distance(data) * arma::exp2(arma::linspace(1, -4, 11)));
    const arma::vec ridges = given_l2_ ? arma::vec{*given_l2_} : arma::logspace(0, -7, 8);
    const auto moments = gather(data, widths);
    arma::mat errors(ridges.n_elem, widths.n_elem, arma::fill::zeros);
    context().parallel_for(errors.n_elem, [&](uword k) {
      const auto& parts = moments[k / ridges.n_elem];
      for (const Moments& part : parts) {
        errors[k] += part.squared_error(solve(parts, ridges[k % ridges.n_elem], &part));
      }
    });
    width_ = widths[errors.index_min() / ridges.n_elem];
    return ridges[errors.index_min() % ridges.n_elem];
  }

  // For each width, the moments of each fold.
  std::vector<std::vector<Moments>> gather(const FitInput& data, const arma::vec& widths) const {
    context().require_memory(8.0 * centres_.n_cols * centres_.n_cols * (folds + 1) * widths.n_elem,
                             "so many centres");
    std::vector moments(widths.n_elem, std::vector(folds, Moments(centres_.n_cols)));
    const arma::uvec fold_of = context().folds(data, folds);
    context().parallel_for(folds, [&](uword fold) {
      const arma::uvec rows = numerics::split_at(data, fold_of, fold).held_out;
      for (uword first = 0; first < rows.n_elem; first += block_rows) {
        const uword last = std::min(first + block_rows, rows.n_elem) - 1;
        const FitInput block = numerics::examples(data, rows.subvec(first, last));
        const arma::mat squared = distances(block.x);
        for (uword k = 0; k < widths.n_elem; ++k) {
          moments[k][fold].add(bumps(squared, widths[k]), block);
        }
      }
    });
    return moments;
  }

  std::int64_t most_centres_ = 200;
  std::optional<double> given_width_;
  std::optional<double> given_l2_;

  arma::mat centres_;  // one in each column
  double width_ = 1;
  arma::vec beta_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::DensityRatio)
