#include "stacked_scores.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "common/shape_limits.hpp"
#include "linear_terms.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/subsets.hpp"

namespace propense::stack {
namespace {

// 53 bits, which a saved state holds exactly. Single precision forgives a last digit.
std::uint64_t fingerprint(const Features& x, arma::uword row) {
  std::uint64_t hash = 0;
  x.for_each_entry(row, [&](std::uint64_t column, double value) {
    if (value == 0) return;
    hash += mix_bits(column << 32 | std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  });
  return hash >> 11;
}

// At most `most` rows, ascending. Labeled rows carry the information, so they may fill half;
// that shifts every logit alike, which an intercept takes up.
arma::uvec sample_rows(const FitInput& data, arma::uword most, Random random) {
  const arma::vec& s = data.target;
  if (s.n_elem <= most) return arma::regspace<arma::uvec>(0, s.n_elem - 1);
  arma::uvec labeled = arma::find(s > 0);
  arma::uvec unlabeled = arma::find(s <= 0);
  for (arma::uvec* rows : {&labeled, &unlabeled}) random.shuffle(*rows);
  // A case is in or out as a whole, or the rows left out would be scored by their twins' labels.
  const std::uint64_t salt = random.bits();
  for (arma::uvec* rows : {&labeled, &unlabeled}) {
    if (data.group.is_empty()) break;
    std::ranges::stable_sort(*rows, {}, [&](auto row) { return mix_bits(data.group[row] ^ salt); });
  }
  const arma::uword room = most - std::min(unlabeled.n_elem, most / 2);
  const arma::uword kept = std::min(labeled.n_elem, room);
  return arma::sort(arma::join_cols(labeled.head(kept), unlabeled.head(most - kept)));
}

// In a sample that favoured them, labeled rows have small weights, but each still teaches as much.
// Raising them to their effective number shifts every logit alike too.
FitInput at_full_strength(FitInput data) {
  const arma::vec labeled = data.weight % data.target;
  const double factor = std::max(1.0, arma::accu(labeled) / arma::dot(labeled, labeled));
  data.weight += (factor - 1) * labeled;
  return data;
}

// A prior centred on a logit of 0 would call every lonely row likely to be labeled. With the two
// labels weighted alike it calls such a row average. Trees have no such prior.
bool is_balanced(const Child<LabelPosterior>& model) {
  return model.can(can::weights) && !model.can(can::overfits);
}

// The rarer label keeps its weight of 1, since it is what limits the information.
FitInput balanced(FitInput data) {
  const double share = numerics::weighted_mean(data.target, data.weight);
  data.weight %=
      (data.target / share + (1 - data.target) / (1 - share)) * std::min(share, 1 - share);
  return data;
}

// A smooth model of few columns learns little from more than two unlabeled rows to a labeled one.
arma::uword rows_for_smooth_models(const FitInput& data) {
  const auto labeled = static_cast<arma::uword>(arma::accu(data.target));
  return std::max(std::clamp<arma::uword>(3 * labeled, 8000, 30'000), 50 * data.x.columns());
}

arma::uword labeled_cases(const FitInput& data) {
  const arma::uvec rows = arma::find(data.target > 0);
  return data.group.is_empty() ? rows.n_elem : arma::unique(data.group(rows)).eval().n_elem;
}

// A smooth model ends at the same fit wherever it starts, so each fold goes on from the last. That
// saves most of the steps, and the curvature is learned once.
arma::vec chained_held_out(const Context& context, Child<LabelPosterior>& model, FitInput input) {
  const arma::uvec fold_of = context.folds(input, std::min<arma::uword>(labeled_cases(input), 5));
  const arma::vec weight = input.weight;
  input.warm_start = true;
  const arma::vec scores =
      numerics::scores_by_fold(input.x, fold_of, [&](arma::uword fold, const Features& rows) {
        input.weight = weight % (fold_of != fold);
        model.fit(input);
        return model.predict(rows);
      });
  input.weight = weight;
  model.fit(input);
  return scores;
}

// Cross-fitting is noisy where it is cheap, on few rows, so there it is repeated.
arma::vec repeated_held_out(const Context& context, Child<LabelPosterior>& model,
                            const FitInput& input) {
  if (model.can(can::out_of_sample) && (input.group.is_empty() || model.can(can::groups)))
    return model.out_of_sample(input);
  const arma::uword repeats = std::clamp<arma::uword>(
      std::min<arma::uword>(8000 / input.x.rows(), 2'000'000 / (1 + input.x.entries())), 1, 8);
  if (repeats == 1 && model.can(can::warm_start) && is_balanced(model))
    return chained_held_out(context, model, input);
  arma::vec sum = model.out_of_sample(input);
  for (arma::uword copy = 1; copy < repeats; ++copy) sum += model.fresh(copy).out_of_sample(input);
  return sum / repeats;
}

// Below this, trees are noise, and nearly all that can be learned is likeness to the labeled rows.
constexpr arma::uword least_cases_for_trees = 10;
constexpr arma::uword least_cases_for_words = 20;  // for any classifier of them

// Whether the rows that a fold holds out are a large part of what is known, while one unlabeled row
// has too little weight to lower its own score.
bool has_few_seeds(const FitInput& data) {
  const arma::uword cases = labeled_cases(data);
  return cases < least_cases_for_trees || (cases < 50 && 20 * cases < data.x.rows());
}

// Unlabeled rows keep the scores z of a fit that has seen every label. A labeled row takes the
// place among them that it has in a fit without its fold; a lone one, the first place.
arma::vec with_seeds_held_out(
    const Context& context, const FitInput& input, arma::vec z,
    const std::function<arma::vec(arma::uword fold, const FitInput& rest)>& refit) {
  const arma::uvec unlabeled = arma::find(input.target == 0);
  const arma::vec of_unlabeled = z(unlabeled);
  z(arma::find(input.target > 0)).fill(of_unlabeled.max());
  const arma::uword count = std::min<arma::uword>(labeled_cases(input), 5);
  const arma::uvec fold_of = context.folds(input, std::max<arma::uword>(count, 2));
  context.parallel_for(count, [&](arma::uword fold) {
    const arma::uvec seeds = arma::find(fold_of == fold && input.target > 0);
    const arma::uvec peers = arma::find(fold_of == fold && input.target == 0);
    if (count < 2 || peers.n_elem < 2 || peers.n_elem == unlabeled.n_elem) return;
    FitInput rest = input;
    rest.weight(arma::find(fold_of == fold)).zeros();
    if (arma::dot(rest.weight, rest.target) == 0) return;
    const arma::vec own = refit(fold, rest);
    const arma::vec of_peers = own(peers);
    const double spread = arma::stddev(of_peers);
    const double scale = spread > 1e-9 ? arma::stddev(of_unlabeled) / spread : 0;
    z(seeds) = arma::mean(of_unlabeled) + scale * (own(seeds) - arma::mean(of_peers));
  });
  return z;
}

arma::vec scores_from_seeds(const Context& context, const Child<LabelPosterior>& model,
                            const FitInput& input) {
  const auto refit = [&](arma::uword fold, const FitInput& rest) -> arma::vec {
    Child<LabelPosterior> blind = model.fresh(fold);
    blind.fit(balanced(rest));
    return numerics::logit(blind.predict(input.x));
  };
  return numerics::sigmoid(
      with_seeds_held_out(context, input, numerics::logit(model.predict(input.x)), refit));
}

}  // namespace

void StackedScores::declare(Declaration& about) {
  about.children("posteriors", models_,
                 "[{use: logistic, tolerance: 1e-6}, "
                 "{use: gp, length_scale: 1, variance: 6, inducing: 128, rare_columns: 128}, "
                 "{use: gp, length_scale: 0.3, variance: 3, inducing: 128, rare_columns: 128, "
                 "max_rows: 7999}, "
                 "{use: forest, max_rows: 7999, rare_columns: 255}, "
                 "{use: gbm, kept_folds: 1, min_rows: 8000, rare_columns: 255}]",
                 "Models of the label. They see the features scaled to a total variance of 1");
  about.integer("rows", most_rows_, "Most rows that the posteriors are fitted on").at_least(100);
}

arma::mat StackedScores::fit(const Context& context, const FitInput& data) {
  const Features& x = data.x;
  const arma::uvec rows = sample_rows(data, most_rows_, context.random("rows"));
  FitInput plain = rows.n_elem < x.rows() ? at_full_strength(numerics::examples(data, rows)) : data;
  const Features sample = plain.x;
  // With this scale one penalty and one length scale suit any number of columns.
  scale_ = ColumnMoments(sample).unit_scale();
  const RebuiltRows scaled(sample, scale_);
  plain.x = scaled.features().named_like(sample);
  labeled_share_ = numerics::weighted_mean(plain.target, plain.weight);
  if (labeled_share_ == 0 || !arma::any(plain.target == 0)) {
    throw InputError("needs both labeled and unlabeled rows");
  }

  used_.clear();
  likeness_ = {};
  const bool goes_by_likeness = labeled_cases(plain) < least_cases_for_words &&
                                has_few_seeds(plain) && Likeness::suits(sample);
  arma::mat logits = remember(
      sample, goes_by_likeness ? fit_likeness(context, plain) : fit_models(context, plain));
  if (sample.rows() == x.rows()) return logits;

  logits.set_size(count(), x.rows());
  context.parallel_blocks(x.rows(), stack_block_rows, [&](arma::uword first, arma::uword size) {
    logits.cols(first, first + size - 1) = (*this)(x.slice(first, size));
  });
  return logits;
}

arma::mat StackedScores::fit_models(const Context& context, const FitInput& data) {
  const arma::uvec thinned =
      sample_rows(data, rows_for_smooth_models(data), context.random("smooth rows"));
  std::vector<arma::rowvec> of_model(models_.size());
  context.parallel_for(models_.size(), [&](arma::uword k) {
    of_model[k] = held_out_logits(context, k, data, thinned);
  });
  arma::mat held_out;
  for (arma::uword k = 0; k < models_.size(); ++k) {
    if (of_model[k].is_empty()) continue;
    used_.push_back(k);
    held_out = arma::join_cols(held_out, of_model[k]);
  }
  if (used_.empty()) throw InputError("every one of its posteriors stands aside on this table");
  return held_out;
}

arma::mat StackedScores::fit_likeness(const Context& context, const FitInput& data) {
  likeness_.fit(data);
  const auto refit = [&](arma::uword /*fold*/, const FitInput& rest) {
    Likeness blind;
    blind.fit(rest);
    return blind(data.x);
  };
  return with_seeds_held_out(context, data, likeness_(data.x), refit).t();
}

// Fits the model. Empty if it stands aside.
arma::rowvec StackedScores::held_out_logits(const Context& context, arma::uword model,
                                            const FitInput& all, const arma::uvec& thinned) {
  Child<LabelPosterior>& child = models_[model];
  if (!is_balanced(child) && labeled_cases(all) < least_cases_for_trees &&
      std::ranges::any_of(models_, is_balanced))
    return {};
  const bool is_thinned = is_balanced(child) && thinned.n_elem < all.x.rows();
  FitInput input = is_thinned ? numerics::examples(all, thinned) : all;
  if (is_balanced(child)) input = balanced(std::move(input));
  child.fit(input);
  if (arma::any(child.result(common::stands_aside))) return {};
  arma::vec held_out = is_balanced(child) && has_few_seeds(input)
                           ? scores_from_seeds(context, child, input)
                           : repeated_held_out(context, child, input);
  if (!is_thinned) return logits_of(model, std::move(held_out));
  arma::uvec others = arma::regspace<arma::uvec>(0, all.x.rows() - 1);
  others.shed_rows(thinned);
  arma::vec h(all.x.rows(), arma::fill::none);
  h(thinned) = held_out;
  h(others) = child.predict(all.x.select_rows(others));
  return logits_of(model, std::move(h));
}

arma::vec StackedScores::by_posterior(const arma::vec& values) const {
  arma::vec all(models_.size());
  if (!used_.empty()) all(arma::uvec(used_)) = values;
  return all;
}

arma::mat StackedScores::operator()(const Features& x) const {
  arma::mat logits(count(), x.rows());
  std::vector<arma::uword> unseen;
  for (arma::uword i = 0; i < x.rows(); ++i) {
    const auto found = std::ranges::equal_range(fingerprints_, fingerprint(x, i));
    if (found.empty()) {
      unseen.push_back(i);
    } else {
      logits.col(i) = remembered_.col(found.begin() - fingerprints_.begin());
    }
  }
  if (unseen.empty()) return logits;

  const arma::uvec rows(unseen);
  const Features others = rows.n_elem < x.rows() ? x.select_rows(rows) : x;
  const RebuiltRows scaled(others, scale_);
  if (likeness_.is_fitted()) logits.cols(rows) = likeness_(scaled.features()).t();
  for (arma::uword k = 0; k < used_.size(); ++k) {
    logits(arma::uvec{k}, rows) = logits_of(used_[k], models_[used_[k]].predict(scaled.features()));
  }
  return logits;
}

void StackedScores::state(Archive& archive) {
  archive("posteriors", models_);
  if (archive.holds("used")) {
    archive("used", used_);
  } else {
    used_.resize(models_.size());
    std::iota(used_.begin(), used_.end(), 0);
  }
  likeness_.state(archive);
  archive.require(used_.empty()
                      ? likeness_.is_fitted()
                      : !likeness_.is_fitted() && std::ranges::max(used_) < models_.size(),
                  "a posterior is missing");
  archive("scale", scale_);
  archive("labeled_share", labeled_share_);
  archive("fingerprints", fingerprints_);
  archive("held_out_logits", remembered_);
  archive.require(remembered_.n_rows == count() && remembered_.n_cols == fingerprints_.size(),
                  "the held-out logits do not match their rows");
}

arma::rowvec StackedScores::logits_of(arma::uword model, arma::vec h) const {
  if (is_balanced(models_[model])) {
    h = h * labeled_share_ / (h * labeled_share_ + (1 - h) * (1 - labeled_share_));
  }
  // Trees give exact zeros; and how far h lies below this says little about the class.
  const double floor = 0.01 * labeled_share_;
  return numerics::log_probability((h + floor) / (1 - h + floor)).t();
}

// Rows with the same features share their mean. Among them a held-out score is lowest where the
// label is 1, which a model on top would learn to exploit.
arma::mat StackedScores::remember(const Features& x, const arma::mat& logits) {
  std::vector<std::uint64_t> of_row(x.rows());
  for (arma::uword i = 0; i < x.rows(); ++i) of_row[i] = fingerprint(x, i);
  fingerprints_ = of_row;
  std::ranges::sort(fingerprints_);
  fingerprints_.erase(std::unique(fingerprints_.begin(), fingerprints_.end()), fingerprints_.end());

  remembered_.zeros(count(), fingerprints_.size());
  arma::rowvec copies(fingerprints_.size());
  arma::uvec places(x.rows());
  for (arma::uword i = 0; i < x.rows(); ++i) {
    places[i] = std::ranges::lower_bound(fingerprints_, of_row[i]) - fingerprints_.begin();
    remembered_.col(places[i]) += logits.col(i);
    ++copies[places[i]];
  }
  remembered_.each_row() /= copies;
  return remembered_.cols(places);
}

}  // namespace propense::stack
