#include "selection.hpp"

#include "criteria.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/subsets.hpp"

namespace propense::selection {
namespace {

using arma::uword;

double labeled_share(const FitInput& rows) {
  return numerics::weighted_mean(rows.target, rows.weight);
}

// The folds that have labeled and unlabeled rows on both sides.
std::vector<numerics::Split> usable_folds(const Context& context, const FitInput& data,
                                          std::int64_t count) {
  const auto is_mixed = [&](const arma::uvec& rows) {
    const arma::vec labels = data.target(rows);
    return arma::any(labels == 1) && arma::any(labels == 0);
  };
  const arma::uvec fold_of = context.folds(data, count);
  std::vector<numerics::Split> folds;
  for (uword fold = 0; fold <= fold_of.max(); ++fold) {
    auto split = numerics::split_at(data, fold_of, fold);
    if (is_mixed(split.kept) && is_mixed(split.held_out)) folds.push_back(std::move(split));
  }
  if (!folds.empty()) return folds;
  throw InputError("no fold leaves labeled and unlabeled rows both to fit on and to judge by");
}

// With what is known of the whole: the roles, and the label frequency.
FitInput training_part(const FitInput& data, const arma::uvec& rows) {
  FitInput part = numerics::examples(data, rows);
  part.class_columns = data.class_columns;
  part.propensity_columns = data.propensity_columns;
  if (data.label_frequency) {
    part.label_frequency = std::max(*data.label_frequency, labeled_share(part));
    part.prevalence = labeled_share(part) / *part.label_frequency;
  }
  return part;
}

// h = y e. A learner that has no e gets the constant one that explains the number of labels.
arma::vec label_posterior(const Candidate& candidate, const FitInput& kept, const Features& x) {
  const arma::vec y = candidate.class_posterior(x);
  if (candidate.estimator) return y % candidate.estimator->propensity(x);
  const double share = labeled_share(kept);
  const double prevalence = numerics::weighted_mean(candidate.class_posterior(kept.x), kept.weight);
  return y * (share / std::max(share, prevalence));
}

}  // namespace

void Selection::declare(Declaration& about) {
  about.assumption(
      "The candidate that predicts held-out labels best is also the best for the class. The two "
      "proxies assume a constant propensity.");
  about.citation(
      "The proxies are those of PUBench (Wang et al., ICLR 2026), github.com/wu-dd/PUBench.");
  about.capabilities({can::weights, can::sparse_input, can::known_prevalence});
  about.choice("criterion", criterion_, {"likelihood", "proxy_auc", "proxy_accuracy"},
               "On held-out rows: the likelihood of the labels under y e, the AUC of labeled "
               "against unlabeled rows, or the accuracy that a known prevalence implies.");
  about.integer("folds", folds_, "Of the cross-validation.").at_least(2).at_most(100);
}

double Selection::score(const Candidate& candidate, const FitInput& kept,
                        const FitInput& held_out) const {
  if (criterion_ == "likelihood") {
    return label_likelihood(label_posterior(candidate, kept, held_out.x), held_out);
  }
  const arma::vec y = candidate.class_posterior(held_out.x);
  return criterion_ == "proxy_auc" ? proxy_auc(y, held_out)
                                   : proxy_accuracy(y, held_out, kept.prevalence.value());
}

Candidate Selection::best(const Context& context, const FitInput& data,
                          const std::vector<std::string>& names, const Maker& make) const {
  const bool judges_by_prevalence = criterion_ == "proxy_accuracy";
  if (judges_by_prevalence && !data.prevalence) {
    throw InputError("the criterion proxy_accuracy needs a known prevalence (--prevalence)");
  }
  const auto folds = usable_folds(context, data, folds_);
  // For each fold and candidate: its score, or why it has none.
  arma::mat by_fold(folds.size(), names.size(), arma::fill::zeros);
  std::vector<std::vector<std::string>> refusals(names.size(),
                                                 std::vector<std::string>(folds.size()));
  context.parallel_for(folds.size(), [&](uword fold) {
    const FitInput kept = training_part(data, folds[fold].kept);
    const FitInput held_out = numerics::examples(data, folds[fold].held_out);
    context.parallel_for(names.size(), [&](uword item) {
      Candidate candidate = make(item, fold + 1);
      if (data.prevalence && !judges_by_prevalence && !candidate.can(can::known_prevalence)) {
        refusals[item][fold] = "it cannot use the known prevalence";
        return;
      }
      try {
        candidate.fit(kept);
        by_fold(fold, item) = score(candidate, kept, held_out);
      } catch (const InputError& error) {
        refusals[item][fold] = error.what();
      }
    });
  });

  const auto title = [&](uword item) {
    return "candidate " + std::to_string(item) + " (" + names[item] + ")";
  };
  std::vector<uword> judged;
  std::string left_out;
  for (uword item = 0; item < names.size(); ++item) {
    const auto refusal = std::ranges::find_if_not(refusals[item], &std::string::empty);
    if (refusal == refusals[item].end()) {
      judged.push_back(item);
    } else {
      left_out += (left_out.empty() ? "" : "; ") + title(item) + " is left out: " + *refusal;
    }
  }
  if (judged.empty()) throw InputError("no candidate remains: " + left_out);
  if (!left_out.empty()) context.warn(left_out);

  const arma::uvec items(judged);
  const arma::vec scores = arma::mean(by_fold.cols(items), 0).t();
  // Of candidates that only rounding sets apart, the first is taken.
  const uword chosen = items[arma::as_scalar(arma::find(scores >= scores.max() - 1e-9, 1))];
  Candidate winner = make(chosen, 0);
  if (data.has_roles() && !winner.can(can::column_roles)) {
    context.warn(title(chosen) + " was chosen, and fits on all columns whatever their roles");
  }
  winner.fit(data);
  context.report("chosen", static_cast<double>(chosen));
  context.report("chosen_name", names[chosen]);
  context.report_numbers("judged", arma::conv_to<arma::vec>::from(items));
  context.report_numbers("scores", scores);
  return winner;
}

}  // namespace propense::selection
