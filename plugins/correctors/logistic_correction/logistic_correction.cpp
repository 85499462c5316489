// Bayesian logistic regression of the answers on the log odds of the method's p_hidden and h, and
// on the columns. The normal prior is centred on the method's own score, so that a few answers move
// it a little. Several widths of the columns' prior are weighed by their evidence.
#include "common/columns.hpp"
#include "regression.hpp"

namespace propense {
namespace {

constexpr arma::uword score_terms = 3;  // an intercept, and the two log odds
constexpr double score_deviation = 0.7;

// As many as can be afforded: the fullest, which the answers have no say in. Ascending.
arma::uvec affordable_columns(const Features& x) {
  const auto affordable = static_cast<arma::uword>(std::sqrt(2e7 / static_cast<double>(x.rows())));
  return common::fullest_columns(common::filled_rows(x), std::min<arma::uword>(200, affordable));
}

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
    const auto fits = regression.solutions(
        {data.is_sample ? 2.0 : 10.0, score_deviation, score_deviation}, {0, 0.15, 0.4, 1});
    const arma::vec change = regression.averaged(fits);
    if (reports_influence_) {
      arma::vec influence(data.x.rows(), arma::fill::zeros);
      for (const Solution& fit : fits) {
        if (fit.share > 1e-3) influence(rows) += fit.share * regression.influence(fit);
      }
      context().report_numbers("influence", influence);
    }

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
  std::string start_ = "p_hidden";
  bool reports_influence_ = false;
  arma::vec coefficients_;    // of the scores' terms, and then of each column
  double largest_value_ = 0;  // of a column, so that none decides alone
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::LogisticCorrection)
