// The log odds of p_hidden are those of the method, plus a linear function of its scores, a
// Gaussian process on the common columns, and a multiple of a score of the rare ones, such as
// words. It is one Bayesian logistic regression on the answers, which conditions on the rows, so it
// does not matter why they were picked. Several amplitudes of the process are weighed by their
// evidence.
#include <bit>

#include "../logistic_correction/regression.hpp"
#include "landmarks.hpp"
#include "word_score.hpp"

namespace propense {
namespace {

// The terms before those of the landmarks.
enum Term : std::uint8_t { intercept, of_hidden, of_label, of_words, own_terms };

// In an order that has nothing to do with the table's or with the scores' ranks.
arma::uvec scattered(const arma::uvec& rows, const CorrectorInput& data) {
  arma::uvec keys(rows.n_elem);
  for (arma::uword i = 0; i < rows.n_elem; ++i) {
    data.x.for_each_entry(rows[i], [&](arma::uword j, double value) {
      if (value != 0) keys[i] += mix_bits(std::bit_cast<std::uint32_t>(float(value)) + (j << 32));
    });
  }
  return rows(arma::stable_sort_index(keys));
}

class KernelCorrection final : public Corrector {
 public:
  void declare(Declaration& about) override {
    about.name("kernel_correction",
               "Corrects the method's log odds by a Gaussian process, and learns from words.");
    about.assumption("The method errs alike on rows that are alike.");
    about.capabilities({can::sparse_input});
  }

  void fit(const CorrectorInput& data) override {
    const Columns columns(data.x);
    width_ = data.x.columns();
    const arma::uvec is_checked = data.answer == 0 || data.answer == 1;
    const arma::uvec checked = scattered(arma::find(is_checked), data);
    const arma::uvec rows = arma::join_cols(
        checked, scattered(arma::find(data.answer_weight > 0 && is_checked == 0), data));

    // A method that has seen few labels knows less of a text than its words tell.
    const arma::uvec labeled = arma::find(data.label == 1 && is_checked == 0);
    const double found = arma::accu(data.answer(checked)) + 10;
    const auto labels = static_cast<double>(labeled.n_elem);
    const double trust = columns.is_text ? std::pow(labels / (labels + found), 2) : 1;

    const arma::mat scores = terms_of(data, learn_words(data, columns, checked, labeled, found));
    // About the table's means, a slope leaves the level alone.
    arma::rowvec centre = arma::mean(scores);
    centre[intercept] = 0;
    const arma::vec start{(1 - trust) * centre[of_hidden], trust, 0, 1 - trust};
    Regression regression{scores.rows(rows), scores.rows(rows) * start, data.answer(rows),
                          data.answer_weight(rows)};
    regression.terms.each_row() -= centre;
    regression.terms = arma::join_rows(
        regression.terms, landmarks_.place(context(), data.x.select_rows(rows), columns));

    // Rows that were picked by hand, and a method that is not trusted, may be far off in level.
    const double level = data.is_sample ? 2 + 3 * (1 - trust) : 10;
    const double slope = 0.7 * trust + 1e-6;
    // Noise costs a count more than it costs a search, where it also explores.
    const arma::vec amplitudes =
        data.goal == PROPENSE_GOAL_FIND ? arma::vec{0.25, 0.5, 1, 2, 4} : arma::vec{0, 0.3, 1, 3};
    arma::vec change =
        regression.averaged(regression.solutions({level, slope, slope, 0.7}, amplitudes));
    // Among rows that were all read for their words, the words may seem to tell nothing.
    change[of_words] = std::max(change[of_words], -0.7 * start[of_words]);
    coefficients_ = start + change.head(own_terms);
    coefficients_[intercept] -= arma::dot(centre, change.head(own_terms));
    landmarks_.set_coefficients(change.tail(change.n_elem - own_terms));
  }

  arma::vec predict(const ScoredRows& rows) const override {
    if (rows.x.columns() != width_)
      throw InputError("the saved state is damaged: it does not match the columns");
    const arma::mat terms = terms_of(rows, words_.score(rows.x));
    arma::vec z = landmarks_.score(context(), rows.x);
    for (arma::uword k = 0; k < own_terms; ++k) z += coefficients_[k] * terms.col(k);
    return z.transform([](double value) { return numerics::sigmoid(value); });
  }

  void state(Archive& archive) override {
    archive("width", width_);
    archive("coefficients", coefficients_);
    archive("of_words", words_.weights);
    archive("mean_of_words", words_.mean);
    landmarks_.state(archive);
    archive.require(coefficients_.n_elem == own_terms &&
                        (words_.weights.is_empty() || words_.weights.n_elem == width_),
                    "the coefficients do not match the columns");
  }

 private:
  static arma::mat terms_of(const ScoredRows& rows, const arma::vec& words) {
    return arma::join_rows(terms_of_scores(rows), words);
  }

  // The method has learned from the labels already, so together they weigh no more than `most`.
  arma::vec learn_words(const CorrectorInput& data, const Columns& columns,
                        const arma::uvec& checked, arma::uvec labeled, double most) {
    if (columns.has_words) labeled = scattered(labeled, data);
    labeled.resize(std::min<arma::uword>(labeled.n_elem, 1000));
    const arma::vec ones = arma::ones(labeled.n_elem);
    return words_.fit(
        context(), data.x, columns, arma::join_cols(checked, labeled),
        arma::join_cols(data.answer(checked), ones),
        arma::join_cols(arma::ones(checked.n_elem), ones * std::min(1.0, most / ones.n_elem)));
  }

  arma::uword width_ = 0;
  arma::vec coefficients_;  // of each Term
  WordScore words_;
  Landmarks landmarks_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::KernelCorrection)
