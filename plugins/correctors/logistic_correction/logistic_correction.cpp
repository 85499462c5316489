// Bayesian logistic regression of the answers on the log odds of the method's p_hidden and h, and
// on the columns. The normal prior is centred on the method's own score, so that a few answers move
// it a little. Several widths of the columns' prior are weighed by their evidence.
#include "propense/numerics/probability.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

constexpr arma::uword score_terms = 3;  // an intercept, and the two log odds
constexpr double score_deviation = 0.7;

// Finite at 0 and 1, and without the ties that clamping would make.
arma::vec log_odds(const arma::vec& p) {
  return numerics::log_probability((p + 1e-4) / (1 - p + 1e-4));
}

// As many as can be afforded: the fullest, which the answers have no say in. Ascending.
arma::uvec affordable_columns(const Features& x) {
  arma::uvec filled(x.columns(), arma::fill::zeros);
  for (arma::uword i = 0; i < x.rows(); ++i)
    x.for_each_entry(i, [&](arma::uword j, double value) { filled[j] += value != 0 ? 1 : 0; });
  const arma::uvec used = arma::find(filled);
  const arma::uvec fullest = used(arma::stable_sort_index(filled(used), "descend"));
  const auto affordable = static_cast<arma::uword>(std::sqrt(2e7 / static_cast<double>(x.rows())));
  return arma::sort(fullest.head(std::min({used.n_elem, arma::uword{200}, affordable})));
}

struct Solution {
  arma::vec coefficients{};
  double log_evidence = 0;  // by Laplace's approximation
  arma::vec p{};            // of each answer
  arma::mat root{};         // the Cholesky factor of the information
};

struct Regression {
  arma::mat terms;  // a row for each answer
  arma::vec offset, target, weight;

  // Newton's method from `at`, on as many terms as there are deviations.
  Solution solve(const arma::vec& deviations, arma::vec at) const {
    at.resize(deviations.n_elem);
    const arma::mat z = terms.head_cols(deviations.n_elem);
    const arma::vec precision = 1 / arma::square(deviations);
    const auto loss = [&](const arma::vec& b) {
      return numerics::summed_log_loss(offset + z * b, target, weight) +
             arma::dot(precision, arma::square(b)) / 2;
    };
    double least = loss(at);
    arma::mat root;
    arma::vec p;
    for (int steps = 0; steps < 200; ++steps) {
      p = numerics::sigmoid(offset + z * at);
      const arma::mat scaled = z.each_col() % arma::sqrt(weight % p % (1 - p));
      root = arma::chol(scaled.t() * scaled + arma::diagmat(precision));
      const arma::vec slope = z.t() * (weight % (target - p)) - precision % at;
      const arma::vec white = arma::solve(arma::trimatl(root.t()), slope, arma::solve_opts::fast);
      if (arma::dot(white, white) <= 2e-4) break;
      arma::vec step = arma::solve(arma::trimatu(root), white, arma::solve_opts::fast);
      double next = loss(at + step);
      for (int halvings = 0; halvings < 30 && !(next < least); ++halvings)
        next = loss(at + (step /= 2));
      if (!(next < least)) break;
      at += step;
      least = next;
    }
    return {at, -least - arma::accu(arma::log(root.diag() % deviations)), p, root};
  }

  // One for each width of the columns' prior.
  std::vector<Solution> solutions(double intercept_deviation) const {
    std::vector<Solution> all;
    double best = -arma::datum::inf;
    for (const double width : {0.0, 0.15, 0.4, 1.0}) {
      arma::vec deviations(width == 0 ? score_terms : terms.n_cols, arma::fill::value(width));
      deviations.head(score_terms) = {intercept_deviation, score_deviation, score_deviation};
      all.push_back(solve(deviations, all.empty() ? arma::vec() : all.back().coefficients));
      best = std::max(best, all.back().log_evidence);
      if (all.back().log_evidence < best - 5) break;  // wider ones would do worse still
    }
    return all;
  }

