#include "numerics/subsets.hpp"

#include <fmt/core.h>

#include <tuple>
#include <vector>

namespace propense::numerics {
namespace {

using arma::uword;

// The rows that have weight: first those with a target of 1, last those with 0, shuffled within.
// Soft targets are one stratum, so the order holds still while an EM algorithm moves them.
std::vector<uword> stratified_order(const FitInput& data, Random& random) {
  std::vector<std::tuple<int, std::uint64_t, uword>> keyed;
  for (uword i = 0; i < data.target.n_elem; ++i) {
    const int stratum = data.target[i] >= 1 ? 0 : data.target[i] > 0 ? 1 : 2;
    if (data.weight[i] > 0) keyed.emplace_back(stratum, random.bits(), i);
  }
  std::ranges::sort(keyed);
  std::vector<uword> order;
  order.reserve(keyed.size());
  for (const auto& key : keyed) order.push_back(std::get<2>(key));
  return order;
}

}  // namespace

FitInput examples(const FitInput& data) {
  return {.x = data.x, .target = data.target, .weight = data.weight};
}

FitInput examples(const FitInput& data, const arma::uvec& rows) {
  return {.x = data.x.select_rows(rows), .target = data.target(rows), .weight = data.weight(rows)};
}

arma::uvec stratified_folds(const FitInput& data, uword folds, Random random) {
  const auto order = stratified_order(data, random);
  folds = std::clamp<uword>(order.size(), 1, folds);
  arma::uvec fold_of(data.target.n_elem);
  for (uword i = 0; i < fold_of.n_elem; ++i) fold_of[i] = i % folds;  // for rows without weight
  for (uword k = 0; k < order.size(); ++k) fold_of[order[k]] = k % folds;
  return fold_of;
}

Split split_at(const FitInput& data, const arma::uvec& fold_of, uword fold) {
  return {arma::find(fold_of != fold && data.weight > 0),
          arma::find(fold_of == fold && data.weight > 0)};
}

arma::vec scores_by_fold(const Features& x, const arma::uvec& fold_of,
                         const std::function<arma::vec(uword, const Features&)>& score) {
  arma::vec scores(x.rows());
  for (uword fold = 0; fold <= fold_of.max(); ++fold) {
    const arma::uvec rows = arma::find(fold_of == fold);
    scores(rows) = score(fold, x.select_rows(rows));
  }
  return scores;
}

Split hold_out(const FitInput& data, double share, Random random) {
  const auto order = stratified_order(data, random);
  const auto held_among = [&](uword rows) {
    return static_cast<uword>(std::llround(share * rows));
  };
  const uword labeled = arma::accu(data.target % data.weight > 0);
  if (labeled < 2) {
    throw InputError(fmt::format("hold_out needs at least 2 labeled rows, and there are {} of {}",
                                 labeled, order.size()));
  }
  if (held_among(labeled) == 0) {
    throw InputError(fmt::format("a hold_out of {} takes none of the {} labeled rows; try {:.2g}",
                                 share, labeled, std::max(0.2, 1.0 / labeled)));
  }
  if (held_among(labeled) == labeled) {
    throw InputError(
        fmt::format("a hold_out of {} takes all of the {} labeled rows; try 0.5", share, labeled));
  }
  std::vector<uword> kept;
  std::vector<uword> held_out;
  for (uword k = 0; k < order.size(); ++k) {
    (held_among(k + 1) > held_among(k) ? held_out : kept).push_back(order[k]);
  }
  return {arma::sort(arma::uvec(kept)), arma::sort(arma::uvec(held_out))};
}

// Knuth's selection sampling.
arma::uvec random_subset(uword total, uword count, Random& random) {
  arma::uvec chosen(std::min(count, total));
  for (uword i = 0, taken = 0; taken < chosen.n_elem; ++i) {
    if (random.below(total - i) < chosen.n_elem - taken) chosen[taken++] = i;
  }
  return chosen;
}

arma::uvec systematic_sample(const arma::vec& weight, uword count, Random random) {
  const arma::uvec rows = arma::find(weight > 0);
  if (rows.is_empty()) throw std::logic_error("a sample of no rows");
  const arma::vec running = arma::cumsum(weight(rows));
  const double offset = random.uniform();
  arma::uvec sample(count);
  for (uword k = 0, at = 0; k < count; ++k) {
    const double position = (k + offset) * running.back() / count;
    while (at + 1 < rows.n_elem && running[at] <= position) ++at;
    sample[k] = rows[at];
  }
  return sample;
}

arma::vec held_out_scores(Child<LabelPosterior>& model, const FitInput& data) {
  if (model.can(can::out_of_sample)) model.fit(data);
  return model.out_of_sample(data);
}

}  // namespace propense::numerics
