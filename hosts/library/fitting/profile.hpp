// What a model remembers of its training table, to compare another table with.
#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <vector>

#include "runtime/matrix.hpp"

namespace propense::fitting {

// An encoded value counts up to this size, so that no cell decides alone.
inline constexpr double largest_value = 6;

struct Fit;

// Weighted sums over rows, of chosen encoded columns.
struct Moments {
  double weight = 0;
  std::vector<double> sums{}, squares{};

  // `columns` ascend.
  void add(const runtime::Matrix& x, std::span<const double> weights,
           const std::vector<std::int64_t>& columns);
};

struct Profile {
  std::uint64_t digest = 0;  // of the rows' features and labels, in any order
  double rows = 0;
  double mean_score = 0;
  double prevalence_error = 0;
  std::vector<std::int64_t> columns{};  // all; or of very many, the fullest or the most telling
  std::array<Moments, 2> by_class{};    // of the negatives, and of the positives

  // The columns in which the classes differ most, for their spread; in ascending order.
  std::vector<std::int64_t> most_telling(std::size_t count) const;

  nlohmann::json to_json() const;
  static Profile from_json(const nlohmann::json& stored, std::int64_t width);
};

Profile profile_of(const Fit& fit);

}  // namespace propense::fitting
