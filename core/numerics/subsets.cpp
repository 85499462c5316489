#include "propense/numerics/subsets.hpp"

namespace propense::numerics {

using arma::uword;

FitInput examples(const FitInput& data) {
  return {.x = data.x, .target = data.target, .weight = data.weight, .group = data.group};
}

FitInput examples(const FitInput& data, const arma::uvec& rows) {
  return {.x = data.x.select_rows(rows),
          .target = data.target(rows),
          .weight = data.weight(rows),
          .group = data.group.is_empty() ? arma::uvec() : data.group(rows)};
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
