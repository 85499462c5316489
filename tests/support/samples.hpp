// Data with known answers, and ways to compare with them.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime/matrix.hpp"

namespace propense::testing {

using Column = std::vector<double>;

// tests/data/reference: standardised features, labels, and other implementations' outputs.
struct Reference {
  runtime::Matrix x;
  Column s;
  std::map<std::string, Column> expected;
};
const Reference& reference();

using RowFunction = std::function<double(std::span<const double> x)>;

struct Simulation {
  runtime::Matrix x;  // independent standard normals
  Column true_y, true_e;
  Column y, s;  // drawn from those
};
Simulation simulate(std::int64_t rows, std::int64_t columns, const RowFunction& class_posterior,
                    const RowFunction& propensity, std::uint64_t seed = 1);

double sigmoid(double z);

// The same values as compressed sparse rows.
runtime::Matrix sparse_copy(const runtime::Matrix& x);

double mean(const Column& values);
// NaN if either holds one.
double max_difference(const Column& a, const Column& b);
// Over the rows where `mask` is 1, or over all if it is empty.
double mean_difference(const Column& a, const Column& b, const Column& mask = {});
// The share of rows on which scores above one half agree with the classes.
double accuracy(const Column& scores, const Column& classes);

}  // namespace propense::testing
