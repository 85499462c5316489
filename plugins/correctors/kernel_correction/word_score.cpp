#include "word_score.hpp"

namespace propense {
namespace {

constexpr double positives_over_negatives = 30;
constexpr double cost = 0.2;  // the machine's C, for rows of length 1
constexpr double smoothing = 0.4;
constexpr double ratio_weight = 0.5;

double root_of(double value) { return std::copysign(std::sqrt(std::abs(value)), value); }

// A linear score, and what each known row's own class adds to its score.
struct Linear {
  arma::vec weights, own_pull;
};

// The known rows, as square roots.
struct Known {
  std::vector<std::vector<std::pair<arma::uword, double>>> rows;
  arma::vec is_positive, weight;
};

// By coordinate descent on the dual (Hsieh et al. 2008). The intercept is penalised as a column is.
Linear machine(const Context& context, const Known& known, const Columns& columns) {
  const double positives = arma::dot(known.weight, known.is_positive);
  const double negatives = arma::accu(known.weight) - positives;
  const double favour = positives_over_negatives * std::max(negatives, 1.0) / positives;
  arma::vec costs = known.weight % (1 + (favour - 1) * known.is_positive);
  costs *= 2 * cost * arma::accu(known.weight) / arma::accu(costs);

  const arma::uword count = known.rows.size();
  arma::vec squares(count, arma::fill::zeros);
  for (arma::uword i = 0; i < count; ++i) {
    for (const auto& [j, value] : known.rows[i]) squares[i] += value * value / columns.row_size;
  }
  arma::vec weights(columns.filled.n_elem, arma::fill::zeros);
  arma::vec duals(count, arma::fill::zeros);
  double intercept = 0;
  auto order = arma::conv_to<std::vector<arma::uword>>::from(arma::regspace(0, count - 1));
  Random random = context.random("order");
  for (int pass = 0; pass < 100; ++pass) {
    context.check_cancelled();
    random.shuffle(order);
    double steepest = 0;
    for (const arma::uword i : order) {
      const double sign = 2 * known.is_positive[i] - 1;
      double score = intercept;
      for (const auto& [j, value] : known.rows[i]) score += weights[j] * value;
      const double slope = 1 - sign * score - duals[i] / costs[i];
      const double step = std::max(-duals[i], slope / (1 + squares[i] + 1 / costs[i]));
      if (step == 0) continue;
      steepest = std::max(steepest, std::abs(slope));
      duals[i] += step;
      intercept += sign * step;
      const double move = sign * step / columns.row_size;
      for (const auto& [j, value] : known.rows[i]) weights[j] += move * value;
    }
    if (steepest < 0.02) break;
  }
  return {weights, (2 * known.is_positive - 1) % duals % squares};
}

Linear log_ratios(const Known& known, const Columns& columns) {
  const arma::vec weight = known.weight % known.is_positive;
  const arma::uvec positives = arma::find(weight);
  arma::vec seen(columns.filled.n_elem, arma::fill::value(smoothing));
  for (const arma::uword i : positives) {
    for (const auto& [j, value] : known.rows[i]) seen[j] += weight[i];
  }
  arma::vec pull(weight.n_elem, arma::fill::zeros);
  for (const arma::uword i : positives) {
    for (const auto& [j, value] : known.rows[i])
      pull[i] -= value * std::log1p(-weight[i] / seen[j]);
  }
  return {arma::log(seen / (arma::accu(weight) * columns.filled + smoothing)), pull};
}

double inverse_deviation(const arma::vec& scores) { return 1 / (arma::stddev(scores) + 1e-9); }

}  // namespace

arma::vec WordScore::fit(const Context& context, const Features& table, const Columns& columns,
                         const arma::uvec& known, const arma::vec& is_positive,
                         const arma::vec& weight) {
  *this = {};
  if (!columns.has_words || !arma::any(is_positive)) return arma::zeros(table.rows());
  Known examples{decltype(Known::rows)(known.n_elem), is_positive, weight};
  for (arma::uword i = 0; i < known.n_elem; ++i) {
    table.for_each_entry(known[i], [&](arma::uword j, double value) {
      if (value != 0) examples.rows[i].emplace_back(j, root_of(value));
    });
  }
  const Linear first = machine(context, examples, columns);
  const Linear second = log_ratios(examples, columns);
  const arma::mat both = arma::join_rows(first.weights, second.weights).t();
  arma::mat scores(table.rows(), 2, arma::fill::none);
  for (arma::uword i = 0; i < table.rows(); ++i) {
    std::array<double, 2> sums{};
    table.for_each_entry(i, [&](arma::uword j, double value) {
      sums[0] += both.at(0, j) * root_of(value);
      sums[1] += both.at(1, j) * root_of(value);
    });
    scores.row(i) = {sums[0], sums[1]};
  }
  scores.rows(known) -= arma::join_rows(first.own_pull, second.own_pull);
  arma::vec parts{inverse_deviation(scores.col(0)),
                  ratio_weight * inverse_deviation(scores.col(1))};
  parts *= inverse_deviation(scores * parts);
  weights = both.t() * parts;
  mean = arma::mean(scores * parts);
  return scores * parts - mean;
}

arma::vec WordScore::score(const Features& x) const {
  arma::vec scores(x.rows(), arma::fill::zeros);
  for (arma::uword i = 0; i < x.rows() && !weights.is_empty(); ++i) {
    double sum = -mean;
    x.for_each_entry(i, [&](arma::uword j, double value) { sum += weights[j] * root_of(value); });
    scores[i] = sum;
  }
  return scores;
}

}  // namespace propense
