#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "fitting/correction.hpp"
#include "fitting/pipeline_spec.hpp"
#include "fitting/profile.hpp"
#include "fitting/review_spec.hpp"
#include "tables/batch_reader.hpp"

namespace propense::fitting {

// All that scoring a new table needs, and all that a model file holds.
struct Model {
  PipelineSpec spec;
  tables::Encoder encoder;
  Method method;
  double prevalence = 0;                   // of the training rows
  std::optional<Correction> correction{};  // if the class of any row was known
  double hidden_shift = 0;                 // of the method's log odds, to a given prevalence
  std::optional<Profile> profile{};        // absent in the models of the first release

  ReviewSpec review(std::string_view goal) const {
    return ReviewSpec::resolve(method.engine().registry(), spec.review, goal);
  }

  // What the method says, before any correction, of rows like those that it was fitted to.
  Prediction own_scores(const runtime::Matrix& x) const;
  // Beside a separate sample of positives, the unlabeled rows are the population.
  void to_population(Prediction& scores) const;
  // Adds what the components say of these rows to `warnings`.
  Prediction predict(const runtime::Matrix& x, std::set<std::string>& warnings) const;
  // Reads and scores a table in constant memory, and returns the notices of all its batches.
  using Visit = std::function<void(const tables::BatchReader::Batch&, Prediction)>;
  Notices score_batches(const tables::DataSpec& table, const Visit& visit) const;

  std::string to_bytes() const;
  // Components are found by name in the engine's registry; the bytes never choose what is loaded.
  static Model from_bytes(runtime::Engine& engine, std::string_view bytes,
                          const std::string& source);
  static Model load(runtime::Engine& engine, const std::filesystem::path& file);
};

}  // namespace propense::fitting
