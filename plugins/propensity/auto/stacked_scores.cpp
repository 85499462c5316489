#include "stacked_scores.hpp"

#include <algorithm>
#include <bit>

#include "linear_terms.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/subsets.hpp"

namespace propense::stack {
namespace {

// A copy of a matrix times a factor. Sparse stays sparse.
class Scaled {
 public:
  Scaled(const Features& x, double factor) {
    if (!x.is_sparse()) {
      arma::mat samples = x.samples(0, x.rows());
      samples *= factor;
      features_ = Features::from_samples(std::move(samples));
      return;
    }
    propense_matrix view = x.view();
    const std::int64_t first = view.row_starts[0];
    values_ = arma::vec(view.values + first, x.entries()) * factor;
    for (arma::uword i = 0; i <= x.rows(); ++i) row_starts_.push_back(view.row_starts[i] - first);
    view.values = values_.memptr();
    view.row_starts = row_starts_.data();
    view.column_indices += first;
    features_ = Features(view);
  }
  Scaled(const Scaled&) = delete;
  Scaled& operator=(const Scaled&) = delete;

  const Features& features() const { return features_; }

 private:
  arma::vec values_;
  std::vector<std::int64_t> row_starts_;
  Features features_;
};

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

// A prior centred on a logit of 0 would call every lonely row likely to be labeled. With the two
// labels weighted alike it calls such a row average. Trees have no such prior.
bool is_balanced(const Child<LabelPosterior>& model) {
  return model.can(can::weights) && !model.can(can::overfits);
}

// Cross-fitting is noisy where it is cheap, on few rows, so there it is repeated.
arma::vec repeated_held_out(const Child<LabelPosterior>& model, const FitInput& input) {
  arma::vec sum = model.out_of_sample(input);
  if (model.can(can::out_of_sample) && (input.group.is_empty() || model.can(can::groups)))
    return sum;
  const arma::uword repeats = std::clamp<arma::uword>(8000 / input.x.rows(), 1, 8);
  for (arma::uword copy = 1; copy < repeats; ++copy) sum += model.fresh(copy).out_of_sample(input);
  return sum / repeats;
}

}  // namespace

void StackedScores::declare(Declaration& about) {
  about.children("posteriors", models_,
                 "[logistic, {use: gp, length_scale: 1, variance: 6, inducing: 128}, "
                 "{use: gp, length_scale: 0.3, variance: 3, inducing: 128}, forest]",
                 "Models of the label. They see the features scaled to a total variance of 1");
  about.integer("rows", most_rows_, "Most rows that the posteriors are fitted on").at_least(100);
}

arma::mat StackedScores::fit(const Context& context, const FitInput& data) {
  const Features& x = data.x;
  const arma::uvec rows = sample_rows(data, most_rows_, context.random("rows"));
  FitInput plain = rows.n_elem < x.rows() ? numerics::examples(data, rows) : data;
  const Features sample = plain.x;
  // With this scale one penalty and one length scale suit any number of columns.
  scale_ = ColumnMoments(sample).unit_scale();
  const Scaled scaled(sample, scale_);
  plain.x = scaled.features();
  labeled_share_ = numerics::weighted_mean(plain.target, plain.weight);
  if (labeled_share_ == 0 || !arma::any(plain.target == 0)) {
    throw InputError("needs both labeled and unlabeled rows");
  }
  // The rarer label keeps its weight of 1, since it is what limits the information.
  FitInput balanced = plain;
  balanced.weight %= (plain.target / labeled_share_ + (1 - plain.target) / (1 - labeled_share_)) *
                     std::min(labeled_share_, 1 - labeled_share_);

  arma::mat held_out(count(), rows.n_elem);
  context.parallel_for(count(), [&](arma::uword k) {
    const FitInput& input = is_balanced(models_[k]) ? balanced : plain;
    models_[k].fit(input);
    held_out.row(k) = logits_of(k, repeated_held_out(models_[k], input));
  });
  remember(sample, held_out);

  arma::mat logits(count(), x.rows());
  context.parallel_blocks(x.rows(), stack_block_rows, [&](arma::uword first, arma::uword size) {
    logits.cols(first, first + size - 1) = (*this)(x.slice(first, size));
  });
  return logits;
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
  const Features others = x.select_rows(rows);
  const Scaled scaled(others, scale_);
  for (arma::uword k = 0; k < count(); ++k) {
    logits(arma::uvec{k}, rows) = logits_of(k, models_[k].predict(scaled.features()));
  }
  return logits;
}

void StackedScores::state(Archive& archive) {
  archive("posteriors", models_);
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
  return arma::log((h + floor) / (1 - h + floor)).t();
}

// Rows with the same features share their mean. Among them a held-out score is lowest where the
// label is 1, which a model on top would learn to exploit.
void StackedScores::remember(const Features& x, const arma::mat& logits) {
  std::vector<std::uint64_t> of_row(x.rows());
  for (arma::uword i = 0; i < x.rows(); ++i) of_row[i] = fingerprint(x, i);
  fingerprints_ = of_row;
  std::ranges::sort(fingerprints_);
  fingerprints_.erase(std::unique(fingerprints_.begin(), fingerprints_.end()), fingerprints_.end());

  remembered_.zeros(count(), fingerprints_.size());
  arma::rowvec copies(fingerprints_.size());
  for (arma::uword i = 0; i < x.rows(); ++i) {
    const auto place = std::ranges::lower_bound(fingerprints_, of_row[i]) - fingerprints_.begin();
    remembered_.col(place) += logits.col(i);
    ++copies[place];
  }
  remembered_.each_row() /= copies;
}

}  // namespace propense::stack
