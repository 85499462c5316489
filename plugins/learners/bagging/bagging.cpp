// PU bagging (Mordelet and Vert 2014). Each model learns to tell the labeled rows from as many
// unlabeled ones, drawn with replacement. Some draws hold few hidden positives and some many, and
// the average is steadier than any of them.
//
// The default model is logistic, where the paper has support vector machines. `out_of_bag` is the
// paper's transductive form.
#include <bit>

#include "propense/numerics/subsets.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

using arma::uword;

// A hash of each row's values, short enough for an archive to hold exactly.
std::vector<std::uint64_t> fingerprints(const Features& x) {
  std::vector<std::uint64_t> hashes(x.rows());
  for (uword i = 0; i < x.rows(); ++i) {
    x.for_each_entry(i, [&](uword j, double value) {
      if (value == 0) return;
      hashes[i] = mix_bits(mix_bits(hashes[i] + j) ^ std::bit_cast<std::uint64_t>(value));
    });
    hashes[i] >>= 11;
  }
  return hashes;
}

class Bagging final : public Learner {
 public:
  void declare(Declaration& about) override {
    about.name("bagging",
               "Averages classifiers of the labeled rows against random unlabeled ones.");
    about.assumption(
        "Every positive is as likely to be labeled. Its scores rank rows, and are not calibrated "
        "probabilities.");
    about.citation(
        "Mordelet and Vert (2014). A bagging SVM to learn from positive and unlabeled examples. "
        "Pattern Recognition Letters 37.");
    about.capabilities({can::weights, can::sparse_input, can::samples_rows});
    about.child("model", model_, "logistic", "The classifier of one bag.");
    about.integer("bags", bags_, "The number of classifiers.").at_least(1).at_most(100'000);
    about.flag("out_of_bag", out_of_bag_,
               "Score a row only by the classifiers that did not see it as unlabeled. The model "
               "then keeps a hash of every row drawn.");
  }

  void fit(const FitInput& data) override {
    const arma::uvec labeled = arma::find(data.weight % data.target);
    const arma::uvec unlabeled = arma::find(data.weight % (1 - data.target));
    if (labeled.is_empty() || unlabeled.is_empty()) {
      throw InputError("needs both labeled and unlabeled rows");
    }
    context().warn(
        "its scores only rank the rows, so the prevalence and the hidden positives are not "
        "estimates");
    const arma::vec running_weight = arma::cumsum(data.weight(unlabeled));
    const double draw_weight = arma::mean(data.weight(labeled));

    models_.clear();
    for (std::int64_t bag = 0; bag < bags_; ++bag) models_.push_back(model_.fresh(bag));
    drawn_.assign(bags_, {});
    context().parallel_for(bags_, [&](uword bag) {
      const uword size = labeled.n_elem;
      const arma::uvec chosen = unlabeled(draw(running_weight, size, context().random("bag", bag)));
      FitInput examples = numerics::examples(data, arma::join_cols(labeled, chosen));
      examples.weight.tail(size).fill(draw_weight);
      models_[bag].fit(examples);
      if (!out_of_bag_) return;
      drawn_[bag] = fingerprints(data.x.select_rows(with_their_groups(data, chosen)));
      std::ranges::sort(drawn_[bag]);
    });
  }

  arma::vec predict(const Features& x) const override {
    const auto hashes = out_of_bag_ ? fingerprints(x) : std::vector<std::uint64_t>();
    arma::vec sum(x.rows(), arma::fill::zeros);
    arma::vec unseen_sum = sum;
    arma::vec unseen_count = sum;
    for (std::size_t bag = 0; bag < models_.size(); ++bag) {
      const arma::vec scores = models_[bag].predict(x);
      sum += scores;
      for (uword i = 0; i < hashes.size(); ++i) {
        if (std::ranges::binary_search(drawn_[bag], hashes[i])) continue;
        unseen_sum[i] += scores[i];
        ++unseen_count[i];
      }
    }
    // A row that was never out of bag keeps the mean of all.
    arma::vec y = sum / static_cast<double>(models_.size());
    for (uword i = 0; i < y.n_elem; ++i) {
      if (unseen_count[i] > 0) y[i] = unseen_sum[i] / unseen_count[i];
    }
    return y;
  }

  void state(Archive& archive) override {
    archive("models", models_);
    archive.require(!models_.empty(), "there is no classifier");
    drawn_.resize(models_.size());
    for (std::size_t bag = 0; out_of_bag_ && bag < drawn_.size(); ++bag) {
      archive("drawn." + std::to_string(bag), drawn_[bag]);
      archive.require(std::ranges::is_sorted(drawn_[bag]), "a bag's rows are out of order");
    }
  }

 private:
  // A classifier that saw one row of a case has as good as seen the others.
  static arma::uvec with_their_groups(const FitInput& data, const arma::uvec& rows) {
    if (data.group.is_empty()) return rows;
    const arma::uvec seen = arma::unique(data.group(rows));
    arma::uvec is_seen = data.group;
    for (uword& group : is_seen) group = std::ranges::binary_search(seen, group) ? 1 : 0;
    return arma::find(is_seen);
  }

  // Independent draws, each in proportion to the steps of `running_weight`.
  static arma::uvec draw(const arma::vec& running_weight, uword count, Random random) {
    arma::uvec positions(count);
    for (uword& position : positions) {
      const double point = random.uniform() * running_weight.back();
      position = std::upper_bound(running_weight.begin(), running_weight.end() - 1, point) -
                 running_weight.begin();
    }
    return positions;
  }

  Child<LabelPosterior> model_;
  std::int64_t bags_ = 50;
  bool out_of_bag_ = false;
  std::vector<Child<LabelPosterior>> models_;
  std::vector<std::vector<std::uint64_t>> drawn_;  // for each bag, sorted fingerprints
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Bagging)
