#include "likeness.hpp"

#include "common/columns.hpp"

namespace propense::stack {

bool Likeness::suits(const Features& x) {
  arma::uword filled = 0;
  bool has_negative = false;
  for (arma::uword i = 0; i < x.rows(); ++i) {
    x.for_each_entry(i, [&](arma::uword /*j*/, double value) {
      filled += value > 0 ? 1 : 0;
      has_negative = has_negative || value < 0;
    });
  }
  // The levels of a few categories fill as few cells, but a row has no more than a few.
  return !has_negative && x.columns() >= 200 && 10 * filled < x.rows() * x.columns() &&
         filled >= 8 * x.rows();
}

// The row at length 1. The root keeps the few words of a title from outweighing a long text.
template <class Visit>
void Likeness::for_each_word(const Features& x, arma::uword row, const Visit& visit) const {
  double squares = 0;
  x.for_each_entry(
      row, [&](arma::uword j, double value) { squares += std::max(value, 0.0) * rarity_[j]; });
  x.for_each_entry(row, [&](arma::uword j, double value) {
    if (value > 0) visit(j, std::sqrt(value * rarity_[j] / squares));
  });
}

arma::vec Likeness::mean_of(const Features& x, const arma::vec& weight) const {
  arma::vec sum(x.columns());
  for (arma::uword i = 0; i < x.rows(); ++i) {
    if (weight[i] == 0) continue;
    for_each_word(x, i, [&](arma::uword j, double value) { sum[j] += weight[i] * value; });
  }
  return sum / arma::accu(weight);
}

void Likeness::fit(const FitInput& data) {
  constexpr arma::uword neighbours = 10;
  const Features& x = data.x;
  // The power offsets the pairs of common words, which would outweigh a rare word.
  rarity_ = arma::pow(1 + arma::log((x.rows() + 1.0) / (common::filled_rows(x) + 1)), 1.3);

  // Common words are better evidence than the chance words of very few documents, so what all rows
  // share is taken off only as the known ones grow in number.
  const arma::vec of_seeds = data.weight % data.target;
  const auto seeds = static_cast<double>(arma::accu(of_seeds > 0));
  const arma::vec known = mean_of(x, of_seeds);
  const arma::vec shared = seeds / (seeds + 5) * mean_of(x, data.weight);
  direction_ = known - shared;

  const arma::uvec unlabeled = arma::find(data.target == 0 && data.weight > 0);
  const arma::vec first = (*this)(x)(unlabeled);
  const arma::vec falling = arma::sort(first, "descend");
  arma::vec is_near(x.rows());
  is_near(unlabeled(arma::find(first >= falling[std::min(neighbours, first.n_elem) - 1]))).ones();
  const double feedback = std::min(seeds / 2, 2.0);
  direction_ = (seeds * known + feedback * mean_of(x, is_near)) / (seeds + feedback) - shared;
  direction_ /= arma::stddev(arma::vec((*this)(x)(unlabeled))) + 1e-9;
}

arma::vec Likeness::operator()(const Features& x) const {
  if (x.columns() != direction_.n_elem) throw InputError("the columns are not those of the fit");
  arma::vec scores(x.rows());
  for (arma::uword i = 0; i < x.rows(); ++i)
    for_each_word(x, i, [&](arma::uword j, double value) { scores[i] += direction_[j] * value; });
  return scores;
}

void Likeness::state(Archive& archive) {
  if (!archive.holds("likeness.direction")) return;
  archive("likeness.direction", direction_);
  archive("likeness.rarity", rarity_);
  archive.require(rarity_.n_elem == direction_.n_elem && arma::all(rarity_ > 0),
                  "each word needs a rarity");
}

}  // namespace propense::stack
