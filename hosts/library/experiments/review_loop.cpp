#include "experiments/review_loop.hpp"

#include <cmath>

#include "propense/errors.hpp"
#include "statistics/metrics.hpp"

namespace propense::experiments {
namespace {

using Places = std::vector<std::int64_t>;

// The rows that are neither labeled nor answered, the likeliest first.
Places ranked_open_rows(const fitting::Fit& fit) {
  Places rows = runtime::all_rows(fit.data.rows);
  Random(fit.model.spec.seed).shuffle(rows);  // a file's order may follow the classes
  std::erase_if(rows, [&](std::int64_t row) {
    return fit.data.facts.label[row] == 1 || (fit.checks && fit.checks->has_answer(row));
  });
  std::ranges::stable_sort(rows, std::greater(),
                           [&](std::int64_t row) { return fit.scores.p_hidden[row]; });
  return rows;
}

// `classes` are those of the unlabeled rows, in the order of reading; the rounds read the first.
void measure_finding(const std::vector<double>& classes, double labeled, double planned,
                     double recall, Outcome& outcome) {
  std::vector<double> found{0};  // after so many rows
  for (const double y : classes) found.push_back(found.back() + y);
  const double hidden = found.back();
  const auto size = static_cast<double>(classes.size());
  const auto reached =
      std::ranges::lower_bound(found, recall * (labeled + hidden) - labeled - 1e-9);
  outcome.values["read_at_recall"] = static_cast<double>(reached - found.begin()) / size;
  if (hidden > 0 && hidden < size) {
    outcome.values["loss"] = (hidden * size - hidden * (hidden - 1) / 2 - statistics::sum(found)) /
                             hidden / (size - hidden);
  }
  constexpr int steps = 20;
  for (int step = 0; step <= steps; ++step) {
    const double read = std::round(std::min(planned, size) * step / steps);
    outcome.curve.push_back({read, (labeled + found[std::llround(read)]) / (labeled + hidden)});
  }
}

void measure_count(const fitting::Fit& fit, const Places& unlabeled, double checks,
                   Outcome& outcome) {
  const auto counts = runtime::select_rows(fit.design.counts(), unlabeled);
  const auto classes = runtime::select_rows(fit.data.facts.truth, unlabeled);
  const double share = statistics::mean(classes, counts);
  const double hidden = share * statistics::sum(counts);
  const fitting::Remainder rest = fit.checks->remainder(fit.design);
  const double error = rest.found + rest.estimate - hidden;
  const auto [low, high] = rest.interval;
  const double slack = 1e-9 * statistics::sum(counts);
  outcome.values["count_error"] = std::abs(error);
  outcome.values["interval_width"] = high - low;
  outcome.values["coverage"] =
      low - slack <= hidden - rest.found && hidden - rest.found <= high + slack ? 1 : 0;
  // The exact variance of the count from a plain random sample of as many rows.
  double squares = 0;
  for (std::size_t i = 0; i < counts.size(); ++i)
    squares += std::pow(counts[i] * (classes[i] - share), 2);
  const auto size = static_cast<double>(counts.size());
  const double plain = squares * size / (size - 1) * (size / checks - 1);
  if (plain > 0) outcome.values["relative_variance"] = error * error / plain;
}

}  // namespace

study::Study ReviewLoop::started(ProblemId problem, std::size_t method) {
  const DataEntry& data = plan_.data[problem.data];
  const auto& generator = plan_.labels[problem.labels].generator;
  const fitting::PipelineSpec spec{.seed = plan_.seed_of(data, generator ? problem.repeat : 0),
                                   .data = data.spec,
                                   .labels = generator,
                                   .method = plan_.methods[method].spec,
                                   .report = false,
                                   .memory = HUGE_VAL,
                                   .review = plan_.methods[method].review};
  if (generator) return study::Study::fit(engine_, spec);
  const std::pair key(problem.data, method);
  std::unique_lock lock(mutex_);
  if (!first_fits_.contains(key)) {
    lock.unlock();
    auto fitted = study::Study::fit(engine_, spec);
    lock.lock();
    std::erase_if(first_fits_, [&](const auto& own) { return own.first.first + 1 < key.first; });
    first_fits_.try_emplace(key, std::move(fitted));
  }
  return first_fits_.at(key).copy();
}

Outcome ReviewLoop::play(ProblemId problem, std::size_t method) {
  const ReviewPlan& review = *plan_.review;
  const DataEntry& data = plan_.data[problem.data];
  const std::vector<double>& truth = data.table->facts.truth;
  const auto positives_in = [&](std::span<const std::int64_t> rows) {
    return statistics::sum(runtime::select_rows(truth, rows));
  };
  Outcome outcome;
  record_failure(outcome, [&] {
    study::Study study = started(problem, method);
    if (study.fitted().data.sampling) throw InputError("the table is too large for the memory");
    const Places first = ranked_open_rows(study.fitted());
    if (first.empty()) throw InputError("every row is labeled, so there is nothing to review");
    const double hidden = positives_in(first);
    const double rows =
        review.rows < 1 ? std::ceil(review.rows * static_cast<double>(truth.size())) : review.rows;
    const double planned = review.rounds > 0 ? rows * review.rounds : HUGE_VAL;

    const fitting::Stopwatch stopwatch;
    Places read;
    double rounds = 0;
    for (; rounds * rows < planned; ++rounds) {
      if (review.rounds == 0 && rounds > 0 && positives_in(read) == hidden) break;
      std::vector<study::Reply> replies;
      for (const auto& drawn : study.draw({.rows = std::llround(rows),
                               .goal = review.goal,
                               .seed = plan_.seed_of(data, problem.repeat)})) {
        replies.push_back({.key = drawn.key, .verified = truth[drawn.place] == 1 ? "yes" : "no"});
        read.push_back(drawn.place);
      }
      if (replies.empty()) break;
      study.answer(replies);
    }
    outcome.values["seconds_a_round"] = stopwatch.seconds() / rounds;
    outcome.values["found"] = positives_in(read);
    outcome.values["found_unaided"] = positives_in(std::span(first).first(read.size()));
    measure_count(study.fitted(), first, static_cast<double>(read.size()), outcome);
    outcome.warnings = study.fitted().warnings;

    // The other rows of a case that one answer settled are known, though nobody read them.
    Places order = read;
    std::ranges::sort(read);
    std::ranges::copy_if(first, std::back_inserter(order), [&](std::int64_t row) {
      return study.fitted().checks->has_answer(row) && !std::ranges::binary_search(read, row);
    });
    std::ranges::copy(ranked_open_rows(study.fitted()), std::back_inserter(order));
    measure_finding(runtime::select_rows(truth, order), statistics::sum(truth) - hidden, planned,
                    review.recall, outcome);
  });
  return outcome;
}

}  // namespace propense::experiments
