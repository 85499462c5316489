// If labeling ignores the features, the labeled and the hidden positives look alike. Each encoded
// column is tested for a difference of their means, and so is the direction in which labeled rows
// differ from unlabeled ones, since it is mostly the plain cases that get a label.
#include <map>
#include <numbers>

#include "inference/bias_test.hpp"

namespace propense::inference {
namespace {

struct Spread {
  double mean = 0, variance = 0, size = 0;
};

Spread spread_of(const fitting::Moments& moments, std::size_t k, double size) {
  const double mean = moments.sums[k] / moments.weight;
  return {mean, std::max(0.0, moments.squares[k] / moments.weight - mean * mean), size};
}

// `found` has the squared weights. Taking the larger variance keeps a rare level, which a few found
// rows will often lack or happen to have, from raising a false alarm.
double standard_errors_apart(const Spread& labeled, double found_mean, const Spread& found) {
  const double about_labeled = found.variance + std::pow(found.mean - labeled.mean, 2);
  const double variance =
      std::max(labeled.variance, about_labeled) / found.size + labeled.variance / labeled.size;
  return variance > 1e-12 ? (found_mean - labeled.mean) / std::sqrt(variance) : 0;
}

double two_sided(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

// The weights by which the rows make up the labeled positives, the unlabeled rows, the hidden
// positives, and the variance of a mean of those.
struct Samples {
  enum { labeled, unlabeled, found, found_squared };
  std::array<std::vector<double>, 4> weights;

  explicit Samples(const fitting::Fit& fit) {
    weights.fill(std::vector<double>(fit.data.rows));
    for (std::int64_t row = 0; row < fit.data.rows; ++row) {
      const bool is_labeled = fit.evidence.labels[row] == 1;
      const double count = fit.design.counts()[row];
      weights[is_labeled ? labeled : unlabeled][row] =
          is_labeled && fit.design.is_case_control() ? 1 : count;
      if (fit.checks->answer[row] == 1) weights[found][row] = count * (1 + fit.checks->reach[row]);
      weights[found_squared][row] = weights[found][row] * weights[found][row];
    }
  }

  std::array<fitting::Moments, 4> moments(const runtime::Matrix& x,
                                          const std::vector<std::int64_t>& columns) const {
    std::array<fitting::Moments, 4> all;
    for (std::size_t k = 0; k < all.size(); ++k) all[k].add(x, weights[k], columns);
    return all;
  }
};

}  // namespace

std::optional<BiasTest> test_on_checked_rows(const fitting::Fit& fit) {
  if (!fit.rests_on_checks()) return std::nullopt;
  const Samples samples(fit);
  const auto rest = fit.checks->remainder(fit.design);
  const double labeled_size = fit.design.effective_cases(samples.weights[Samples::labeled]);
  const double found_size = fit.design.effective_cases(samples.weights[Samples::found]);
  if ((rest.size > 0 && rest.effective_checks < 30) || !(found_size >= 4)) return std::nullopt;

  const auto& columns = fit.model.profile->columns;
  const auto moments = samples.moments(fit.x, columns);
  const auto apart = [&](const std::array<fitting::Moments, 4>& of, std::size_t k,
                         double own_part) {
    Spread labeled = spread_of(of[Samples::labeled], k, labeled_size);
    labeled.mean -= own_part;
    return standard_errors_apart(labeled, spread_of(of[Samples::found], k, 0).mean,
                                 spread_of(of[Samples::found_squared], k, found_size));
  };

  // The direction leans towards the labeled rows' own noise, by `own_part` on average.
  std::vector<double> direction(fit.x.columns);
  double own_part = 0;
  double length = 1e-12;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const Spread labeled = spread_of(moments[Samples::labeled], k, labeled_size);
    const Spread others = spread_of(moments[Samples::unlabeled], k, 0);
    const double variance = labeled.variance + others.variance + 1e-9;
    direction[columns[k]] = (labeled.mean - others.mean) / variance;
    own_part += labeled.variance / variance / labeled_size;
    length += std::pow(labeled.mean - others.mean, 2) / variance;
  }
  runtime::Matrix along = runtime::Matrix::dense(fit.x.rows, 1);
  const double scale = 0.5 / std::sqrt(length);  // to stay within what Moments counts in full
  for (std::int64_t row = 0; row < fit.x.rows; ++row) {
    runtime::for_each_entry(fit.x.view(), row, [&](std::int64_t column, double value) {
      along.values[row] += scale * direction[column] *
                           std::clamp(value, -fitting::largest_value, fitting::largest_value);
    });
  }
  const double overall = apart(samples.moments(along, {0}), 0, scale * own_part);

  // Half of the level goes to that direction, and half is shared among the columns.
  BiasTest test{"checked_rows", overall * overall, 1, std::min(1.0, 2 * two_sided(overall))};
  const auto names = fit.model.encoder.names();
  const auto origins = fit.model.encoder.origins();
  std::map<std::int64_t, BiasTest::Column> by_origin;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const double z = apart(moments, k, 0);
    const double p = two_sided(z) * static_cast<double>(columns.size());
    test.p_value = std::min(test.p_value, 2 * p);
    const std::string source = fit.data.features.name(origins[columns[k]]);
    const std::string& term = names[columns[k]];
    // Of a category, the level that is missed says more than the one that is not.
    const double rank = p * (term == source || z > 0 ? 1 : 1.001);
    const auto known = by_origin.find(origins[columns[k]]);
    if (p >= 0.05 || (known != by_origin.end() && known->second.p_value <= rank)) continue;
    const char* side =
        term == source ? (z > 0 ? "higher " : "lower ") : (z > 0 ? "" : "other than ");
    by_origin[origins[columns[k]]] = {source, rank, side + term};
  }
  for (auto& [origin, column] : by_origin) test.columns.push_back(std::move(column));
  std::ranges::sort(test.columns, {}, &BiasTest::Column::p_value);
  return test;
}

}  // namespace propense::inference
