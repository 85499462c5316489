#include "api/files.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "report/templates.hpp"
#include "tables/cells/words.hpp"

namespace propense::detail {
namespace {

void check_standard_output(bool succeeded) {
  if (succeeded) return;
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

// A script may pass the fit's own flags again, but scoring cannot honour other ones.
void refuse_changes_to_the_fit(const runtime::Config& changes, const fitting::Model& model,
                               const tables::DataSpec& now) {
  const auto refuse_if = [&](bool differs, const char* key) {
    if (!differs) return;
    changes.find(key)->fail(runtime::child_path("data", key),
                            "the model was fitted otherwise, and only a new fit can change that");
  };
  const tables::DataSpec& then = model.spec.data;
  refuse_if(now.match_case != then.match_case, "match_case");
  refuse_if(now.scale_indicators != then.scale_indicators, "scale_indicators");
  refuse_if(now.scale != then.scale, "scale");
  refuse_if(now.class_features != then.class_features, "class_features");
  refuse_if(now.propensity_features != then.propensity_features, "propensity_features");
  const auto is_newly_ignored = [&](const tables::Encoder::Source& feature) {
    return tables::lists(now.ignore, feature.name) && !tables::lists(then.ignore, feature.name);
  };
  refuse_if(std::ranges::any_of(model.encoder.sources(), is_newly_ignored), "ignore");
}

}  // namespace

std::filesystem::path data_file(const PipelineState& settings) {
  const runtime::Config* data = settings.config.find("data");
  const runtime::Config* file = data != nullptr ? data->find("file") : nullptr;
  if (file == nullptr) settings.config.fail("data.file", "expected the table to read");
  return fitting::locate_data(file->as_text("data.file"), *file, settings.file);
}

tables::DataSpec scoring_spec(const fitting::Model& model, const PipelineState& settings) {
  settings.config.expect_keys("", {"data"});
  const auto file = data_file(settings);
  runtime::Config section = model.spec.data.to_config();
  const runtime::Config& changes = *settings.config.find("data");
  for (const auto& change : changes.items) section.set(change.key, change);
  tables::DataSpec spec = tables::DataSpec::from_config(section, "data");
  refuse_changes_to_the_fit(changes, model, spec);
  for (const auto& change : changes.items) spec.required_roles.push_back(change.key);
  spec.file = file;
  spec.by.clear();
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
