// What the jobs share in finding their input and writing their output.
#pragma once

#include <optional>

#include "api/access.hpp"
#include "fitting/model.hpp"
#include "runtime/files.hpp"

namespace propense::detail {

// The file that `data.file` names. One that was set from outside a pipeline's file is relative to
// the working directory.
std::filesystem::path data_file(const PipelineState& settings);

// The files that `data.verified_sheets` names, found likewise.
std::vector<std::filesystem::path> sheet_files(const PipelineState& settings);

// Where the sheets of a fit's folder are.
inline std::filesystem::path review_folder_in(const std::filesystem::path& folder) {
  return folder / "review";
}

// How to read a new file for `model`: with its columns' roles, and the `data` in `settings`. A
// column that is named there must be in the file.
tables::DataSpec scoring_spec(const fitting::Model& model, const PipelineState& settings);

// An earlier run's page would be taken for this one's. A page that is not ours is left alone.
void remove_own_page(const std::filesystem::path& file);

// Standard output if the path is "-", else a file that appears whole or not at all.
class Output {
 public:
  Output(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs);

  void write(std::string_view bytes);
  void commit();

 private:
  std::optional<runtime::AtomicFile> file_;
};

}  // namespace propense::detail
