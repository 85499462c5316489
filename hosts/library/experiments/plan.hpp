// An experiment file, checked, with its sweeps expanded and its data read.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "experiments/labeling_file.hpp"
#include "experiments/measures.hpp"
#include "experiments/sweep.hpp"
#include "fitting/method.hpp"
#include "notices/notice.hpp"
#include "propense/random.hpp"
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
  // If rows were verified: each unlabeled row's class or NaN, and how many others it stands for.
  std::vector<double> answers{}, reach{};

  bool has_own_labels() const { return !spec.label.empty(); }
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

  bool is_observed() const { return !generator && fixed.empty(); }
  bool applies_to(const DataEntry& data) const { return is_observed() == data.has_own_labels(); }
};

struct MethodEntry {
  Title title{};
  std::string identity{};
  fitting::MethodSpec spec{};
  bool sees_truth = false;
  bool knows_prevalence = false;
  runtime::Config review{};  // as a pipeline's section of that name
  std::vector<std::shared_ptr<const runtime::Spec>> of_review{};  // its corrector and its chooser
};

struct ReviewPlan {
  std::string goal = PROPENSE_GOAL_ESTIMATE;
  double rows = 100;  // of a round; below 1, a share of the table
  double rounds = 1;  // with 0, until every positive is found
  double recall = 0.95;
};

// Follows the name of a method that knows the prevalence, so that no table can lack it.
inline constexpr const char* true_prior_mark = "(true prior)";

// What an experiment knows of the classes.
enum class Knowledge : std::uint8_t { truth, verified_rows, labels };

struct Plan {
  std::uint64_t seed = 0;
  double test_fraction = 0.25;
  std::int64_t repeats = 10;
  bool has_folds = false;  // the repeats are then the folds of one cross-validation
  std::optional<std::int64_t> max_rows{};
  std::int64_t top = 100;              // the k of precision_at_k
  std::optional<ReviewPlan> review{};  // then no rows are held out
  bool report = true;
  bool keeps_predictions = false;
  Knowledge knowledge = Knowledge::truth;
  std::vector<Metric> metrics{};  // those to be shown
  bool lists_metrics = false;
  std::vector<DataEntry> data{};
  std::vector<LabelsEntry> labels{};
  std::vector<MethodEntry> methods{};
  std::optional<MethodEntry> reference{};  // what approximation_error is measured from
  std::vector<std::filesystem::path> inputs{};
  Notices warnings{};

  // `file` is where `config` was read from, if anywhere. Throws InputError before anything is
  // fitted.
  static Plan resolve(runtime::Engine& engine, const runtime::Config& config,
                      const std::filesystem::path& file, const std::vector<Metric>& own_metrics);

  // Places in `labels`, gathered by family.
  std::vector<std::vector<std::size_t>> families_of_labels() const;

  std::uint64_t seed_of(const DataEntry& entry, std::int64_t repeat) const {
    return derive_seed(seed, entry.title.family, repeat);
  }

  // Repeating a fixed split would only pass off copies as evidence.
  std::int64_t repeats_of(const LabelsEntry& entry) const {
    return entry.fixed.empty() ? repeats : 1;
  }
};

}  // namespace propense::experiments
