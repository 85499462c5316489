#include "report/scores.hpp"

#include <algorithm>
#include <cmath>

#include "fitting/scores_csv.hpp"
#include "inference/grouping.hpp"
#include "report/html.hpp"
#include "report/markup.hpp"

namespace propense::report {

std::vector<CalibrationBin> label_calibration(const fitting::Fit& fit) {
  std::vector<double> h = fit.scores.p_positive;
  for (std::size_t i = 0; i < fit.scores.propensity.size(); ++i) h[i] *= fit.scores.propensity[i];
  // Beside a separate sample of positives, p_positive is the population's, and y is not at hand.
  for (std::size_t i = 0; i < fit.scores.propensity.size() && fit.study.is_case_control(); ++i) {
    const double e = fit.scores.propensity[i];
    h[i] /= 1 - e + h[i];
  }
  std::vector<double> sorted = h;
  std::ranges::sort(sorted);
  // Cut by value, so that tied rows share a bin whatever the order of the file.
  const std::size_t bins = std::clamp<std::size_t>(h.size() / 30, 1, 10);
  std::vector<double> cuts;
  for (std::size_t k = 1; k < bins; ++k) cuts.push_back(sorted[k * h.size() / bins]);
  std::vector<CalibrationBin> sums(bins);
  std::vector<double> rows(bins);
  for (std::size_t i = 0; i < h.size(); ++i) {
    const auto bin = std::ranges::lower_bound(cuts, h[i]) - cuts.begin();
    const double weight = fit.evidence.weights.empty() ? 1 : fit.evidence.weights[i];
    sums[bin].predicted += weight * h[i];
    sums[bin].observed += weight * fit.data.facts.label[i];
    rows[bin] += weight;
  }
  std::vector<CalibrationBin> filled;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    if (rows[bin] == 0) continue;
    const double share = std::clamp(sums[bin].observed / rows[bin], 1e-9, 1 - 1e-9);
    filled.push_back({sums[bin].predicted / rows[bin], share,
                      statistics::wilson_interval(share, share * (1 - share) / rows[bin])});
  }
  return filled;
}

std::vector<double> score_histogram(const fitting::Fit& fit, bool labeled) {
  constexpr std::size_t bins = 20;
  const double label = labeled ? 1 : 0;
  const auto rows = static_cast<double>(std::ranges::count(fit.data.facts.label, label));
  std::vector<double> shares(bins);
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (fit.data.facts.label[row] != label) continue;
    shares[std::min(bins - 1, static_cast<std::size_t>(fit.scores.p_positive[row] * bins))] +=
        1 / rows;
  }
  return shares;
}

std::string top_rows_table(const fitting::Fit& fit, const std::vector<std::string>& columns) {
  constexpr std::size_t most_rows = 20;
  const tables::Dataset& data = fit.data;
  markup::Cells header{escape_html(data.id_name), "Rank", "Chance of being positive"};
  std::vector<const tables::Column*> shown;
  for (const auto& name : columns) {
    const auto column = std::ranges::find(data.features.columns, name, &tables::Column::name);
    if (column == data.features.columns.end()) continue;
    shown.push_back(&*column);
    header.push_back(escape_html(name));
  }
  const auto ranking = fitting::hidden_ranking(data.facts.label, fit.scores.p_hidden);
  std::vector<markup::Cells> rows;
  for (std::size_t place = 0; place < ranking.size() && rows.size() < most_rows; ++place) {
    const std::int64_t row = ranking[place];
    if (fit.checks && fit.checks->has_answer(row)) continue;
    rows.push_back({escape_html(data.id(row)), markup::count(static_cast<double>(place + 1)),
                    markup::percent(fit.scores.p_hidden[row])});
    for (const auto* column : shown)
      rows.back().push_back(escape_html(inference::cell_text(*column, row)));
  }
  return rows.empty() ? "" : markup::table(header, rows);
}

}  // namespace propense::report
