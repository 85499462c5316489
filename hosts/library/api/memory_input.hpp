// What a program hands over, and how it becomes what a file would have given.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fitting/model.hpp"
#include "notices/notice.hpp"
#include "propense/model.hpp"
#include "tables/dataset.hpp"

namespace propense::detail {

// Columns stay as they were given until a pipeline or a model says how to type them.
struct TableState {
  struct Column {
    enum class Given { numbers, categories, texts };

    Given given = Given::numbers;
    std::vector<double> numbers{};
    std::vector<std::int32_t> codes{};
    std::vector<std::string> texts{};
  };

  std::int64_t rows = 0;
  std::vector<std::string> names{};
  std::vector<std::shared_ptr<const Column>> columns{};  // none if there is a matrix
  std::optional<propense_matrix> matrix{};
  std::shared_ptr<const void> owner{};  // of the matrix
};

struct LabelsState : tables::RowFacts {
  std::shared_ptr<const TableState> positives{};
  Notices warnings{};
};

tables::Table typed_features(const TableState& given, const tables::DataSpec& spec,
                             Notices& warnings);

// A table of positives may settle the design in `stated`.
tables::Dataset training_data(const TableState& given, const LabelsState& known,
                              tables::DataSpec& stated, runtime::ThreadPool& pool);

tables::Table scoring_features(const TableState& offered, const tables::Encoder& encoder,
                               const tables::DataSpec& trained, Notices& warnings);

}  // namespace propense::detail
