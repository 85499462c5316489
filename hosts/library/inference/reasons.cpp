// Of a wide table, only a row's most promising columns are tried, chosen by the model's slopes at
// the typical row. A number with two values is compared with the other value. Columns that say the
// same thing share one effect between them.
#include "inference/reasons.hpp"

#include <algorithm>
#include <cmath>

namespace propense::inference {
namespace {

// So that the cost does not grow with the width of the table.
constexpr std::size_t swaps_in_a_row = 12;
constexpr std::size_t most_columns_tried = 100;
// In log odds. Below the second, only a row's first reason is worth its reader's time.
constexpr double least_effect = 1e-3;
constexpr double least_further_effect = 0.1;

struct Terms {
  double of_class = 0, of_labeling = 0;

  double sum() const { return of_class + of_labeling; }
};

// Beside a separate sample of positives nothing is overlooked, and p_positive is p_hidden.
Terms terms_of(const fitting::Model& model, const fitting::Prediction& scores, std::int64_t probe) {
  constexpr double tiny = 1e-12;
  const double y = scores.p_positive[probe];
  const bool has_labeling =
      !scores.propensity.empty() && model.spec.data.design != tables::Design::case_control;
  return {std::log((y + tiny) / (1 - y + tiny)),
          has_labeling ? std::log(1 - scores.propensity[probe] + tiny) : 0};
}

Entries with_value(const Entries& row, std::int64_t column, double value) {
  const auto cell = [&](double own) { return own != 0 ? Entries{{column, own}} : Entries(); };
  return replaced(row, cell(value_at(row, column)), cell(value));
}

}  // namespace

std::string Reason::text() const {
  if (!is_overlooked()) return cell + ": looks positive";
  return cell +
         (looks_positive() ? ": looks positive and would be overlooked" : ": would be overlooked");
}

Explainer::Explainer(const fitting::Model& model, std::size_t most_reasons)
    : model_(model),
      typical_(model),
      most_reasons_(most_reasons),
      most_swaps_(std::max(swaps_in_a_row, most_reasons)),
      slopes_(model.encoder.width()),
      has_slopes_(slopes_.size()),
      is_wanted_(model.encoder.sources().size(), true) {
  if (is_wanted_.size() <= most_columns_tried || !model.profile) return;
  is_wanted_.flip();
  for (const auto column : model.profile->most_telling(most_columns_tried))
    is_wanted_[typical_.origin_of(column)] = true;
}

// Of words and of a sparse table, only for the columns that these rows have.
void Explainer::measure_slopes(const runtime::Matrix& x) {
  std::vector<std::int64_t> wanted;
  const auto want = [&](std::int64_t column) {
    if (!has_slopes_[column]) wanted.push_back(column);
    has_slopes_[column] = true;
  };
  for (std::int64_t row = 0; row < x.rows; ++row) {
    runtime::for_each_entry(x.view(), row, [&](std::int64_t column, double value) {
      if (value != 0 && typical_.is_apart(column)) want(column);
    });
  }
  // With few columns, every one is swapped, and none needs a slope.
  const bool must_choose =
      is_wanted_.size() > most_swaps_ ||
      std::ranges::any_of(model_.encoder.sources(), &tables::Encoder::Source::is_text);
  for (std::int64_t column = 0; must_choose && column < x.columns; ++column) {
    if (!typical_.is_apart(column) && is_wanted_[typical_.origin_of(column)]) want(column);
  }
  const Entries& centre = typical_.entries();
  for (std::size_t start = 0, end = 0; start < wanted.size(); start = end) {
    Probes probes(x);
    probes.add(centre);
    for (; end < wanted.size() && (end == start || !probes.is_full()); ++end) {
      for (const bool is_up : {false, true})
        probes.add(with_value(centre, wanted[end], typical_.step(wanted[end], is_up)));
    }
    const auto scores = probes.scores(model_);
    std::int64_t probe = 0;
    for (const std::int64_t column : std::span(wanted).subspan(start, end - start)) {
      for (const bool is_up : {false, true}) {
        const double run = typical_.step(column, is_up) - value_at(centre, column);
        const double rise =
            terms_of(model_, scores, ++probe).sum() - terms_of(model_, scores, 0).sum();
        slopes_[column][is_up ? 1 : 0] = run == 0 ? 0 : rise / run;
      }
    }
  }
}

void Explainer::keep_promising(std::vector<Swap>& swaps) const {
  if (swaps.size() <= most_swaps_) return;
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t k = 0; k < swaps.size(); ++k) {
    const Swap& swap = swaps[k];
    const auto rise_to = [&](const Entries& cells, std::int64_t column) {
      const double run = value_at(cells, column) - value_at(typical_.entries(), column);
      return run * slopes_[column][run > 0 ? 1 : 0];
    };
    double guess = 0;
    for (const auto& [column, value] : swap.own)
      guess += rise_to(swap.own, column) - rise_to(swap.other, column);
    for (const auto& [column, value] : swap.other) {
      if (value_at(swap.own, column) == 0)
        guess += rise_to(swap.own, column) - rise_to(swap.other, column);
    }
    // A column that lowers the typical row's score matters, and may still raise this row's.
    order.emplace_back(-swap.weight * std::max(guess, -guess / 4), k);
  }
  std::ranges::sort(order);
  std::vector<Swap> kept;
  for (const auto& [promise, k] : std::span(order).first(most_swaps_))
    kept.push_back(std::move(swaps[k]));
  swaps = std::move(kept);
}

