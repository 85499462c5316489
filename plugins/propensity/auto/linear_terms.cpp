#include "linear_terms.hpp"

namespace propense::stack {

ColumnMoments::ColumnMoments(const Features& x) : mean(x.columns()), variance(x.columns()) {
  for (arma::uword i = 0; i < x.rows(); ++i) {
    x.for_each_entry(i, [&](arma::uword j, double value) {
      mean[j] += value;
      variance[j] += value * value;
    });
  }
  mean /= x.rows();
  variance = variance / x.rows() - arma::square(mean);
}

double ColumnMoments::unit_scale(const arma::uvec& columns) const {
  const double total = columns.is_empty() ? arma::accu(variance) : arma::accu(variance(columns));
  return total > 1e-12 ? 1 / std::sqrt(total) : 1;
}

LinearTerms::LinearTerms(const ColumnMoments& moments, const arma::uvec& columns) {
  if (columns.is_empty()) return;
  factors_.zeros(moments.mean.n_elem);
  terms_.zeros(moments.mean.n_elem);
  centre_.zeros(std::min(columns.n_elem, most));
  const double scale = moments.unit_scale(columns);
  for (arma::uword k = 0; k < columns.n_elem; ++k) {
    const arma::uword j = columns[k];
    factors_[j] = k >= most && mix_bits(k) % 2 == 1 ? -scale : scale;
    terms_[j] = k % most;
    centre_[terms_[j]] += factors_[j] * moments.mean[j];
  }
}

arma::mat LinearTerms::operator()(const Features& x) const {
  arma::mat values = arma::repmat(arma::join_cols(arma::vec{1.0}, -centre_), 1, x.rows());
  if (count() == 0) return values;
  if (x.columns() != factors_.n_elem) throw InputError("the columns are not those of the fit");
  for (arma::uword i = 0; i < x.rows(); ++i) {
    double* const sample = values.colptr(i) + 1;
    x.for_each_entry(
        i, [&](arma::uword j, double value) { sample[terms_[j]] += factors_[j] * value; });
  }
  return values;
}

arma::vec LinearTerms::on_features(const arma::vec& coefficients) const {
  const arma::vec slopes = coefficients.tail(count());
  arma::vec expanded(factors_.n_elem + 1);
  for (arma::uword j = 0; j < factors_.n_elem; ++j) expanded[j] = factors_[j] * slopes[terms_[j]];
  expanded.back() = coefficients[0] - arma::dot(slopes, centre_);
  return expanded;
}

arma::vec LinearTerms::on_terms(const arma::vec& gradient) const {
  arma::vec folded = gradient.back() * arma::join_cols(arma::vec{1.0}, -centre_);
  for (arma::uword j = 0; j < factors_.n_elem; ++j)
    folded[1 + terms_[j]] += factors_[j] * gradient[j];
  return folded;
}

void LinearTerms::state(Archive& archive, const std::string& name) {
  archive(name + ".factors", factors_);
  archive(name + ".terms", terms_);
  archive(name + ".centre", centre_);
  archive.require(terms_.n_elem == factors_.n_elem && arma::all(terms_ < count()),
                  name + " do not match their columns");
}

}  // namespace propense::stack
