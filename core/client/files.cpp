#include "client/files.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace propense::detail {
namespace {

void check_standard_output(bool succeeded) {
  if (succeeded) return;
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

std::filesystem::path located(const std::string& name, const runtime::Config& entry,
                              const PipelineState& settings) {
  const bool is_from_file = entry.origin.starts_with(settings.file.string() + ":");
  return pipeline::locate_data(name, is_from_file ? settings.folder() : "");
}

}  // namespace

std::filesystem::path data_file(const PipelineState& settings) {
  const runtime::Config* data = settings.config.find("data");
  const runtime::Config* file = data != nullptr ? data->find("file") : nullptr;
  if (file == nullptr) settings.config.fail("data.file", "expected the table to read");
  return located(file->as_text("data.file"), *file, settings);
}

std::vector<std::filesystem::path> sheet_files(const PipelineState& settings) {
  const runtime::Config* data = settings.config.find("data");
  const runtime::Config* sheets = data != nullptr ? data->find("verified_sheets") : nullptr;
  std::vector<std::filesystem::path> files;
  if (sheets == nullptr) return files;
  for (const auto& name : sheets->as_texts("data.verified_sheets")) {
    files.push_back(located(name, *sheets, settings));
  }
  return files;
}

table::DataSpec scoring_spec(const pipeline::Model& model, const PipelineState& settings) {
  settings.config.expect_keys("", {"data"});
  const auto file = data_file(settings);
  runtime::Config section = model.spec.data.to_config();
  for (const auto& change : settings.config.find("data")->items) section.set(change.key, change);
  table::DataSpec spec = table::DataSpec::from_config(section, "data");
  spec.file = file;
  return spec;
}

Output::Output(const std::filesystem::path& path,
               const std::vector<std::filesystem::path>& inputs) {
  if (path == "-") return;
  runtime::check_output(path, inputs);
  file_.emplace(path);
}

void Output::write(std::string_view bytes) {
  if (file_) return file_->write(bytes);
  check_standard_output(std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size());
}

void Output::commit() {
  if (file_) return file_->commit();
  check_standard_output(std::fflush(stdout) == 0);
}

}  // namespace propense::detail
