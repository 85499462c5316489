#include "fitting/profile.hpp"

#include <nlohmann/json.hpp>

#include "fitting/fit.hpp"
#include "propense/errors.hpp"
#include "statistics/metrics.hpp"
#include "statistics/selection.hpp"

namespace propense::fitting {
namespace {

double error_of_prevalence(const Fit& fit) {
  if (fit.rests_on_checks())
    return std::sqrt(fit.checks->remainder(fit.design).variance) / fit.level.population;
  if (const auto& given = fit.model.spec.prevalence) return (given->high - given->low) / 4;
  if (const auto error = fit.model.method.prevalence_error())
    return *error * fit.design.sensitivity(fit.evidence);
  // About what `auto` reports: twice the error of the count of labels.
  return 2 * fit.level.prevalence() / std::sqrt(statistics::sum(fit.data.facts.label));
}

}  // namespace

void Moments::add(const runtime::Matrix& x, std::span<const double> weights,
                  const std::vector<std::int64_t>& columns) {
  sums.resize(columns.size());
  squares.resize(columns.size());
  std::vector<std::int64_t> place(x.columns, -1);
  for (std::int64_t k = 0; k < std::ssize(columns); ++k) place[columns[k]] = k;
  for (std::int64_t row = 0; row < x.rows; ++row) {
    if (weights[row] == 0) continue;
    weight += weights[row];
    runtime::for_each_entry(x.view(), row, [&](std::int64_t column, double value) {
      if (place[column] < 0) return;
      value = std::clamp(value, -largest_value, largest_value);
      sums[place[column]] += weights[row] * value;
      squares[place[column]] += weights[row] * value * value;
    });
  }
}

Profile profile_of(const Fit& fit) {
  constexpr std::size_t most_columns = 1000;
  const auto& counts = fit.design.counts();
  Profile profile{.rows = statistics::effective_size(counts),
                  .mean_score = statistics::mean(fit.scores.p_positive, counts),
                  .prevalence_error = error_of_prevalence(fit),
                  .columns = runtime::all_rows(fit.x.columns)};

  std::vector<double> positive(fit.data.rows);
  std::vector<double> negative(fit.data.rows);
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    const bool is_labeled = fit.data.facts.label[row] == 1;
    positive[row] = counts[row] * (is_labeled ? 1 : fit.scores.p_hidden[row]);
    negative[row] = counts[row] - positive[row];
  }
  const auto measure = [&] {
    profile.by_class = {};
    profile.by_class[0].add(fit.x, negative, profile.columns);
    profile.by_class[1].add(fit.x, positive, profile.columns);
  };
  if (fit.x.is_sparse()) {
    profile.columns = statistics::fullest_columns(fit.x, most_columns);
  } else if (profile.columns.size() > most_columns) {
    measure();
    profile.columns = profile.most_telling(most_columns);
  }
  measure();
  return profile;
}

std::vector<std::int64_t> Profile::most_telling(std::size_t count) const {
  const auto& [negatives, positives] = by_class;
  const double weight = negatives.weight + positives.weight;
  std::vector<double> gaps(columns.size());
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    const double mean = (negatives.sums[k] + positives.sums[k]) / weight;
    const double variance = (negatives.squares[k] + positives.squares[k]) / weight - mean * mean;
    const double gap = positives.sums[k] - mean * positives.weight;
    gaps[k] = variance > 0 ? std::fmax(0, gap * gap / variance) : 0;
  }
  return runtime::select_rows(columns, statistics::largest(gaps, count));
}

nlohmann::json Profile::to_json() const {
  nlohmann::json stored = {{"digest", digest},
                           {"rows", rows},
                           {"mean_score", mean_score},
                           {"prevalence_error", prevalence_error},
                           {"columns", columns}};
  for (const auto& [weight, sums, squares] : by_class) {
    stored["classes"].push_back({{"weight", weight}, {"sums", sums}, {"squares", squares}});
  }
  return stored;
}

Profile Profile::from_json(const nlohmann::json& stored, std::int64_t width) {
  const auto require = [](bool is_sound) {
    if (!is_sound)
      throw InputError("the model file is damaged: its profile does not match its columns");
  };
  require(stored.at("digest").is_number_unsigned());
  Profile profile{stored.at("digest"), stored.at("rows"), stored.at("mean_score"),
                  stored.at("prevalence_error")};
  for (const auto& column : stored.at("columns")) {
    require(column.is_number_unsigned() && column < width);
    profile.columns.push_back(column);
  }
  for (std::size_t y = 0; y < 2; ++y) {
    const auto& moments = stored.at("classes").at(y);
    profile.by_class[y] = {moments.at("weight"), moments.at("sums"), moments.at("squares")};
    require(moments["sums"].size() == profile.columns.size() &&
            moments["squares"].size() == profile.columns.size());
  }
  return profile;
}

}  // namespace propense::fitting
