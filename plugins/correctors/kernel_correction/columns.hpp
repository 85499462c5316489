#pragma once

#include "propense/sdk/features.hpp"

namespace propense {

// What one pass over the table tells of its columns.
struct Columns {
  explicit Columns(const Features& x) {
    arma::mat sums(4, x.columns(), arma::fill::zeros);
    for (arma::uword i = 0; i < x.rows(); ++i) {
      x.for_each_entry(i, [&](arma::uword j, double value) {
        double* own = sums.colptr(j);
        own[0] += value != 0 ? 1 : 0;
        own[1] += value;
        own[2] += value * value;
        own[3] += std::abs(value);
      });
    }
    sums /= static_cast<double>(x.rows());
    filled = sums.row(0).t();
    mean = sums.row(1).t();
    variance = sums.row(2).t() - mean % mean;
    row_size = arma::accu(sums.row(3));

    constexpr double rare_share = 0.1;
    constexpr arma::uword fewest_words = 200;
    const arma::uvec rare = arma::find(filled > 0 && filled < rare_share);
    has_words = rare.n_elem >= fewest_words;
    is_text = has_words && 2 * arma::accu(filled(rare)) > arma::accu(filled);
    if (!is_text) common = arma::find(filled >= (has_words ? rare_share : 0) && variance > 1e-12);
  }

  arma::vec filled;  // the share of the rows in which each is not 0
  arma::vec mean, variance;
  double row_size = 0;     // the mean sum of a row's absolute values
  bool has_words = false;  // many rare columns
  bool is_text = false;    // which hold most of the entries
  arma::uvec common;       // those in which a distance means something
};

}  // namespace propense
