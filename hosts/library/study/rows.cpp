#include "study/rows.hpp"

#include <fmt/format.h>

#include "fitting/fit.hpp"
#include "fitting/label_generator.hpp"
#include "inference/grouping.hpp"
#include "inference/settings.hpp"
#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"
#include "study/upgrade.hpp"
#include "tables/leaks.hpp"
#include "tables/positives.hpp"
#include "tables/record_reader.hpp"
#include "tables/table_reader.hpp"

namespace propense::study {
namespace {

namespace fs = std::filesystem;
using runtime::Config;

const Config* data_key(const Config& config, std::string_view key) {
  const Config* data = config.find("data");
  return data != nullptr ? data->find(key) : nullptr;
}

tables::Budget budget_of(const fitting::PipelineSpec& spec, double bytes_in_use) {
  // The program, the batches that are being read, and the parts of a fit that have a bound.
  constexpr double fixed_bytes = 190e6;
  const double bytes = std::min(spec.memory.value_or(HUGE_VAL), runtime::allowed_bytes());
  tables::Budget budget{.bytes = std::max(bytes - fixed_bytes - bytes_in_use, bytes / 4),
                        .seed = spec.seed,
                        .most_rows = spec.most_rows};
  if (!spec.data.frames && !tables::is_stored(spec.data.file)) {
    budget.refusal =
        "a pipe cannot be read again to score the rows outside a sample; save it as a file";
  } else if (spec.labels) {
    budget.refusal = "a label generator needs all its rows";
  } else if (!spec.positives.empty() || spec.data.frames_of_positives) {
    budget.refusal =
        fmt::format("{} needs all its rows; mark the positives in a column for {}",
                    runtime::setting("data.positives"), runtime::setting("data.label"));
  } else if (const runtime::Spec* refusing = spec.method.refusing_weights()) {
    budget.refusal = refusing->label() + " lacks the capability weights, which a sample needs";
  }
  return budget;
}

// A column that came after the fit may record what was learned since, so only a new fit takes it
// up. If one of the fit's own is gone, the new one is probably that under another name.
void leave_out_new_columns(tables::Dataset& data, const tables::Encoder& earlier) {
  auto& columns = data.features.columns;
  const auto is_known = [&](const tables::Column& column) {
    return earlier.source_named(column.name) != nullptr;
  };
  if (std::ranges::count_if(columns, is_known) < std::ssize(earlier.sources())) return;
  for (tables::Column& column : columns) {
    if (is_known(column)) continue;
    column.why_left_out = "it came after the fit";
    data.warnings.push_back({"new_since_fit", {}, column.name});
  }
  data.features.set_aside_left_out();
}

}  // namespace

TableStamp::TableStamp(const tables::DataSpec& table)
    : name_(table.source_name()),
      file_(table.frames ? "" : table.file),
      written_(tables::last_change(file_)) {}

void TableStamp::require_unchanged() const {
  if (tables::last_change(file_) != written_)
    throw InputError(name_ + ": changed while it was being read; try again");
}

fitting::PipelineSpec located_spec(const runtime::Registry& registry, const Config& config,
                                   const fs::path& pipeline_file) {
  auto spec = fitting::PipelineSpec::resolve(registry, config);
  const auto locate = [&](fs::path& file, std::string_view key) {
    file = fitting::locate_data(file, *data_key(config, key), pipeline_file);
  };
  if (spec.data.file.empty()) config.fail("data.file", "expected the table to read");
  locate(spec.data.file, "file");
  if (!spec.positives.empty()) locate(spec.positives, "positives");
  for (fs::path& sheet : spec.verified_sheets) {
    // A review holds a sheet's answers, even if the sheet is gone.
    const auto beside = fs::absolute(pipeline_file.parent_path() / sheet);
    if (!pipeline_file.empty() && is_review_folder(beside.parent_path())) {
      sheet = beside;
    } else {
      locate(sheet, "verified_sheets");
    }
  }
  if (!spec.analysis.is_null()) inference::Settings::load(spec.analysis);  // a typo fails early
  if (spec.data.label.empty() && !spec.labels && spec.positives.empty()) {
    config.fail(
        "data.label",
        fmt::format("expected the column that marks the labeled rows ({}), or a file of them ({})",
                    runtime::setting("data.label"), runtime::setting("data.positives")));
  }
  return spec;
}

fitting::PipelineSpec spec_of_folder(const runtime::Registry& registry, const fs::path& folder,
                                     const Config& changes) {
  const fs::path pipeline_file = folder / "pipeline.yaml";
  Config config = runtime::read_yaml(pipeline_file);
  changes.expect_keys("", {"data", "memory", "top", "report_rows", "review"});
  for (const Config& change : changes.items) {
    const Config* present = config.find(change.key);
    if (change.key != "data")
      config.set(change.key, present != nullptr ? overlaid(*present, change) : change);
  }
  if (const Config* data = changes.find("data")) {
    data->expect_keys("data", {"file", "by", "positives", "value", "cost"});
    for (const Config& change : data->items) config.set_path("data." + change.key, change);
  }
  if (const Config* label = data_key(config, "label");
      label != nullptr && tables::is_role_in_brackets(label->text)) {
    throw InputError(
        "the table and its labels were in a program's memory: save them in one file, and fit that "
        "into this folder; the answers stay");
  }
  for (const std::string key : {"file", "positives"}) {
    const Config* entry = data_key(config, key);
    if (entry == nullptr || data_key(changes, key) != nullptr) continue;
    const fs::path file = entry->as_text("data." + key);
    if (file == "the table") {
      throw InputError(
          fmt::format("the table was in a program's memory: save it, and give it in {}",
                      runtime::setting("data." + key)));
    }
    if (file != "-" && (file.is_relative() || fs::exists(file))) continue;
    const std::vector<fs::path> places{folder / file.filename(), folder / ".." / file.filename(),
                                       file.filename()};
    const auto found = std::ranges::find_if(places, tables::is_stored);
    if (found == places.end()) {
      throw InputError(fmt::format("{}: say where it is now with {}",
                                   file == "-" ? "the table came from standard input"
                                               : runtime::printable(file.string()) + " is gone",
                                   runtime::setting("data." + key)));
    }
    config.set_path("data." + key, Config::scalar(fs::canonical(*found).string()));
  }
  // The ledger has the answers of a sheet that is gone.
  if (const Config* sheets = data_key(config, "verified_sheets");
      sheets != nullptr && fs::exists(folder / "review" / ledger_name)) {
    Config left = *sheets;
    std::erase_if(left.items,
                  [&](const Config& sheet) { return !fs::exists(folder / sheet.text); });
    config.set_path("data.verified_sheets", left);
  }
  return located_spec(registry, config, pipeline_file);
}

void require_no_other_table(const fs::path& folder, const tables::DataSpec& table) {
  if (!fs::exists(folder / "pipeline.yaml")) return;
  const Config config = runtime::read_yaml(folder / "pipeline.yaml");
  const Config* file = data_key(config, "file");
  if (file == nullptr || file->text == table.file || file->text == "the table") return;
  throw InputError(
      fmt::format("{}: holds the study of {}, which this would replace; give another folder",
                  runtime::printable(folder.string()), runtime::printable(file->text)));
}

tables::Dataset read_rows(runtime::Engine& engine, fitting::PipelineSpec& spec,
                          std::vector<std::int64_t> kept_places, double bytes_in_use) {
  tables::Budget budget = budget_of(spec, bytes_in_use);
  budget.kept_places = std::move(kept_places);
  // Without a sample to fall back on, only a budget that the user set may stop the reading early.
  // A frame that fits in memory is fitted whole.
  const bool is_bounded =
      spec.memory || spec.most_rows || (budget.refusal.empty() && !spec.data.frames);
  // Lists and sheets read the columns to be shown a second time.
  if (!spec.data.show.empty()) spec.data = tables::rereadable(spec.data, engine.pool());
  spec.data.finds_survey = true;
  tables::TableReader reader(spec.data, nullptr, engine.pool());
  if (!reader.spec().weight.empty()) fitting::require_weights(spec.method);
  tables::Dataset data = reader.read_all(is_bounded ? budget : tables::Budget());
  spec.data.settle_as(reader.spec());
  if (!spec.positives.empty() || spec.data.frames_of_positives) {
    tables::add_positives(data, spec.data, spec.positives, engine.pool());
    tables::leave_out_leaks(data, spec.data, engine.pool());
  }
  if (spec.data.earlier) leave_out_new_columns(data, *spec.data.earlier);
  for (const auto& name : spec.data.by) inference::group_by(data.features, name);  // fails early
  fitting::add_labels(engine, spec, data);
  return data;
}

}  // namespace propense::study
