#include <fmt/format.h>

#include "api/output.hpp"
#include "api/table.hpp"
#include "experiments/draws.hpp"
#include "fitting/label_generator.hpp"
#include "runtime/text.hpp"
#include "tables/column_info.hpp"
#include "tables/csv_output.hpp"
#include "tables/record_reader.hpp"
#include "tables/table_reader.hpp"

using namespace propense;

namespace {

std::string header_with_labels(const tables::RecordReader& records, const std::string& source) {
  if (records.format() == tables::Format::libsvm) return "";
  std::vector<std::string> names = records.header();
  for (const char* added : {"s", "true_propensity"}) {
    if (std::ranges::count(names, added, runtime::lower_case) > 0)
      throw InputError(fmt::format("{}: already has a column '{}'; rename it", source, added));
    names.emplace_back(added);
  }
  return tables::csv_line(names);
}

void copy_with_labels(tables::RecordReader& records, const fitting::HiddenLabels& hidden,
                      const std::vector<std::int64_t>& drawn, tables::DecimalMark mark,
                      std::string text, api::Output& out) {
  constexpr std::size_t write_size = 1 << 16;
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
  out.commit();
}

}  // namespace

propense_status propense_simulate(const propense_session* session,
                                  const propense_settings* settings, const propense_table* table,
                                  const char* output, propense_result** result) {
  return api::make(session, result, [&](propense_result& made) {
    const propense_settings& stated = api::stated(settings);
    const runtime::Config& config = stated.config;
    config.expect_keys("", {"version", "seed", "data", "labels"});
    const std::uint64_t seed = fitting::version_checked_seed(config);
    Notices notices;
    auto spec = api::located(stated, table, notices);
    if (spec.truth.empty())
      throw InputError("expected the true classes' column in " + runtime::setting("data.truth"));
    if (!spec.class_features.empty() || !spec.propensity_features.empty()) {
      config.find("data")->fail("data", fmt::format("a label generator takes no column roles; {} "
                                                    "keeps columns from it",
                                                    runtime::setting("data.ignore")));
    }
    const bool is_case_control = spec.design == tables::Design::case_control;
    if (is_case_control && output == nullptr)
      throw InputError("a case-control sample has rows of its own, and can only go to a file");
    const runtime::Config* labels = config.find("labels");
    if (labels == nullptr)
      throw InputError("expected a label generator in " + runtime::setting("labels"));
    const auto generator =
        runtime::resolve(session->engine().registry(), *labels, PROPENSE_KIND_LABELER, "labels");

    std::optional<api::Output> out;
    std::optional<tables::RecordReader> records;
    std::string header;
    if (output != nullptr) {
      out.emplace(output, std::vector{spec.file, stated.file}, session->pool());
      spec = tables::rereadable(spec, session->pool());
      header = header_with_labels(records.emplace(spec, session->pool()), spec.source_name());
    }
    tables::TableReader reader(spec, nullptr, session->pool());
    const tables::Dataset data = reader.read_all();
    std::ranges::copy(data.warnings, std::back_inserter(notices));
    const auto encoder = tables::Encoder::fit(data.features, session->pool());
    const auto x = encoder.encode(data.features, session->pool(), notices);
    auto hidden =
        fitting::hide_labels(session->engine(), generator, x, tables::column_infos(encoder),
                             data.facts.truth, seed, notices);
    auto drawn = runtime::all_rows(data.rows);
    if (is_case_control)
      drawn = experiments::draw_case_control(drawn, data.facts, seed, hidden.labels);

    api::Json document = {
        {"rows", drawn.size()},
        {"positives", std::ranges::count(runtime::select_rows(data.facts.truth, drawn), 1.0)},
        {"labeled", std::ranges::count(hidden.labels, 1.0)}};
    add_notices(document, notices);
    made.set_json(document);
    if (out) return copy_with_labels(*records, hidden, drawn, reader.decimal(), header, *out);
    made.add_numbers("s", std::move(hidden.labels));
    made.add_numbers("true_propensity", std::move(hidden.propensity));
  });
}
