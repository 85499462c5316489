#include "landmarks.hpp"

#include "propense/numerics/distances.hpp"

namespace propense {

arma::mat Landmarks::place(const Context& context, const Features& rows, const Columns& columns) {
  *this = {};
  columns_ = columns.common;
  if (columns_.is_empty()) return arma::mat(rows.rows(), 0);
  const auto affordable = static_cast<arma::uword>(std::sqrt(2e7 / rows.rows())) + 1;
  const arma::uword count = std::min({rows.rows(), arma::uword{128}, affordable});
  centres_ = arma::join_rows(columns.mean(columns_),
                             rows.slice(0, count).select_columns(columns_).samples(0, count));
  variance_ = arma::accu(columns.variance(columns_));
  const arma::mat k = kernel(context, rows);
  root_ = arma::chol(arma::symmatu(k.head_rows(count)) + 1e-3 * arma::eye(count, count));
  return arma::solve(arma::trimatl(root_.t()), k.t(), arma::solve_opts::fast).t();
}

void Landmarks::set_coefficients(const arma::vec& of_terms) {
  if (columns_.is_empty()) return;
  coefficients_ = arma::solve(arma::trimatu(root_), of_terms, arma::solve_opts::fast);
}

arma::mat Landmarks::kernel(const Context& context, const Features& x) const {
  arma::mat k = numerics::squared_distances_to(context, x.select_columns(columns_), centres_);
  k /= variance_;
  k.transform([](double square) { return square < 1e12 ? square : 1e12; });
  const arma::vec own = k.col(0);
  const arma::vec shrinking = 1 / arma::sqrt(1 + own);
  for (arma::uword l = 1; l < k.n_cols; ++l) {
    const double other = arma::accu(arma::square(centres_.col(l) - centres_.col(0))) / variance_;
    const double factor = 1.5 / std::sqrt(1 + other);
    k.col(l) = 1 / (1 + 4 * k.col(l)) + factor * shrinking % (own + other - k.col(l));
  }
  k.shed_col(0);
  return k;
}

arma::vec Landmarks::score(const Context& context, const Features& x) const {
  arma::vec sum(x.rows(), arma::fill::zeros);
  if (columns_.is_empty()) return sum;
  context.parallel_blocks(x.rows(), 512, [&](arma::uword first, arma::uword count) {
    const arma::mat k = kernel(context, x.slice(first, count));
    for (arma::uword l = 0; l < k.n_cols; ++l)
      sum.subvec(first, first + count - 1) += coefficients_[l] * k.col(l);
  });
  return sum;
}

void Landmarks::state(Archive& archive) {
  archive("columns", columns_);
  archive("centres", centres_);
  archive("variance", variance_);
  archive("of_landmarks", coefficients_);
  archive.require(columns_.is_empty() || (centres_.n_rows == columns_.n_elem && variance_ > 0 &&
                                          centres_.n_cols == coefficients_.n_elem + 1),
                  "the landmarks do not match");
}

}  // namespace propense
