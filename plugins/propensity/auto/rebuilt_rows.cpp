#include "rebuilt_rows.hpp"

#include <bit>

namespace propense::stack {

RebuiltRows::RebuiltRows(const Features& x, const arma::vec& factors, const arma::uvec& places,
                         arma::uword width) {
  arma::mat sums(width, x.is_sparse() ? 1 : x.rows());
  std::vector<std::uint64_t> is_filled(width / 64 + 1);
  for (arma::uword i = 0; i < x.rows(); ++i) {
    double* const row = sums.memptr() + (x.is_sparse() ? 0 : i * width);  // width may be 0
    x.for_each_entry(i, [&](arma::uword j, double value) { row[places[j]] += factors[j] * value; });
    if (!x.is_sparse()) continue;
    x.for_each_entry(i, [&](arma::uword j, double /*value*/) {
      is_filled[places[j] / 64] |= std::uint64_t{1} << places[j] % 64;
    });
    for (std::size_t word = 0; word < is_filled.size(); ++word) {
      for (auto& bits = is_filled[word]; bits != 0; bits &= bits - 1) {
        columns_.push_back(64 * word + std::countr_zero(bits));
        values_.push_back(std::exchange(row[columns_.back()], 0));
      }
    }
    row_starts_.push_back(std::ssize(values_));
  }
  features_ = x.is_sparse()
                  ? Features(propense_matrix{0, PROPENSE_SPARSE_ROWS, x.view().rows,
                                             static_cast<std::int64_t>(width), values_.data(), 0, 0,
                                             row_starts_.data(), columns_.data()})
                  : Features::from_samples(std::move(sums));
}

RebuiltRows::RebuiltRows(const Features& x, double factor) {
  if (!x.is_sparse()) {
    arma::mat samples = x.samples(0, x.rows());
    samples *= factor;
    features_ = Features::from_samples(std::move(samples));
    return;
  }
  propense_matrix view = x.view();
  const std::int64_t first = view.row_starts[0];
  values_.assign(view.values + first, view.values + first + x.entries());
  for (double& value : values_) value *= factor;
  for (arma::uword i = 1; i <= x.rows(); ++i) row_starts_.push_back(view.row_starts[i] - first);
  view.values = values_.data();
  view.row_starts = row_starts_.data();
  view.column_indices += first;
  features_ = Features(view);
}

}  // namespace propense::stack
