// Gradient-boosted trees on the log loss, grown by XGBoost.
//
// Left to run, boosting memorises which rows are labeled. So there is one booster for each fold of
// a cross-validation, and all stop at the round with the least held-out loss. Their average is the
// model, and each one's scores of its own fold are out of sample at no further cost.

#include "booster.hpp"
#include "propense/numerics/convergence.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/subsets.hpp"
#include "propense/plugin.hpp"

namespace propense::boosted {
namespace {

using arma::uword;

class Boosted final : public LabelPosterior {
 public:
  void declare(Declaration& about) override {
    about.name("boosted", "Gradient-boosted trees (XGBoost), stopped by cross-validation.");
    about.assumption("The log odds are a sum of terms that each depend on a few columns.");
    about.citation("Chen and Guestrin (2016). XGBoost: a scalable tree boosting system. KDD.");
    about.capabilities({can::weights, can::soft_targets, can::sparse_input, can::out_of_sample,
                        can::groups, can::overfits});
    about.integer("max_iterations", max_iterations_, "The most trees of one booster.")
        .at_least(1)
        .at_most(1e6);
    about.number("learning_rate", growth_.learning_rate, "The share of its step that a tree takes.")
        .above(0)
        .at_most(1);
    about.integer("depth", growth_.depth, "The most splits between a root and a leaf.")
        .at_least(1)
        .at_most(30);
    about
        .number("min_child_weight", growth_.min_child_weight,
                "The least sum of weight times p (1 - p) in a leaf.")
        .at_least(0);
    about
        .number("l2", growth_.l2, "Adds l2/2 times the squared leaf values to the summed log loss.")
        .at_least(0);
    about.flag("early_stopping", early_stopping_,
               "Without it, one booster grows max_iterations trees on all rows.");
    about.integer("folds", folds_, "The folds of the cross-validation.").at_least(2).at_most(100);
    about.integer("patience", patience_, "A fold gives up after so many trees that gain nothing.")
        .at_least(1);
  }

  void fit(const FitInput& data) override {
    context().require_memory(40.0 * data.x.entries(), "XGBoost's copy of the features");
    if (!early_stopping_) {
      boosters_ = {grow(data, arma::find(data.weight), {}).trees};
      context().report("iterations", max_iterations_);
      context().report("stopped", "all trees grown");
      return;
    }
    auto runs = cross_validate(data, context().folds(data, folds_));
    const auto end = best_round(runs, arma::accu(data.weight));
    boosters_.clear();
    for (Run& run : runs) {
      run.trees.trees.resize(std::min<std::size_t>(run.trees.trees.size(), end.iterations));
      boosters_.push_back(std::move(run.trees));
    }
    numerics::report(context(), end, "max_iterations");
  }

  arma::vec predict(const Features& x) const override {
    arma::vec sum(x.rows(), arma::fill::zeros);
    for (const Trees& booster : boosters_) sum += booster.log_odds(context(), x);
    return numerics::sigmoid(arma::vec(sum / static_cast<double>(boosters_.size())));
  }

  arma::vec out_of_sample(const FitInput& data) const override {
    const arma::uvec fold_of = context().folds(data, folds_);
    const auto runs = early_stopping_ ? std::vector<Run>() : cross_validate(data, fold_of);
    return numerics::scores_by_fold(data.x, fold_of, [&](uword fold, const Features& x) {
      const Trees& unseeing = early_stopping_ ? boosters_.at(fold) : runs[fold].trees;
      return numerics::sigmoid(unseeing.log_odds(context(), x));
    });
  }

  void state(Archive& archive) override {
    std::int64_t count = std::ssize(boosters_);
    archive("boosters", count);
    archive.require(count >= 1 && count <= folds_, "the number of boosters is wrong");
    boosters_.resize(count);
    for (std::int64_t k = 0; k < count; ++k) {
      boosters_[k].state(archive, "booster." + std::to_string(k));
    }
  }

 private:
  struct Run {
    Trees trees;
    std::vector<double> losses;  // on the held-out rows, after 0, 1, ... trees
  };

  // A smaller share of the held-out loss is no gain.
  static constexpr double tolerance = 1e-4;

  std::vector<Run> cross_validate(const FitInput& data, const arma::uvec& fold_of) const {
    std::vector<Run> runs(fold_of.max() + 1);
    if (runs.size() < 2) throw InputError("cross-validation needs at least 2 different rows");
    context().parallel_for(runs.size(), [&](uword fold) {
      const auto split = numerics::split_at(data, fold_of, fold);
      runs[fold] = grow(data, split.kept, early_stopping_ ? split.held_out : arma::uvec());
    });
    return runs;
  }

  Run grow(const FitInput& data, const arma::uvec& kept, const arma::uvec& held_out) const {
    const Rows training(data, kept);
    const auto watched = held_out.is_empty() ? nullptr : std::make_unique<Rows>(data, held_out);
    const double mean = numerics::weighted_mean(data.target(kept), data.weight(kept));
    Booster booster(training, watched.get(), mean, growth_);

    const arma::vec target = data.target(held_out);
    const arma::vec weight = data.weight(held_out);
    std::vector<double> losses;
    std::int64_t best = 0;
    for (std::int64_t round = 0;; ++round) {
      context().check_cancelled();
      if (watched) {
        losses.push_back(numerics::summed_log_loss(booster.watched_log_odds(), target, weight));
        if (losses.back() < (1 - tolerance) * losses[best]) best = round;
      }
      if (round == max_iterations_ || (watched && round - best >= patience_)) break;
      booster.add_tree();
    }
    return {booster.trees(), losses};
  }

  // A fold that gave up keeps its last loss. The objective is the mean held-out log loss.
  numerics::Convergence best_round(const std::vector<Run>& runs, double total_weight) const {
    std::size_t longest = 0;
    for (const Run& run : runs) longest = std::max(longest, run.losses.size());
    numerics::Convergence end{numerics::Stop::converged, 0, arma::datum::inf};
    for (std::size_t round = 0; round < longest; ++round) {
      double loss = 0;
      for (const Run& run : runs) loss += run.losses[std::min(round, run.losses.size() - 1)];
      if (loss / total_weight >= (1 - tolerance) * end.objective) continue;
      end.objective = loss / total_weight;
      end.iterations = static_cast<std::int64_t>(round);
    }
    if (end.iterations == max_iterations_) end.stop = numerics::Stop::iteration_limit;
    return end;
  }

  std::int64_t max_iterations_ = 1000;
  Growth growth_;
  bool early_stopping_ = true;
  std::int64_t folds_ = 5;
  std::int64_t patience_ = 20;
  std::vector<Trees> boosters_;
};

}  // namespace
}  // namespace propense::boosted

PROPENSE_PLUGIN(propense::boosted::Boosted)
