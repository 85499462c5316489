// An experiment file, checked, with its sweeps expanded and its data read.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "experiments/labeling_file.hpp"
#include "experiments/sweep.hpp"
#include "fitting/method.hpp"
#include "tables/dataset.hpp"

namespace propense::experiments {

// In each kind of entry, `identity` changes whenever the entry's effect on a result could: it holds
// the resolved settings, and digests of the files and plugin libraries.

struct DataEntry {
  Title title{};
  std::string identity{};
  tables::DataSpec spec{};
  std::shared_ptr<const tables::Dataset> table{};  // absent if the sampler makes every row
  std::shared_ptr<const runtime::Spec> sampler{};
};

// With neither a generator nor fixed labelings, the labels are each table's own.
struct LabelsEntry {
  struct Fixed {
    FixedLabeling labeling;
    std::string file_digest;
  };

  Title title{};
  std::string identity{};
  std::shared_ptr<const runtime::Spec> generator{};
  std::vector<Fixed> fixed{};  // one for each data entry
};

struct MethodEntry {
  Title title{};
  std::string identity{};
  fitting::MethodSpec spec{};
  bool sees_truth = false;
};

struct Plan {
  std::uint64_t seed = 0;
  double test_fraction = 0.25;
  std::int64_t repeats = 10;
  std::optional<std::int64_t> max_rows{};
  bool report = true;
  std::vector<DataEntry> data{};
  std::vector<LabelsEntry> labels{};
  std::vector<MethodEntry> methods{};
  std::optional<MethodEntry> reference{};  // what approximation_error is measured from
  std::vector<std::filesystem::path> inputs{};
  std::vector<std::string> warnings{};

  // `file` is where `config` was read from, if anywhere. Throws InputError before anything is
  // fitted.
  static Plan resolve(runtime::Engine& engine, const runtime::Config& config,
                      const std::filesystem::path& file);

  // Places in `labels`, gathered by family.
  std::vector<std::vector<std::size_t>> families_of_labels() const;

  // Repeating a fixed split would only pass off copies as evidence.
  std::int64_t repeats_of(const LabelsEntry& entry) const {
    return entry.fixed.empty() ? repeats : 1;
  }
};

}  // namespace propense::experiments
