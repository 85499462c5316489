#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "api/files.hpp"
#include "api/scored_file.hpp"
#include "propense/jobs.hpp"
#include "review/audit.hpp"
#include "review/sheet.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/csv_output.hpp"
#include "tables/record_reader.hpp"

namespace propense {
namespace {

namespace fs = std::filesystem;
using detail::ScoredFile;

// The unlabeled rows that nobody has checked.
std::vector<std::int64_t> candidates_of(const tables::Dataset& data) {
  auto rows = runtime::all_rows(data.rows);
  std::erase_if(rows, [&](std::int64_t row) {
    return data.facts.label[row] == 1 ||
           (!data.facts.verified.empty() && !std::isnan(data.facts.verified[row]));
  });
  return rows;
}

// Found out now, before anyone has spent time on the sheet.
void require_distinct_ids(const tables::Dataset& data, const std::vector<review::Pick>& picks,
                          const tables::DataSpec& spec) {
  tables::TextList ids;
  for (const auto& pick : picks) ids.push_back(data.id(pick.index));
  for (const auto& rows : review::rows_with(ids, data)) {
    if (rows.size() == 1) continue;
    throw InputError(fmt::format(
        "{}: {} {} names {} rows, so its answer could not be fed back; --id must tell rows apart",
        spec.source_name(), runtime::printable(data.id_name), runtime::in_quotes(data.id(rows[0])),
        rows.size()));
  }
}

// The header's and then each pick's own cells, each behind a comma, so that whoever checks a row
// can recognise it. The true classes, and names that the sheet uses itself, are left out.
std::vector<std::string> own_cells(const tables::DataSpec& spec, const std::string& id_name,
                                   const std::vector<review::Pick>& picks,
                                   runtime::ThreadPool& pool) {
  std::vector<std::string> lines(picks.size() + 1);
  tables::RecordReader reader(spec, pool);
  if (reader.format() == tables::Format::libsvm) return lines;
  const auto key = [](const std::string& name) {
    return runtime::lower_case(runtime::trimmed(name));
  };
  std::set<std::string> taken{key(id_name),
                              key(spec.truth),
                              key(spec.verified),
                              key(spec.verified_probability),
                              "p_hidden",
                              review::sheet_answer_column,
                              review::sheet_probability_column};
  std::vector<std::size_t> copied;
  for (std::size_t j = 0; j < reader.header().size(); ++j) {
    if (taken.insert(key(reader.header()[j])).second) copied.push_back(j);
  }
  const auto copy = [&](const std::vector<std::string>& cells, std::string& line) {
    for (const auto j : copied) tables::append_cell(line += ',', cells[j]);
  };
  copy(reader.header(), lines[0]);
  std::map<std::int64_t, std::size_t> line_of;
  for (std::size_t k = 0; k < picks.size(); ++k) line_of[picks[k].index] = k + 1;
  std::vector<std::string> cells;
  for (std::int64_t row = 0; reader.next(cells); ++row) {
    if (line_of.contains(row)) copy(cells, lines[line_of[row]]);
  }
  return lines;
}

std::string sheet_text(const ScoredFile& file, const std::vector<review::Pick>& picks,
                       const std::vector<std::string>& cells) {
  std::string text;
  tables::append_cell(text, file.data.id_name);
  text += fmt::format(",{},{},p_hidden{}\n", review::sheet_answer_column,
                      review::sheet_probability_column, cells[0]);
  for (std::size_t k = 0; k < picks.size(); ++k) {
    const auto& [row, probability] = picks[k];
    tables::append_cell(text, file.data.id(row));
    text +=
        fmt::format(",,{:.9g},{:.7g}{}\n", probability, file.scores.p_hidden[row], cells[k + 1]);
  }
  return text;
}

}  // namespace

std::string audit_file(const Session& session, const fs::path& model_file, const Pipeline& settings,
                       std::int64_t rows, const fs::path& output) {
  if (rows < 1) throw InputError(fmt::format("expected at least 1 row to verify, not {}", rows));
  runtime::Engine& engine = detail::Access::engine(session);
  detail::PipelineState given = detail::Access::state(settings);
  const auto model = fitting::Model::load(engine, model_file);
  const std::uint64_t seed =
      settings.has("seed") ? fitting::version_checked_seed(given.config) : model.spec.seed;
  const auto sheets = detail::sheet_files(given);
  given.config.erase("seed");
  if (!sheets.empty())
    given.config.set("data", *given.config.find("data")).erase("verified_sheets");
  const auto spec = tables::rereadable(detail::scoring_spec(model, given), engine.pool());
  std::vector<fs::path> inputs{model_file, model_file / "model.propense", spec.file};
  std::ranges::copy(sheets, std::back_inserter(inputs));
  detail::Output out(output, inputs);
  if (output != "-" && review::holds_answers(output, engine.pool())) {
    throw InputError(
        runtime::printable(output.string()) +
        ": this sheet holds answers, which would be lost; choose another name with --out");
  }

  ScoredFile file = detail::score_file(model, spec, engine.pool());
  tables::Dataset& data = file.data;
  detail::require_column(!data.facts.label.empty(), spec, spec.label, "--label");
  detail::require_column(spec.id.empty() || !data.ids.empty(), spec, spec.id, "--id");
  if (tables::lists(spec.required_roles, "verified")) {
    detail::require_column(!data.facts.verified.empty(), spec, spec.verified, "--verified");
  }
  review::add_sheets(data, sheets, engine.pool());
  if (model.calibration && data.facts.verified.empty()) {
    data.warnings.emplace_back(
        "the model has seen verified rows, but none are named here, so some may be picked again; "
        "give --verified or --verified-sheets");
  }
  if (data.ids.empty()) {
    data.warnings.emplace_back(
        "without --id the sheet names rows by position, so its answers fit this table only while "
        "no row is added, removed or moved");
  }
  const auto candidates = candidates_of(data);
  if (candidates.empty()) {
    throw InputError(spec.source_name() + ": every row is labeled or verified already");
  }
  if (std::ssize(candidates) < rows) {
    data.warnings.push_back(fmt::format("only {} rows are left to verify", candidates.size()));
  }

  auto picks =
      review::pick_for_audit(runtime::select_rows(file.scores.p_hidden, candidates), rows, seed);
  double expected = 0;
  for (auto& pick : picks) {
    pick.index = candidates[pick.index];
    expected += file.scores.p_hidden[pick.index];
  }
  require_distinct_ids(data, picks, spec);
  out.write(sheet_text(file, picks, own_cells(spec, data.id_name, picks, engine.pool())));
  engine.pool().throw_if_cancelled();
  out.commit();
  return detail::to_text({{"rows", picks.size()},
                          {"candidates", candidates.size()},
                          {"expected_positives", expected},
                          {"warnings", data.warnings}});
}

}  // namespace propense
