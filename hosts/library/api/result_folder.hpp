// What `fit` and `review` share: reading a pipeline's table, and writing the results.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "api/access.hpp"
#include "inference/hidden_list.hpp"
#include "inference/summary.hpp"
#include "runtime/files.hpp"

namespace propense::detail {

// With every file found.
fitting::PipelineSpec located_spec(const runtime::Registry& registry,
                                   const PipelineState& settings);

// From the pipeline's `memory`, or else the machine's.
tables::Budget budget_of(const fitting::PipelineSpec& spec);

// With the positives of a second file, which may settle the spec's design.
tables::Dataset read_study(fitting::PipelineSpec& spec, runtime::ThreadPool& pool,
                           const tables::Budget& budget);

// Sheets inside the folder are named from there, so that the folder can be moved.
std::string pipeline_text(fitting::PipelineSpec spec, const std::filesystem::path& folder);

class ResultFolder {
 public:
  // Refuses at once to write over one of `inputs`. An empty `pipeline` is not written.
  ResultFolder(const std::filesystem::path& folder, std::vector<std::filesystem::path> inputs,
               std::string pipeline, bool with_report);

  // All files, or none. Returns the summary, whose `timing` gets a total unless it has one.
  nlohmann::ordered_json write(inference::Summary& summary, nlohmann::ordered_json timing,
                               runtime::ThreadPool& pool);

 private:
  bool add_report(inference::Summary& summary, const inference::HiddenList& list);

  std::filesystem::path folder_;
  runtime::OutputFolder out_;
  std::string pipeline_;
  bool with_report_;
  fitting::Stopwatch total_;
};

}  // namespace propense::detail
