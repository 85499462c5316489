#include "unlabeled_regions.hpp"

#include "propense/numerics/label_gaps.hpp"

namespace propense::stack {

void UnlabeledRegions::find(const FitInput& data) {
  constexpr double largest = std::numeric_limits<double>::max();  // a saved state is finite
  *this = {};
  std::vector<numerics::LabeledValue> rows(data.x.rows());
  for (const arma::uword column : data.propensity_columns) {
    if (arma::any(data.class_columns == column)) continue;
    const arma::vec values = data.x.select_columns({column}).dense();
    for (arma::uword i = 0; i < rows.size(); ++i)
      rows[i] = {values[i], data.weight[i] * data.target[i], data.weight[i]};
    for (const auto& gap : numerics::label_gaps(rows, data.propensity_columns.n_elem)) {
      if (!gap.is_abrupt) continue;
      columns_ = arma::join_cols(columns_, arma::uvec{column});
      lows_ = arma::join_cols(lows_, arma::vec{std::max(gap.low, -largest)});
      highs_ = arma::join_cols(highs_, arma::vec{std::min(gap.high, largest)});
    }
  }
}

arma::uvec UnlabeledRegions::hold(const Features& x) const {
  arma::uvec is_inside(x.rows());
  for (arma::uword k = 0; k < columns_.n_elem; ++k) {
    if (columns_[k] >= x.columns()) throw InputError("the columns are not those of the fit");
    const arma::vec values = x.select_columns({columns_[k]}).dense();
    is_inside(arma::find(values > lows_[k] && values < highs_[k])).ones();
  }
  return is_inside;
}

void UnlabeledRegions::state(Archive& archive) {
  if (!archive.holds("unlabeled_regions.columns")) return;
  archive("unlabeled_regions.columns", columns_);
  archive("unlabeled_regions.lows", lows_);
  archive("unlabeled_regions.highs", highs_);
  archive.require(lows_.n_elem == columns_.n_elem && highs_.n_elem == columns_.n_elem,
                  "a region needs a column and two ends");
}

}  // namespace propense::stack