// Probe `first` is the row itself, and one for each swap follows.
Reasons Explainer::chosen(const std::vector<Swap>& swaps, const fitting::Prediction& scores,
                          std::int64_t first) const {
  const Terms own = terms_of(model_, scores, first);
  Reasons reasons;
  for (const Swap& swap : swaps) {
    const Terms other = terms_of(model_, scores, ++first);
    Reason reason{"", swap.weight * (own.of_class - other.of_class),
                  swap.weight * (own.of_labeling - other.of_labeling)};
    if (!(reason.effect() >= least_effect)) continue;
    reason.cell = typical_.described(swap);
    reasons.push_back(std::move(reason));
  }
  std::ranges::stable_sort(reasons, std::greater(), &Reason::effect);
  while (reasons.size() > 1 && reasons.back().effect() < least_further_effect) reasons.pop_back();
  // Three reasons of one kind would hide the other kind, so its strongest takes the third place.
  for (const auto is_of_kind : {&Reason::is_overlooked, &Reason::looks_positive}) {
    const auto best = std::ranges::find_if(reasons, is_of_kind);
    if (best != reasons.end() && best - reasons.begin() > 2)
      std::rotate(reasons.begin() + 2, best, best + 1);
  }
  reasons.resize(std::min(reasons.size(), most_reasons_));
  return reasons;
}

std::vector<Reasons> Explainer::explain(const runtime::Matrix& x) {
  measure_slopes(x);
  std::vector<Reasons> all;
  while (std::ssize(all) < x.rows) {
    Probes probes(x);
    std::vector<std::vector<Swap>> tried;
    for (auto next = std::ssize(all); next < x.rows && !probes.is_full(); ++next) {
      const Entries row = entries_of(x, next);
      auto& swaps = tried.emplace_back(typical_.swaps(row, is_wanted_));
      keep_promising(swaps);
      probes.add(row);
      for (const Swap& swap : swaps) probes.add(replaced(row, swap.own, swap.other));
    }
    const auto scores = probes.scores(model_);
    std::int64_t first = 0;
    for (const auto& swaps : tried) {
      all.push_back(chosen(swaps, scores, first));
      first += 1 + std::ssize(swaps);
    }
  }
  return all;
}

}  // namespace propense::inference
