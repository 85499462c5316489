// The remaining positives are the sum of p_hidden over the unchecked rows, plus each checked row's
// residual times the rows that it stands for: the regression estimator of survey sampling (Sarndal,
// Swensson and Wretman 1992). It holds however wrong p_hidden is, which only widens the interval.
#include "fitting/checks.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"
#include "statistics/regression.hpp"

namespace propense::fitting {
namespace {

using Column = std::vector<double>;
using RowList = std::vector<std::int64_t>;

double fact_at(const Column& values, std::int64_t row) {
  return values.empty() ? std::nan("") : values[row];
}

Column answers_of(const tables::Dataset& data) {
  Column answers(data.rows);
  for (std::int64_t row = 0; row < data.rows; ++row) {
    const double verified = fact_at(data.facts.verified, row);
    const double known = fact_at(data.facts.known, row);
    const auto fail = [&](std::string_view problem) {
      throw InputError(fmt::format("{} {} {}, so correct one of the two",
                                   runtime::printable(data.id_name),
                                   runtime::in_quotes(data.id(row)), problem));
    };
    if (verified + known == 1) fail("is verified as one class and known as the other");
    answers[row] = std::fmax(verified, known);
    if (data.facts.label[row] == 0) continue;
    if (answers[row] == 0) {
      fail(fmt::format("is labeled, yet {} as negative; only positives carry a label",
                       verified == 0 ? "verified" : "known"));
    }
    answers[row] = std::nan("");
  }
  return answers;
}

// From the column of chances: 1 / chance - 1, with the drawn rows that have no answer made up for.
void add_reach_by_chance(const tables::RowFacts& facts, Column& reach, Notices& warnings) {
  auto drawn = runtime::all_rows(std::ssize(facts.verified_probability));
  std::erase_if(drawn, [&](auto row) {
    return facts.label[row] == 1 || !(facts.verified_probability[row] < 1);
  });
  const auto size = static_cast<double>(drawn.size());
  const auto blank =
      std::erase_if(drawn, [&](auto row) { return std::isnan(facts.verified[row]); });
  if (drawn.empty()) return;
  if (blank > 0) warnings.push_back(unanswered_warning(static_cast<double>(blank), size));
  for (const auto row : drawn) {
    reach[row] += size / static_cast<double>(drawn.size()) / facts.verified_probability[row] - 1;
  }
}

// How many standard errors the sample's mean score lies above that of all the rows.
double departure(const RowList& sample, const RowList& all, const Prediction& scores,
                 const Study& study) {
  const auto log_odds = [&](const RowList& rows) {
    Column values;
    for (const auto row : rows) {
      const double e = scores.propensity.empty() ? 1 : scores.propensity[row];
      values.push_back(statistics::log_odds(scores.p_positive[row] * e));
    }
    return values;
  };
  std::set<std::int64_t> cases;
  for (const auto row : sample) cases.insert(study.case_of(row));
  const Column everywhere = log_odds(all);
  const double centre = statistics::mean(everywhere);
  const double variance =
      statistics::mean(statistics::product(everywhere, everywhere)) - centre * centre;
  const double unseen = 1 - static_cast<double>(sample.size()) / static_cast<double>(all.size());
  return (statistics::mean(log_odds(sample)) - centre) /
         std::sqrt(std::max(0.0, variance) * unseen / static_cast<double>(cases.size()) + 1e-12);
}

}  // namespace

std::string unanswered_warning(double blank, double drawn) {
  return fmt::format(
      "{} of the {} rows drawn for verification have no answer; the estimate assumes that they "
      "were skipped at random",
      blank, drawn);
}

Checks::Checks(const tables::Dataset& data, const Study& study, const Prediction& scores,
               Notices& warnings)
    : answer(answers_of(data)), reach(data.rows) {
  const tables::RowFacts& facts = data.facts;
  RowList unstated;  // verified, with nothing to say how they were chosen
  RowList open;      // those, and the rows without an answer
  for (std::int64_t row = 0; row < data.rows; ++row) {
    const double from_sheet = fact_at(facts.verified_reach, row);
    const bool is_unstated = !std::isnan(fact_at(facts.verified, row)) && std::isnan(from_sheet) &&
                             std::isnan(fact_at(facts.verified_probability, row));
    if (has_answer(row) && !std::isnan(from_sheet)) reach[row] = from_sheet;
    if (has_answer(row) && is_unstated) unstated.push_back(row);
    if (facts.label[row] == 0 && (is_unstated || !has_answer(row))) open.push_back(row);
  }
  add_reach_by_chance(facts, reach, warnings);
  is_sample = open.size() == unstated.size() || std::ranges::max(reach) > 0;
  // Beside rows that were drawn with known chances, the others were picked by hand.
  if (is_sample || unstated.empty()) return;

  const double errors = departure(unstated, open, scores, study);
  is_sample = std::abs(errors) < 3.5;
  if (is_sample) {
    for (const auto row : unstated)
      reach[row] = static_cast<double>(open.size()) / unstated.size() - 1;
    return;
  }
  warnings.push_back(fmt::format(
      "the verified rows score far {} than the other unlabeled rows, so they are no random sample; "
      "they count only for themselves, as with --known. To measure the rest, draw rows with "
      "'propense review'",
      errors > 0 ? "higher" : "lower"));
}

std::int64_t Checks::count(bool positive) const {
  return std::ranges::count(answer, 1.0) + (positive ? 0 : std::ranges::count(answer, 0.0));
}

Column Checks::learn(const runtime::Matrix& x, const Prediction& scores, const Column& labels,
                     const Study& study, std::uint64_t seed) {
  // A case teaches through its first row that has an answer.
  std::map<std::int64_t, std::size_t> example_of;
  std::vector<Example> examples;
  RowList open;
  for (std::int64_t row = 0; row < x.rows; ++row) {
    if (labels[row] == 0 && !has_answer(row)) open.push_back(row);
    if (!has_answer(row)) continue;
    const auto teacher = study.cases_share_a_class() ? study.case_of(row) : row;
    if (example_of.try_emplace(teacher, examples.size()).second)
      examples.push_back({row, answer[row]});
  }
  // Rows that were picked for their class would teach nothing but that class. They are set against
  // the other unlabeled rows, each of which is as positive as the model says.
  constexpr std::int64_t fewest_of_a_class = 5;
  if (!is_sample && std::min(count(true), count() - count(true)) < fewest_of_a_class) {
    const auto chosen =
        statistics::random_rows(std::ssize(open), 3000, derive_seed(seed, "anchors"));
    const double weight = static_cast<double>(open.size() * examples.size()) /
                          static_cast<double>(chosen.size() * count());
    for (const auto k : chosen) examples.push_back({open[k], scores.p_hidden[open[k]], weight});
  }

  const Calibration form{.largest_value = largest_taught_value};
  const Lesson lesson = learn_correction(x, scores, examples, form.of_hidden, is_sample ? 2 : 10);
  expected.resize(x.rows);
  for (std::int64_t row = 0; row < x.rows; ++row) {
    double z = form.log_odds(lesson.coefficients, x, scores, row);
    if (has_answer(row)) {
      z -= lesson.own_pull[example_of.at(study.cases_share_a_class() ? study.case_of(row) : row)];
    }
    expected[row] = statistics::sigmoid(z);
  }
  return lesson.coefficients;
}

Remainder Checks::remainder(Study::Rows rows, const Column& labels, const Study& study) const {
  Remainder rest;
  double reached = 0;
  double owed = 0;  // by rows that an earlier round's sample stood for, and that were checked later
  for (const auto row : rows) {
    const double count = labels[row] == 0 ? study.counts()[row] : 0;
    if (has_answer(row)) {
      rest.found += count * answer[row];
      (reach[row] > 0 ? reached : owed) += count * reach[row];
    } else {
      rest.size += count;
      rest.estimate += count * expected[row];
    }
  }
  rest.interval = {0, rest.size};
  if (reached == 0 || rest.size == 0) return rest;

  // The rows of a case err together.
  struct Sums {
    double weight = 0, reach = 0, residual = 0, deviation = 0;
  };
  std::map<std::int64_t, Sums> cases;
  double correction = 0;
  for (const auto row : rows) {
    if (!has_answer(row) || reach[row] == 0) continue;
    const double own = reach[row] * (reach[row] > 0 ? (rest.size - owed) / reached : 1);
    const double count = study.counts()[row];
    const double p = expected[row];
    correction += own * count * (answer[row] - p);
    Sums& sums = cases[study.case_of(row)];
    sums = {sums.weight + std::max(0.0, own) * count, own,
            sums.residual + count * (answer[row] - p),
            sums.deviation + count * std::sqrt(p * (1 - p))};
  }
  // The residuals are too small where a rare answer happened not to turn up; p_hidden covers that.
  double seen = 0;
  double foreseen = 0;
  Column weights;
  for (const auto& [first, sums] : cases) {
    const double factor = std::abs(sums.reach * (sums.reach + 1));
    seen += factor * sums.residual * sums.residual;
    foreseen += factor * sums.deviation * sums.deviation;
    weights.push_back(sums.weight);
  }
  rest.variance = std::max(seen, foreseen);
  rest.effective_checks = statistics::effective_size(weights);
  rest.interval = statistics::count_interval(rest.estimate + correction, rest.variance, rest.size,
                                             statistics::mean(weights, weights));
  // A handful of random checks bounds the count, but says less of it than all the answers taught.
  const double trust = rest.effective_checks / (rest.effective_checks + 10);
  rest.estimate =
      std::clamp(rest.estimate + trust * correction, rest.interval.low, rest.interval.high);
  return rest;
}

}  // namespace propense::fitting
