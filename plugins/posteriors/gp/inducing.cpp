// The subset of regressors (Rasmussen and Williams, section 8.3.1). With K the m by n kernel
// between centres and rows, and L L' that among the centres, f = K' L^-T w for standard normal
// weights w. Those are the coordinates, and the factor is that of A = I + L^-1 K W K' L^-T.
#include "laplace.hpp"
#include "numerics/probability.hpp"
#include "numerics/triangular.hpp"

namespace propense::gp {
namespace {

using arma::uword;

// Centres that nearly coincide, as all do at a long length scale, would make L singular.
constexpr double jitter = 1e-8;

// A larger K is computed again on each pass rather than kept.
constexpr uword most_kept_values = 16'000'000;

class Inducing final : public Laplace {
 public:
  Inducing(const Context& context, const FitInput& data, arma::mat centres)
      : Laplace(context, data, std::move(centres)) {}

  // With v the latent variances, the mode's own movement adds s = -v W (1 - 2p) / 2 to the pull on
  // f. Let u = A^-1 L^-1 K s. The derivatives in K and in the centres' own kernel are then
  //   L^-T (w (g + s - W f(u))' + u g' - A^-1 L^-1 K W)  and  -L^-T S L^-1 / 2,
  // where S = w w' + w u' + u w' + A^-1 - I.
  arma::vec gradient() const override {
    const arma::mat factor_inverse = numerics::inverse_of_lower(context_, factor_);
    const arma::mat root = root_from(factor_inverse);
    arma::vec pull = -curvature_ % (1 - 2 * numerics::sigmoid(latent_)) / 2;
    const arma::vec projected =
        sum_over_blocks([&](arma::span rows, const arma::mat& k) -> arma::mat {
          arma::mat spread = k;
          numerics::multiply_by_lower(root, spread);
          pull(rows) %= arma::sum(arma::square(spread), 0).t();
          return k * pull(rows);
        });
    const arma::vec& w = coordinates_;
    const arma::vec u = numerics::solve_factored(factor_, whitener_ * projected);
    const arma::mat left = whitener_.t() * arma::join_rows(w, u);

    const arma::vec through_rows =
        sum_over_blocks([&](arma::span rows, const arma::mat& k) -> arma::mat {
          arma::mat derivative = k;
          numerics::multiply_by_lower(root, derivative);
          numerics::multiply_by_lower_transposed(root, derivative);
          const arma::vec along_w =
              slope_(rows) + pull(rows) - curvature_(rows) % (k.t() * left.col(1));
          for (uword i = 0; i < k.n_cols; ++i) {
            derivative.col(i) = left.col(0) * along_w[i] + left.col(1) * slope_[rows.a + i] -
                                derivative.col(i) * curvature_[rows.a + i];
          }
          return kernel_.chain(data_.x.slice(rows.a, k.n_cols), k, std::move(derivative));
        });

    arma::mat s = numerics::gram_of_lower(context_, factor_inverse) + w * (w + u).t() + u * w.t();
    s.diag() -= 1;
    const double by_log_variance = arma::trace(s) / 2;  // exact, jitter included
    numerics::multiply_by_lower_transposed(whitener_, s);
    arma::inplace_trans(s);
    numerics::multiply_by_lower_transposed(whitener_, s);
    arma::vec gradient =
        through_rows + kernel_.chain(Features::from_samples(centres_), among_centres_, -s / 2);
    gradient[0] = by_log_variance;
    return gradient;
  }

  LatentPosterior posterior() const override {
    return {whitener_.t() * coordinates_, root_from(numerics::inverse_of_lower(context_, factor_)),
            false};
  }

 private:
  uword block_count() const { return (data_.x.rows() + block_rows - 1) / block_rows; }

  arma::mat kernel_block(uword block) const {
    const uword first = block * block_rows;
    return kernel_(data_.x.slice(first, std::min(block_rows, data_.x.rows() - first)));
  }

  // Adds up part(rows, their columns of K), in an order that the thread count does not change.
  template <class Part>
  arma::mat sum_over_blocks(const Part& part) const {
    const uword blocks = block_count();
    std::vector<arma::mat> sums(std::clamp<uword>(blocks / 4, std::min<uword>(blocks, 2), 32));
    context_.parallel_for(sums.size(), [&](uword task) {
      for (uword block = blocks * task / sums.size(); block < blocks * (task + 1) / sums.size();
           ++block) {
        const arma::mat computed = kept_.empty() ? kernel_block(block) : arma::mat();
        const arma::mat& k = kept_.empty() ? computed : kept_[block];
        arma::mat value =
            part(arma::span(block * block_rows, block * block_rows + k.n_cols - 1), k);
        if (sums[task].is_empty()) {
          sums[task] = std::move(value);
        } else {
          sums[task] += value;
        }
      }
    });
    for (std::size_t task = 1; task < sums.size(); ++task) sums[0] += sums[task];
    return std::move(sums[0]);
  }

  arma::mat root_from(const arma::mat& factor_inverse) const {
    arma::mat root = whitener_;
    numerics::multiply_by_lower(factor_inverse, root);
    return root;
  }

  void prepare_kernel() override {
    among_centres_ = kernel_(Features::from_samples(centres_));
    arma::mat lower = among_centres_;
    lower.diag().fill((1 + jitter) * kernel_.variance());
    numerics::cholesky_in_place(context_, lower);
    whitener_ = numerics::inverse_of_lower(context_, lower);
    if (data_.x.rows() * centres_.n_cols > most_kept_values) return;
    kept_.resize(block_count());
    context_.parallel_for(kept_.size(), [&](uword block) { kept_[block] = kernel_block(block); });
  }

  arma::vec latent_of(const arma::vec& w) const override {
    const arma::vec alpha = whitener_.t() * w;
    arma::vec latent(data_.x.rows(), arma::fill::none);
    sum_over_blocks([&](arma::span rows, const arma::mat& k) {
      latent(rows) = k.t() * alpha;
      return arma::mat();
    });
    return latent;
  }

  double prior_cost(const arma::vec& w, const arma::vec& /*latent*/) const override {
    return arma::dot(w, w) / 2;
  }

  // Whitening comes before squaring, which would otherwise square L's condition number too.
  void factorise() override {
    factor_ = sum_over_blocks([&](arma::span rows, const arma::mat& k) -> arma::mat {
      arma::mat scaled = k.each_row() % arma::sqrt(curvature_(rows)).t();
      numerics::multiply_by_lower(whitener_, scaled);
      return scaled * scaled.t();
    });
    factor_.diag() += 1;
    numerics::cholesky_in_place(context_, factor_);
  }

  arma::vec newton_step(const arma::vec& w, const arma::vec& slope) const override {
    const arma::vec projected = sum_over_blocks(
        [&](arma::span rows, const arma::mat& k) -> arma::mat { return k * slope(rows); });
    return numerics::solve_factored(factor_, whitener_ * projected - w);
  }

  arma::mat among_centres_;
  arma::mat whitener_;           // L^-1
  std::vector<arma::mat> kept_;  // blocks of the columns of K
};

}  // namespace

std::unique_ptr<Laplace> inducing_laplace(const Context& context, const FitInput& data,
                                          arma::mat centres) {
  return std::make_unique<Inducing>(context, data, std::move(centres));
}

}  // namespace propense::gp
