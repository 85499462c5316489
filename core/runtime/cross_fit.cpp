#include "runtime/cross_fit.hpp"

#include <fmt/core.h>

#include <cmath>
#include <tuple>

#include "propense/errors.hpp"
#include "propense/random.hpp"

namespace propense::runtime {
namespace {

constexpr std::int64_t most_folds = 5;

bool is_counted(const propense_fit_input& input, std::int64_t row) {
  return input.weight == nullptr || input.weight[row] > 0;
}

// Coarse enough that a change of units does not show.
std::uint64_t rounded(double value) {
  return static_cast<std::uint64_t>(std::llrint(std::clamp(value, -1e12, 1e12) * 1024));
}

// Depends on the row's values and on `key_of` their columns, and not on where the row or its
// columns stand: folds then survive a reordering of the file.
template <class KeyOf>
std::uint64_t fingerprint(const propense_matrix& x, std::int64_t row, std::uint64_t seed,
                          const KeyOf& key_of) {
  std::uint64_t sum = 0;
  for_each_entry(x, row, [&](std::int64_t column, double value) {
    if (const auto bits = rounded(value); bits != 0) sum += mix_bits(seed ^ bits ^ key_of(column));
  });
  return mix_bits(sum ^ seed);
}

// Tells columns apart by their values and by the targets of those, whatever the order of the rows.
std::vector<std::uint64_t> column_keys(const propense_fit_input& input) {
  std::vector<std::uint64_t> keys(input.x->columns);
  for (std::int64_t row = 0; row < input.x->rows; ++row) {
    if (!is_counted(input, row)) continue;
    const std::uint64_t side = input.target[row] >= 1 ? 1 : 0;
    for_each_entry(*input.x, row, [&](std::int64_t column, double value) {
      if (const auto bits = rounded(value); bits != 0) keys[column] += mix_bits(2 * bits + side);
    });
  }
  return keys;
}

void fit_without(Instance& model, propense_fit_input input, const std::vector<std::int64_t>& kept) {
  input.warm_start = input.step_limit = 0;
  if (model.can(PROPENSE_CAN_WEIGHTS)) {
    std::vector<double> weight(input.x->rows);  // zero weights save a copy of the features
    for (const auto row : kept) weight[row] = input.weight != nullptr ? input.weight[row] : 1;
    input.weight = weight.data();
    return model.fit(input);
  }
  const Matrix x = select_rows(*input.x, kept);
  const propense_matrix view = x.view();
  input.x = &view;
  std::vector<std::vector<double>> storage;
  for (const double** column : {&input.target, &input.propensity, &input.verified}) {
    if (*column == nullptr) continue;
    auto& subset = storage.emplace_back();
    for (const auto row : kept) subset.push_back((*column)[row]);
    *column = subset.data();
  }
  model.fit(input);
}

const char* main_output(const Component& component) {
  if (component.kind == PROPENSE_KIND_POSTERIOR) return PROPENSE_OUTPUT_TARGET;
  return component.kind == PROPENSE_KIND_LEARNER ? PROPENSE_OUTPUT_CLASS
                                                 : PROPENSE_OUTPUT_PROPENSITY;
}

}  // namespace

std::vector<std::int64_t> stratified_folds(const propense_fit_input& input, std::int64_t folds,
                                           std::uint64_t seed) {
  const auto keys = column_keys(input);
  std::vector<std::tuple<int, std::uint64_t, std::uint64_t, std::int64_t>> order;
  order.reserve(input.x->rows);
  std::int64_t counted = 0;
  for (std::int64_t row = 0; row < input.x->rows; ++row) {
    // Soft targets are one stratum, so the folds hold still while an EM algorithm moves them.
    const double target = input.target[row];
    const int stratum = !is_counted(input, row) ? 3 : target >= 1 ? 0 : target > 0 ? 1 : 2;
    counted += is_counted(input, row) ? 1 : 0;
    // Rows of indicators have the same values, and differ only in the columns that hold them.
    order.emplace_back(stratum, fingerprint(*input.x, row, seed, [](auto) { return 0U; }),
                       fingerprint(*input.x, row, seed, [&](auto column) { return keys[column]; }),
                       row);
  }
  std::ranges::sort(order);
  folds = std::clamp<std::int64_t>(counted, 1, folds);
  std::vector<std::int64_t> fold_of(order.size());
  for (std::int64_t k = 0; k < std::ssize(order); ++k) fold_of[std::get<3>(order[k])] = k % folds;
  return fold_of;
}

void cross_fit(const Instance& model, const propense_fit_input& input, double* scores) {
  std::int64_t counted = 0;
  std::int64_t nonzero = 0;
  for (std::int64_t row = 0; row < input.x->rows; ++row) {
    counted += is_counted(input, row) ? 1 : 0;
    nonzero += is_counted(input, row) && input.target[row] > 0 ? 1 : 0;
  }
  if (nonzero < 2) {
    throw InputError(
        fmt::format("{}: out-of-sample scores need at least 2 labeled rows, and there are {} of {}",
                    model.spec().label(), nonzero, counted));
  }
  const auto folds = std::min(most_folds, nonzero);
  const auto fold_of = stratified_folds(input, folds, derive_seed(model.seed(), "folds"));
  const auto run_fold = [&](std::int64_t fold) {
    std::vector<std::int64_t> kept;
    std::vector<std::int64_t> held_out;
    for (std::int64_t row = 0; row < input.x->rows; ++row) {
      (fold_of[row] == fold ? held_out : kept).push_back(row);
    }
    const auto twin = model.twin(fold);
    fit_without(*twin, input, kept);
    const auto predicted =
        twin->predict(main_output(*model.spec().component), select_rows(*input.x, held_out).view());
    for (std::size_t k = 0; k < held_out.size(); ++k) scores[held_out[k]] = predicted[k];
  };
  // A large fit keeps the cores busy by itself, and several at once would multiply the memory.
  if (input.x->rows > 100'000) {
    for (int fold = 0; fold < folds; ++fold) run_fold(fold);
  } else {
    model.engine().pool().parallel_for(folds, run_fold);
  }
}

}  // namespace propense::runtime