  // How far each answer raised its own row's log odds, by one Newton step to the fit without it.
  arma::vec influence(const Solution& fit) const {
    const arma::mat z = terms.head_cols(fit.root.n_cols).t();
    const arma::mat white = arma::solve(arma::trimatl(fit.root.t()), z, arma::solve_opts::fast);
    const arma::vec reach = weight % arma::sum(arma::square(white)).t();
    return reach % (target - fit.p) / (1 - reach % fit.p % (1 - fit.p));
  }
};

class LogisticCorrection final : public Corrector {
 public:
  void declare(Declaration& about) override {
    about.name("logistic_correction",
               "Corrects the method's log odds by a Bayesian logistic regression on the answers.");
    about.assumption("The method's error is linear in its own log odds and in up to 200 columns.");
    about.capabilities({can::sparse_input});
    about.choice("start", start_, {"p_hidden", "p_label"}, "The method's score that it corrects.");
    about.flag("influence", reports_influence_,
               "Report how far each row's answer raised its own log odds.");
  }

  void fit(const CorrectorInput& data) override {
    const arma::uvec rows = data.answered();
    const Features x = data.x.select_rows(rows);
    const arma::uvec columns = affordable_columns(x);
    const arma::mat scores = terms_of_scores(data);
    // About the table's means, a slope leaves the level alone.
    arma::rowvec centre = arma::mean(scores);
    centre[0] = 0;
    const arma::vec start = start_ == "p_hidden" ? arma::vec{0, 1, 0} : arma::vec{0, 0, 1};

    Regression regression{scores.rows(rows), scores.rows(rows) * start, data.answer(rows),
                          data.answer_weight(rows)};
    regression.terms.each_row() -= centre;
    largest_value_ = 6;
    if (!columns.is_empty()) {
      const arma::mat values = x.select_columns(columns).dense();
      regression.terms.insert_cols(score_terms, clamp(values, -largest_value_, largest_value_));
    }
    // Rows that were picked by hand may be far from the method's level.
    const auto fits = regression.solutions(data.is_sample ? 2 : 10);
    arma::vec shares(fits.size());
    std::ranges::transform(fits, shares.begin(), &Solution::log_evidence);
    shares = arma::normalise(arma::exp(shares - shares.max()), 1);
    arma::vec change(regression.terms.n_cols, arma::fill::zeros);
    arma::vec influence(reports_influence_ ? data.x.rows() : 0, arma::fill::zeros);
    for (std::size_t k = 0; k < fits.size(); ++k) {
      change.head(fits[k].coefficients.n_elem) += shares[k] * fits[k].coefficients;
      if (reports_influence_ && shares[k] > 1e-3)
        influence(rows) += shares[k] * regression.influence(fits[k]);
    }
    if (reports_influence_) context().report_numbers("influence", influence);

    coefficients_.zeros(score_terms + x.columns());
    coefficients_.head(score_terms) = start + change.head(score_terms);
    coefficients_[0] -= arma::dot(centre, change.head(score_terms));
    coefficients_(columns + score_terms) = change.tail(columns.n_elem);
  }

  arma::vec predict(const ScoredRows& rows) const override {
    if (coefficients_.n_elem != score_terms + rows.x.columns())
      throw InputError("the saved state is damaged: it does not match the columns");
    arma::vec z = terms_of_scores(rows) * coefficients_.head(score_terms);
    for (arma::uword i = 0; i < z.n_elem; ++i) {
      double sum = z[i];
      rows.x.for_each_entry(i, [&](arma::uword j, double value) {
        sum += coefficients_[score_terms + j] * std::clamp(value, -largest_value_, largest_value_);
      });
      z[i] = numerics::sigmoid(sum);
    }
    return z;
  }

  void state(Archive& archive) override {
    archive("coefficients", coefficients_);
    archive("largest_value", largest_value_);
    archive.require(largest_value_ >= 0, "largest_value is negative");
  }

 private:
  static arma::mat terms_of_scores(const ScoredRows& rows) {
    return arma::join_rows(arma::ones(rows.x.rows()), log_odds(rows.p_hidden),
                           log_odds(rows.p_label));
  }

  std::string start_ = "p_hidden";
  bool reports_influence_ = false;
  arma::vec coefficients_;    // of the scores' terms, and then of each column
  double largest_value_ = 0;  // of a column, so that none decides alone
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::LogisticCorrection)
