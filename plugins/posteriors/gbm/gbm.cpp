// Gradient boosting that cross-validates itself. One model grows for each fold, on the other folds,
// and all stop when their held-out loss does. So the out-of-sample scores cost nothing more, and a
// new row gets the mean log odds of some of the models.
#include "common/shape_limits.hpp"
#include "growth.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/subsets.hpp"
#include "propense/plugin.hpp"

namespace propense::gbm {
namespace {

// A row is drawn with a chance that grows with its residual, and counts for the inverse (Ibragimov
// and Gusev 2019). Most of the rows that are plainly negative then cost nothing.
std::vector<Example> telling_rows(const FitInput& data, const arma::uvec& rows, const arma::vec& p,
                                  Random& random) {
  constexpr double least_chance = 0.02;
  const auto size_of = [&](arma::uword i) {
    return data.weight[i] * std::abs(data.target[i] - p[i]);
  };
  double total = 1e-300;
  for (const arma::uword i : rows) total += size_of(i);
  const double per_size = 0.6 * static_cast<double>(rows.n_elem) / total;
  std::vector<Example> examples(rows.n_elem);
  std::size_t count = 0;
  for (const arma::uword i : rows) {
    const double chance = std::min(1.0, least_chance + per_size * size_of(i));
    const double weight = data.weight[i] / chance;
    examples[count] = {static_cast<std::uint32_t>(i), weight * (data.target[i] - p[i]),
                       weight * p[i] * (1 - p[i])};
    count += static_cast<std::size_t>(random.uniform() < chance);
  }
  examples.resize(count);
  return examples;
}

class Gbm : public LabelPosterior {
 public:
  void declare(Declaration& about) override {
    about.name("gbm", "Boosted trees that stop, and score each row, by their own folds");
    about.assumption("The log odds are a sum of steps in a few columns each.");
    about.citation(
        "Friedman, Greedy function approximation, 2001; Ibragimov and Gusev, Minimal variance "
        "sampling in stochastic gradient boosting, NeurIPS 2019");
    about.capabilities({can::weights, can::soft_targets, can::sparse_input, can::out_of_sample,
                        can::groups, can::overfits, can::samples_rows, can::samples_columns});
    about.integer("trees", most_trees_, "Most trees for each fold").at_least(1).at_most(100'000);
    about.integer("depth", growth_.depth, "Of each tree").at_least(1).at_most(8);
    about.number("rate", growth_.rate, "The share of its step that a tree takes")
        .above(0)
        .at_most(1);
    about.number("l2", growth_.l2, "Adds l2/2 times the squared leaves to the summed log loss")
        .above(0);
    about.integer("folds", folds_, "Number of folds").at_least(2).at_most(100);
    about
        .integer("kept_folds", kept_folds_,
                 "How many of their models score new rows; fewer are quicker")
        .at_least(1);
  }

  void fit(const FitInput& data) override {
    const arma::uvec fold_of = context().folds(data, folds_);
    if (fold_of.max() == 0) throw InputError("needs at least 2 different rows");
    bins_.fit(context(), data.x);
    const CodedRows x(context(), bins_, data.x);
    std::vector<Fold> folds;
    starts_.set_size(fold_of.max() + 1);
    for (arma::uword k = 0; k < starts_.n_elem; ++k) {
      const numerics::Split split = numerics::split_at(data, fold_of, k);
      const arma::vec weight = data.weight(split.kept);
      starts_[k] = numerics::logit(numerics::weighted_mean(data.target(split.kept), weight));
      folds.push_back(
          {split, arma::vec(x.rows, arma::fill::value(starts_[k])), context().random("fold", k)});
    }

    trees_.clear();
    std::size_t best_count = 0;
    double least_loss = arma::datum::inf;
    while (true) {
      const std::size_t count = folds[0].trees.size();
      const arma::vec z = held_out_log_odds(folds, fold_of);
      const double loss = numerics::summed_log_loss(z, data.target, data.weight);
      if (loss < least_loss * (1 - least_gain)) {
        std::tie(best_count, least_loss) = std::pair(count, loss);
        held_out_ = numerics::sigmoid(z);
      }
      const std::size_t more = std::min<std::size_t>(trees_between_looks, most_trees_ - count);
      if (more == 0 || count >= best_count + patience) break;
      context().parallel_for(folds.size(), [&](arma::uword k) {
        for (std::size_t t = 0; t < more; ++t) add_tree(folds[k], data, x);
      });
    }
    starts_.resize(std::min<arma::uword>(starts_.n_elem, kept_folds_));
    for (Fold& fold : std::span(folds).first(starts_.n_elem))
      std::move(fold.trees.begin(), fold.trees.begin() + best_count, std::back_inserter(trees_));
    context().report("trees", static_cast<double>(best_count));
  }

  arma::vec predict(const Features& x) const override {
    arma::vec sums(x.rows(), arma::fill::value(arma::accu(starts_)));
    context().parallel_blocks(x.rows(), 1024, [&](arma::uword first, arma::uword count) {
      const CodedRows block(context(), bins_, x.slice(first, count));
      for (const Tree& tree : trees_) tree.add_leaves(block, &sums[first]);
    });
    return numerics::sigmoid(arma::vec(sums / starts_.n_elem));
  }

  arma::vec out_of_sample(const FitInput& /*data*/) const override { return held_out_; }

  void state(Archive& archive) override {
    bins_.state(archive);
    archive("starts", starts_);
    std::vector<double> numbers;
    if (archive.loading()) trees_.clear();
    for (const Tree& tree : trees_) tree.append_to(numbers, bins_);
    archive("trees", numbers);
    if (!archive.loading()) return;
    archive.require(!starts_.is_empty(), "there is no fold");
    for (std::span<const double> rest = numbers; !rest.empty();) {
      archive.require(trees_.emplace_back(growth_.depth).read_from(rest, bins_),
                      "a tree is unsound");
    }
  }

 private:
  static constexpr std::size_t trees_between_looks = 5;
  static constexpr std::size_t patience = 10;
  static constexpr double least_gain = 2e-4;

  struct Fold {
    numerics::Split rows;
    arma::vec log_odds;  // of every row
    Random random;
    std::vector<Tree> trees{};
  };

  static arma::vec held_out_log_odds(const std::vector<Fold>& folds, const arma::uvec& fold_of) {
    arma::vec z(fold_of.n_elem, arma::fill::none);
    for (arma::uword i = 0; i < z.n_elem; ++i) z[i] = folds[fold_of[i]].log_odds[i];
    return z;
  }

  void add_tree(Fold& fold, const FitInput& data, const CodedRows& x) const {
    const auto examples =
        telling_rows(data, fold.rows.kept, numerics::sigmoid(fold.log_odds), fold.random);
    const arma::uvec columns = numerics::random_subset(
        bins_.columns(), std::max<arma::uword>(32, bins_.columns() / 3), fold.random);
    fold.trees.push_back(grow(bins_, x, examples, {columns.begin(), columns.end()}, growth_));
    fold.trees.back().add_leaves(x, fold.log_odds.memptr());
  }

  std::int64_t most_trees_ = 200;
  std::int64_t folds_ = 5;
  std::int64_t kept_folds_ = 2;
  Growth growth_;

  Bins bins_;
  arma::vec starts_;  // each fold's log odds before any tree
  std::vector<Tree> trees_;
  arma::vec held_out_;  // of the latest fit
};

}  // namespace
}  // namespace propense::gbm

PROPENSE_PLUGIN(propense::common::WithinShapeLimits<propense::gbm::Gbm>)
