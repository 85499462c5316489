// Whole jobs, from files to files: what the command line does, for any program.
// A job that fails leaves earlier results as they were.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "propense/client.hpp"

namespace propense {

// Fits the pipeline's `data` and writes scores.csv, hidden.csv, model.propense, pipeline.yaml,
// summary.json and report.html into `folder`. Returns the summary, as JSON.
PROPENSE_EXPORT std::string fit_file(const Session& session, const Pipeline& pipeline,
                                     const std::filesystem::path& folder);

// Scores a file in constant memory, into `output` or, if that is "-", to standard output.
// `settings` has only a `data` section: the file, and whatever differs from the training file.
// Returns JSON: `rows` and `warnings`.
PROPENSE_EXPORT std::string predict_file(const Session& session,
                                         const std::filesystem::path& model_file,
                                         const Pipeline& settings,
                                         const std::filesystem::path& output);

// Reads the file of the `data` section as a fit would. Returns JSON: how it was understood.
PROPENSE_EXPORT std::string inspect_file(const Session& session, const Pipeline& settings);

// Judges a model on a file: by its labels, weighted by the propensity, and by the true classes if
// `settings` names `data.truth`. The propensity is that of `propensity_model_file`, or if
// that is empty the model's own. Returns JSON: `rows`, `labeled`, `weighted`, `truth` and
// `warnings`.
PROPENSE_EXPORT std::string evaluate_file(const Session& session,
                                          const std::filesystem::path& model_file,
                                          const Pipeline& settings,
                                          const std::filesystem::path& propensity_model_file = {});

// One round of review on the folder of a fit: takes in every answer on its sheets, and rewrites its
// results. `settings` may have `rows` for a further sheet, with its `goal` (estimate or find) and
// `seed`; `data.by`; and `data.file` or `data.positives` for a file that has moved. Returns the
// summary as JSON, with the `sheets` that were written.
PROPENSE_EXPORT std::string review_folder(const Session& session,
                                          const std::filesystem::path& folder,
                                          const Pipeline& settings = {});

// The prevalence of a new table, allowing for a changed share of positives. `settings` is as for
// predict_file. Returns JSON: `rows`, `prevalence`, `positives`, `mean_score`,
// `training_prevalence`, `drift` and `warnings`.
PROPENSE_EXPORT std::string estimate_file(const Session& session,
                                          const std::filesystem::path& model_file,
                                          const Pipeline& settings);

}  // namespace propense
