#include "fitting/pipeline_spec.hpp"

#include <fmt/format.h>

#include <cmath>

#include "fitting/review_spec.hpp"
#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"

namespace propense::fitting {
namespace fs = std::filesystem;
using runtime::Config;
namespace {

double share_in(const Config& given, const char* path) {
  const double share = given.as_number(path);
  if (share > 0 && share <= 1) return share;
  given.fail(path, "expected a share above 0 and at most 1, not " + given.described());
}

// One share; or two, as a list or written 0.2,0.3 or 0.2-0.3 or 0.2..0.3.
statistics::Interval prevalence_in(const Config& given) {
  const char* path = "data.prevalence";
  std::vector<Config> ends = given.is_list() ? given.items : std::vector{given, given};
  for (const std::string_view mark : {",", "..", " to ", "-", ":"}) {
    const auto at = given.text.find(mark);
    if (at == std::string::npos || runtime::parse_number(given.text)) continue;
    ends[0].text = runtime::trimmed(given.text.substr(0, at));
    ends[1].text = runtime::trimmed(given.text.substr(at + mark.size()));
    break;
  }
  if (ends.size() != 2) given.fail(path, "expected a share, or the two ends of an interval");
  const statistics::Interval interval{share_in(ends[0], path), share_in(ends[1], path)};
  if (interval.low > interval.high) given.fail(path, "expected the lower end first");
  return interval;
}

// Such as 2GB, 1.5 GiB or 500M.
double bytes_in(const Config& given) {
  constexpr double least = 256e6;
  const std::string text = runtime::lower_case(given.as_text("memory"));
  const std::size_t end = std::min(text.size(), text.find_first_of("kmgt"));
  const std::string_view unit = std::string_view(text).substr(std::min(text.size(), end + 1));
  const auto number =
      runtime::parse_number(runtime::trimmed(std::string_view(text).substr(0, end)));
  const auto power = end < text.size() ? std::string_view("kmgt").find(text[end]) + 1 : 0;
  const double bytes = number.value_or(0) * std::pow(unit == "ib" ? 1024 : 1000, power);
  if (bytes >= least && std::isfinite(bytes) && (unit.empty() || unit == "b" || unit == "ib"))
    return bytes;
  given.fail("memory", "expected a size of at least 256MB, such as 2GB, not " + given.described());
}

}  // namespace

void require_weights(const MethodSpec& method) {
  const runtime::Spec* refusing = method.refusing_weights();
  if (refusing == nullptr) return;
  throw InputError(fmt::format(
      "{} lacks the capability weights, so it cannot honour {}; choose a component that has it",
      refusing->label(), runtime::setting("data.weight")));
}

std::int64_t whole_number(const Config& given, std::string_view path, std::int64_t least,
                          std::optional<std::int64_t> most) {
  const std::int64_t value = given.as_integer(path);
  if (value >= least && value <= most.value_or(value)) return value;
  const auto ends =
      most ? fmt::format("from {} to {}", least, *most) : fmt::format("at least {}", least);
  given.fail(path, fmt::format("expected a whole number {}, not {}", ends, given.described()));
}

std::uint64_t version_checked_seed(const Config& config) {
  const Config* version = config.find("version");
  if (version != nullptr && version->as_integer("version") != config_version) {
    version->fail("version", fmt::format("this Propense reads version {}, not {}", config_version,
                                         version->described()));
  }
  const Config* seed = config.find("seed");
  return seed != nullptr ? whole_number(*seed, "seed", 0) : 0;
}

PipelineSpec PipelineSpec::resolve(const runtime::Registry& registry, const Config& config) {
  PipelineSpec spec;
  spec.seed = version_checked_seed(config);
  std::vector<std::string> keys{"version",     "seed", "data",     "labels", "report",
                                "report_rows", "top",  "analysis", "review", "memory"};
  std::ranges::copy(MethodSpec::keys(), std::back_inserter(keys));
  config.expect_keys("", keys);

  if (const Config* data = config.find("data")) {
    spec.data = tables::DataSpec::from_config(
        *data, "data", {"prevalence", "label_frequency", "verified_sheets", "positives"});
    if (const Config* given = data->find("prevalence")) spec.prevalence = prevalence_in(*given);
    if (const Config* given = data->find("label_frequency")) {
      spec.label_frequency = share_in(*given, "data.label_frequency");
    }
    if (const Config* file = data->find("positives"))
      spec.positives = file->as_text("data.positives");
    if (const Config* sheets = data->find("verified_sheets")) {
      const auto names = sheets->as_texts("data.verified_sheets");
      spec.verified_sheets.assign(names.begin(), names.end());
    }
  }
  if (const Config* labels = config.find("labels")) {
    spec.labels = runtime::resolve(registry, *labels, PROPENSE_KIND_LABELER, "labels");
    if (spec.data.truth.empty() || !spec.data.label.empty()) {
      labels->fail("labels",
                   "makes labels from the true classes, so 'data' must name a 'truth' "
                   "column and no 'label' column");
    }
  }
  if (const Config* report = config.find("report")) spec.report = report->as_boolean("report");
  if (const Config* rows = config.find("report_rows"))
    spec.report_rows = rows->as_boolean("report_rows");
  if (const Config* top = config.find("top")) spec.top = whole_number(*top, "top", 0);
  if (const Config* memory = config.find("memory")) spec.memory = bytes_in(*memory);
  if (const Config* analysis = config.find("analysis")) spec.analysis = *analysis;
  if (const Config* review = config.find("review")) {
    for (const char* goal : {PROPENSE_GOAL_ESTIMATE, PROPENSE_GOAL_FIND})
      ReviewSpec::resolve(registry, *review, goal);
    spec.review = *review;
  }
  spec.method = resolve_method(registry, config);
  check_known_share(spec.method,
                    spec.prevalence ? std::optional(spec.prevalence->low) : std::nullopt,
                    spec.label_frequency);
  if (!spec.data.positives_sheet.empty() && spec.positives.empty())
    throw InputError(fmt::format("{}: names a sheet of the file in {}, which is not given",
                                 runtime::setting("data.positives_sheet"),
                                 runtime::setting("data.positives")));
  if (!spec.data.weight.empty()) require_weights(spec.method);
  if (spec.labels &&
      (spec.data.design == tables::Design::case_control || !spec.positives.empty())) {
    config.find("labels")->fail("labels",
                                "a label generator makes one sample, with no separate positives");
  }
  return spec;
}

Config PipelineSpec::to_config() const {
  Config config = Config::map();
  config.set("version", Config::scalar(std::to_string(config_version)));
  config.set("seed", Config::scalar(std::to_string(seed)));
  Config& section = config.set("data", data.to_config());
  if (prevalence) {
    const Config low = Config::number(prevalence->low);
    const bool is_one = prevalence->low == prevalence->high;
    section.set("prevalence", is_one ? low : Config::list({low, Config::number(prevalence->high)}));
  }
  if (!positives.empty()) section.set("positives", Config::scalar(positives.string()));
  if (label_frequency) section.set("label_frequency", Config::number(*label_frequency));
  if (!verified_sheets.empty()) {
    Config& sheets = section.set("verified_sheets", Config::list());
    for (const auto& sheet : verified_sheets)
      sheets.items.push_back(Config::scalar(sheet.string()));
  }
  if (labels) config.set("labels", labels->to_config());
  for (const auto& stage : method.to_config().items) config.set(stage.key, stage);
  config.set("report", Config::scalar(report ? "true" : "false"));
  if (!report_rows) config.set("report_rows", Config::scalar("false"));
  if (top != default_top) config.set("top", Config::scalar(std::to_string(top)));
  if (memory) config.set("memory", Config::scalar(fmt::format("{}MB", *memory / 1e6)));
  if (!analysis.is_null()) config.set("analysis", analysis);
  if (!review.is_null()) config.set("review", review);
  return config;
}

fs::path locate_data(const fs::path& file, const Config& entry, const fs::path& pipeline_file) {
  if (file == "-") return file;
  const bool is_from_file = entry.origin.starts_with(pipeline_file.string() + ":");
  const fs::path folder = is_from_file ? pipeline_file.parent_path() : "";
  std::vector<fs::path> places{folder};
  if (file.is_relative()) {
    std::ranges::copy(runtime::folders_in("PROPENSE_DATA"), std::back_inserter(places));
  }
  std::error_code absent;
  for (const auto& place : places) {
    if (fs::exists(place / file, absent)) return fs::absolute(place / file);
  }
  throw InputError(runtime::printable((folder / file).string()) + ": no such file" +
                   (places.size() > 1 ? ", and none of that name in PROPENSE_DATA" : ""));
}

}  // namespace propense::fitting
