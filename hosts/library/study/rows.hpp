// Finding and reading the rows that a pipeline names.
#pragma once

#include "fitting/pipeline_spec.hpp"
#include "tables/dataset.hpp"

namespace propense::study {

// When a table's file was written. Rows are matched to their keys and cells by several readings.
class TableStamp {
 public:
  explicit TableStamp(const tables::DataSpec& table);
  void require_unchanged() const;

 private:
  std::string name_;
  std::filesystem::path file_;  // empty for a program's table
  std::filesystem::file_time_type written_;
};

// With every file found.
fitting::PipelineSpec located_spec(const runtime::Registry& registry, const runtime::Config& config,
                                   const std::filesystem::path& pipeline_file);

// The pipeline of a fit's folder, with `changes` laid over it. A table that has moved is sought in
// and beside the folder, and in the working directory.
fitting::PipelineSpec spec_of_folder(const runtime::Registry& registry,
                                     const std::filesystem::path& folder,
                                     const runtime::Config& changes);

// Throws InputError if the folder has the results of a file that is not this table.
void require_no_other_table(const std::filesystem::path& folder, const tables::DataSpec& table);

// With their labels, which may come from a second table that settles the spec's design. A table
// beyond the budget, less `bytes_in_use`, is sampled, and the sample has the rows at `kept_places`.
tables::Dataset read_rows(runtime::Engine& engine, fitting::PipelineSpec& spec,
                          std::vector<std::int64_t> kept_places, double bytes_in_use);

}  // namespace propense::study
