#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "experiments/draws.hpp"
#include "fitting/fit.hpp"
#include "propense/experiment.hpp"
#include "runtime/text.hpp"
#include "tables/csv_output.hpp"
#include "tables/record_reader.hpp"
#include "tables/table_reader.hpp"

namespace propense {
namespace {

constexpr std::size_t write_size = 1 << 16;

std::string csv_header(std::vector<std::string> names, const std::string& source) {
  for (const char* added : {"s", "true_propensity"}) {
    if (std::ranges::count(names, added, runtime::lower_case) > 0) {
      throw InputError(fmt::format("{}: already has a column '{}'; rename it", source, added));
    }
    names.emplace_back(added);
  }
  return tables::csv_line(names);
}

void copy_with_labels(tables::RecordReader& records, const fitting::HiddenLabels& hidden,
                      const std::vector<std::int64_t>& drawn, tables::DecimalMark mark,
                      std::string text, detail::Output& out) {
  std::vector<std::string> cells;
  for (std::int64_t row = 0; records.next(cells); ++row) {
    if (!std::ranges::binary_search(drawn, row)) continue;
    const std::string s = hidden.labels.at(row) == 1 ? "1" : "0";
    std::string e = fmt::format("{:.9g}", hidden.propensity[row]);
    if (records.format() == tables::Format::libsvm) {
      // The format has room for one label; the rest goes into a comment.
      text += fmt::format("{} {} # truth={} true_propensity={}\n", s, cells[1], cells[0], e);
    } else {
      if (mark == tables::DecimalMark::comma) std::ranges::replace(e, '.', ',');
      cells.insert(cells.end(), {s, e});
      text += tables::csv_line(cells);
    }
    if (text.size() >= write_size) out.write(std::exchange(text, {}));
  }
  out.write(text);
}

}  // namespace

std::string simulate_file(const Session& session, const Pipeline& settings,
                          const std::filesystem::path& output) {
  runtime::Engine& engine = detail::Access::engine(session);
  const detail::PipelineState& state = detail::Access::state(settings);
  const runtime::Config& config = state.config;
  config.expect_keys("", {"version", "seed", "data", "labels"});
  const std::uint64_t seed = fitting::version_checked_seed(config);
  const auto file = detail::data_file(state);
  auto spec = tables::DataSpec::from_config(*config.find("data"), "data");
  spec.file = file;
  if (spec.truth.empty()) config.fail("data.truth", "expected the true classes' column (--truth)");
  for (const char* key : {"class_features", "propensity_features"}) {
    if (const runtime::Config* role = config.find("data")->find(key)) {
      role->fail(runtime::child_path("data", key),
                 "a label generator takes no column roles; --ignore keeps columns from it");
    }
  }
  const runtime::Config* labels = config.find("labels");
  if (labels == nullptr) config.fail("labels", "expected a label generator (--labels)");
  const auto generator =
      runtime::resolve(engine.registry(), *labels, PROPENSE_KIND_LABELER, "labels");

  detail::Output out(output, {spec.file, state.file});
  spec = tables::rereadable(spec, engine.pool());
  tables::RecordReader records(spec, engine.pool());
  const bool is_sparse = records.format() == tables::Format::libsvm;
  const std::string header = is_sparse ? "" : csv_header(records.header(), spec.source_name());

  tables::TableReader reader(spec, nullptr, engine.pool());
  const tables::Dataset data = reader.read_all();
  auto warnings = data.warnings;
  const auto x = tables::Encoder::fit(data.features, engine.pool())
                     .encode(data.features, engine.pool(), warnings);
  auto hidden = fitting::hide_labels(engine, generator, x, data.facts.truth, seed, warnings);
  auto drawn = runtime::all_rows(data.rows);
  if (spec.design == tables::Design::case_control) {
    drawn = experiments::draw_case_control(drawn, data.facts, seed, hidden.labels);
  }
  copy_with_labels(records, hidden, drawn, reader.decimal(), header, out);
  engine.pool().throw_if_cancelled();
  out.commit();
  return detail::to_text(
      {{"rows", drawn.size()},
       {"positives", std::ranges::count(runtime::select_rows(data.facts.truth, drawn), 1.0)},
       {"labeled", std::ranges::count(hidden.labels, 1.0)},
       {"warnings", warnings}});
}

}  // namespace propense
