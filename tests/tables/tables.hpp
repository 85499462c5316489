// What the tests of the table layer share.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "notices/notice.hpp"
#include "runtime/yaml.hpp"
#include "tables/batch_reader.hpp"
#include "tables/dataset.hpp"
#include "tables/encoder.hpp"

namespace propense::testing {

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

inline runtime::ThreadPool& one_thread() {
  static runtime::ThreadPool pool(1);
  return pool;
}

// A file named t.csv with these bytes; `keys` are as in "label: s, id: key".
inline tables::DataSpec file_of(std::string bytes, const std::string& keys = "") {
  auto spec = tables::DataSpec::from_config(runtime::parse_yaml("{" + keys + "}", "keys"), "data");
  spec.file = "t.csv";
  spec.content = std::make_shared<const std::string>(std::move(bytes));
  return spec;
}

inline tables::Dataset read(std::string bytes, const std::string& keys = "") {
  return tables::read_dataset(file_of(std::move(bytes), keys), one_thread());
}

// Every cell of every feature, as in "age: 34 nan | city: Rome Oslo".
inline std::string shown(const tables::Table& features) {
  std::string text;
  for (const auto& column : features.columns) {
    text += (text.empty() ? "" : " | ") + column.name + ":";
    for (const double number : column.numbers) text += fmt::format(" {}", number);
    for (const auto code : column.codes) text += " " + (code < 0 ? "-" : column.levels[code]);
  }
  return text;
}

inline std::string cells(std::string bytes, const std::string& keys = "") {
  return shown(read(std::move(bytes), keys).features);
}

inline std::string all(const Notices& warnings) {
  std::string text;
  for (const auto& warning : warnings) text += warning.text() + "\n";
  return text;
}

inline Numbers dense_values(const runtime::Matrix& x) {
  return runtime::dense_copy(x.view()).values;
}

inline tables::Encoder fitted(const tables::Table& features) {
  return tables::Encoder::fit(features, one_thread());
}

inline Numbers encoded(const tables::Encoder& encoder, const tables::Table& features) {
  Notices warnings;
  return dense_values(encoder.encode(features, one_thread(), warnings));
}

struct Scored {
  Numbers x{};
  Numbers label{};
  Texts ids{};
  int batches = 0;
  std::string warnings{};
};

inline Scored scored(const tables::Encoder& encoder, std::string bytes,
                     const std::string& keys = "") {
  tables::BatchReader reader(file_of(std::move(bytes), keys), encoder, one_thread());
  Scored result;
  while (const auto batch = reader.next()) {
    for (const double value : dense_values(batch->x)) result.x.push_back(value);
    for (const double value : batch->data.facts.label) result.label.push_back(value);
    for (std::int64_t row = 0; row < batch->data.rows; ++row)
      result.ids.push_back(batch->data.id(row));
    ++result.batches;
  }
  result.warnings = all(reader.warnings());
  return result;
}

}  // namespace propense::testing
