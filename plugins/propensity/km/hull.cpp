#include "hull.hpp"

#include <cblas.h>

#include <algorithm>
#include <cmath>

namespace propense::km {
namespace {

// On the diagonal, as a Gaussian kernel's matrix is singular to rounding.
constexpr double ridge = 1e-10;
// Of the distance, as a share of it.
constexpr double tolerance = 1e-8;

}  // namespace

Hull::Hull(const arma::mat& kernel)
    : kernel_(kernel), factor_(arma::size(kernel), arma::fill::none) {
  add(0);
  mass_.ones();
}

double Hull::distance(const Context& context, const arma::vec& u) {
  const arma::vec pull = kernel_ * u + ridge * u;
  for (double before = arma::datum::inf;;) {
    settle(context, pull);
    arma::vec v(u.n_elem);
    v(support_) = mass_;
    arma::vec slope = ridge * v - pull;  // half the gradient
    for (const arma::uword row : support_) slope += v[row] * kernel_.unsafe_col(row);
    const double squared = std::max(0.0, arma::dot(v - u, slope));

    // By convexity, the least distance is within (v' slope - the least slope) / d of this one, d.
    const double level = arma::dot(v, slope) - tolerance * squared;
    slope(support_).fill(level);
    const arma::uvec downhill = arma::find(slope < level);
    if (downhill.is_empty() || squared >= before) return std::sqrt(squared);
    before = squared;
    const arma::uvec steepest = downhill(arma::sort_index(slope(downhill)));
    const arma::uword entering = std::min(steepest.n_elem, 1 + support_.n_elem / 8);
    for (arma::uword i = 0; i < entering; ++i) add(steepest[i]);
  }
}

// Moves towards the best point in the support's plane, and drops each row whose mass runs out.
void Hull::settle(const Context& context, const arma::vec& pull) {
  while (true) {
    context.check_cancelled();
    const arma::vec unit = solved(arma::ones(support_.n_elem));
    arma::vec best = solved(pull(support_));
    best += (1 - arma::accu(best)) / arma::accu(unit) * unit;
    const arma::uvec negative = arma::reverse(arma::find(best < 0));  // the last are cheap to drop
    if (negative.is_empty()) {
      mass_ = best;
      return;
    }
    const arma::vec steps = mass_(negative) / (mass_(negative) - best(negative));
    mass_ = arma::clamp(mass_ + steps.min() * (best - mass_), 0, 1);
    remove(negative[steps.index_min()]);
  }
}

void Hull::add(arma::uword row) {
  const arma::uword last = support_.n_elem;
  arma::vec column = kernel_(support_, arma::uvec{row});
  if (last > 0) solve_in_place(column, true);
  std::ranges::copy(column, factor_.colptr(last));
  factor_(last, last) =
      std::sqrt(ridge + std::max(0.0, kernel_(row, row) - arma::dot(column, column)));
  support_.insert_rows(last, arma::uvec{row});
  mass_.insert_rows(last, 1);
}

// Without a column the factor has entries below its diagonal, which Givens rotations clear.
void Hull::remove(arma::uword place) {
  support_.shed_row(place);
  mass_.shed_row(place);
  arma::vec cosine(support_.n_elem);
  arma::vec sine(support_.n_elem);
  for (arma::uword j = place; j < support_.n_elem; ++j) {
    double* column = factor_.colptr(j);
    std::copy_n(factor_.colptr(j + 1), j + 2, column);
    for (arma::uword i = place; i < j; ++i) {
      const double upper = column[i];
      column[i] = cosine[i] * upper + sine[i] * column[i + 1];
      column[i + 1] = cosine[i] * column[i + 1] - sine[i] * upper;
    }
    const double length = std::hypot(column[j], column[j + 1]);
    cosine[j] = column[j] / length;
    sine[j] = column[j + 1] / length;
    column[j] = length;
  }
}

void Hull::solve_in_place(arma::vec& b, bool transposed) const {
  cblas_dtrsv(CblasColMajor, CblasUpper, transposed ? CblasTrans : CblasNoTrans, CblasNonUnit,
              static_cast<int>(b.n_elem), factor_.memptr(), static_cast<int>(factor_.n_rows),
              b.memptr(), 1);
}

arma::vec Hull::solved(arma::vec b) const {
  solve_in_place(b, true);
  solve_in_place(b, false);
  return b;
}

}  // namespace propense::km
