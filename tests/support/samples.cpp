#include "support/samples.hpp"

#include <cmath>
#include <fstream>
#include <numeric>
#include <sstream>

#include "propense/random.hpp"
#include "support/places.hpp"

namespace propense::testing {
namespace {

// Apart from the product's reader, so that a fault there cannot hide one here.
std::map<std::string, Column> read_numbers(const std::string& name) {
  std::ifstream file(source_dir() / "tests/data/reference" / name);
  std::vector<std::string> header;
  std::map<std::string, Column> columns;
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells(line);
    const bool is_header = header.empty();
    std::size_t j = 0;
    for (std::string cell; cells >> std::ws && std::getline(cells, cell, ','); ++j) {
      if (is_header) {
        header.push_back(cell.substr(0, cell.find('\r')));
      } else {
        columns[header.at(j)].push_back(std::stod(cell));
      }
    }
  }
  return columns;
}

void expect_same_length(const Column& a, const Column& b) {
  if (a.size() != b.size() || a.empty()) throw std::logic_error("columns of unlike or no length");
}

}  // namespace

const Reference& reference() {
  static const Reference loaded = [] {
    const auto input = read_numbers("input.csv");
    Reference data{runtime::Matrix::dense(800, 4), input.at("s"), read_numbers("expected.csv")};
    for (int j = 0; j < 4; ++j) {
      const Column& column = input.at("x" + std::to_string(j + 1));
      const double centre = mean(column);
      double variance = 0;
      for (const double value : column) variance += (value - centre) * (value - centre) / 800;
      for (int i = 0; i < 800; ++i)
        data.x.values[4 * i + j] = (column[i] - centre) / std::sqrt(variance);
    }
    return data;
  }();
  return loaded;
}

Simulation simulate(std::int64_t rows, std::int64_t columns, const RowFunction& class_posterior,
                    const RowFunction& propensity, std::uint64_t seed) {
  Random random(seed);
  Simulation data{runtime::Matrix::dense(rows, columns), {}, {}, {}, {}};
  for (std::int64_t i = 0; i < rows; ++i) {
    const std::span row(data.x.values.data() + i * columns, columns);
    for (double& value : row) value = random.normal();
    data.true_y.push_back(class_posterior(row));
    data.true_e.push_back(propensity(row));
    data.y.push_back(random.bernoulli(data.true_y.back()) ? 1 : 0);
    data.s.push_back(random.bernoulli(data.true_e.back()) ? data.y.back() : 0);
  }
  return data;
}

double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

runtime::Matrix sparse_copy(const runtime::Matrix& x) {
  runtime::Matrix sparse{x.rows, x.columns, {}, {0}, {}};
  for (std::int64_t i = 0; i < x.rows; ++i) {
    runtime::for_each_entry(x.view(), i, [&](std::int64_t j, double value) {
      if (value == 0) return;
      sparse.values.push_back(value);
      sparse.column_indices.push_back(j);
    });
    sparse.row_starts.push_back(std::ssize(sparse.values));
  }
  return sparse;
}

double mean(const Column& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double max_difference(const Column& a, const Column& b) {
  expect_same_length(a, b);
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double difference = std::abs(a[i] - b[i]);
    if (std::isnan(difference)) return difference;
    largest = std::max(largest, difference);
  }
  return largest;
}

double mean_difference(const Column& a, const Column& b, const Column& mask) {
  expect_same_length(a, b);
  Column differences;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (mask.empty() || mask[i] == 1) differences.push_back(std::abs(a[i] - b[i]));
  }
  return mean(differences);
}

double accuracy(const Column& scores, const Column& classes) {
  Column decisions;
  for (const double score : scores) decisions.push_back(score > 0.5 ? 1 : 0);
  return 1 - mean_difference(decisions, classes);
}

}  // namespace propense::testing
