// evaluate and audit: the jobs that look at a model's scores for a whole file.
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/audit.hpp"
#include "analysis/evaluation.hpp"
#include "client/files.hpp"
#include "pipeline/sheet.hpp"
#include "propense/jobs.hpp"
#include "runtime/text.hpp"
#include "table/batch_reader.hpp"
#include "table/csv_output.hpp"
#include "table/record_reader.hpp"

namespace propense {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct ScoredFile {
  table::Dataset data;  // without its features
  runtime::Prediction scores;
};

void append(std::vector<double>& all, const std::vector<double>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

ScoredFile score_file(const pipeline::Model& model, const table::DataSpec& spec,
                      runtime::ThreadPool& pool) {
  ScoredFile file;
  table::BatchReader reader(spec, model.encoder, pool);
  while (const auto batch = reader.next()) {
    const auto scores = model.predict(batch->x);
    append(file.scores.p_positive, scores.p_positive);
    append(file.scores.propensity, scores.propensity);
    append(file.scores.p_hidden, scores.p_hidden);
    append(file.data.label, batch->data.label);
    append(file.data.truth, batch->data.truth);
    append(file.data.verified, batch->data.verified);
    for (std::int64_t i = 0; i < batch->data.ids.size(); ++i) {
      file.data.ids.push_back(batch->data.ids[i]);
    }
    file.data.id_name = batch->data.id_name;
    file.data.rows += batch->data.rows;
  }
  file.data.warnings = reader.warnings();
  return file;
}

bool names(const detail::PipelineState& settings, std::string_view key) {
  return settings.config.find("data")->find(key) != nullptr;
}

// Scoring does without these columns, so the reader lets them be absent.
void require_column(bool is_there, const table::DataSpec& spec, const std::string& name,
                    std::string_view option) {
  if (is_there) return;
  if (name.empty()) throw InputError(fmt::format("expected a column for {}", option));
  throw InputError(
      fmt::format("{}: no column {} for {}", spec.source_name(), runtime::in_quotes(name), option));
}

Json described(const analysis::Quality& quality) {
  return {{"accuracy", quality.accuracy},
          {"precision", quality.precision},
          {"recall", quality.recall},
          {"f1", quality.f1},
          {"auc", quality.auc}};
}

Json weighted_quality(ScoredFile& file) {
  const auto& [labels, propensity] = std::tie(file.data.label, file.scores.propensity);
  auto& warnings = file.data.warnings;
  if (propensity.empty()) {
    warnings.emplace_back(
        "the model has no propensity, so the weighted figures count every unlabeled row as "
        "negative; lend it one with --propensity-model");
  }
  std::int64_t floored = 0;
  for (std::size_t i = 0; i < propensity.size(); ++i) {
    if (labels[i] == 1 && propensity[i] < analysis::least_propensity) ++floored;
  }
  if (floored > 0) {
    warnings.push_back(fmt::format("{} labeled rows have a propensity below {}, and count as that",
                                   floored, analysis::least_propensity));
  }
  const auto weights = analysis::label_weights(labels, propensity);
  Json quality = described(analysis::judge(file.scores.p_positive, weights));
  quality["effective_sample_size"] = analysis::effective_sample_size(weights);
  return quality;
}

// The unlabeled rows that nobody has checked.
std::vector<std::int64_t> candidates_of(const table::Dataset& data) {
  auto rows = runtime::all_rows(data.rows);
  std::erase_if(rows, [&](std::int64_t row) {
    return data.label[row] == 1 || (!data.verified.empty() && !std::isnan(data.verified[row]));
  });
  return rows;
}

// Found out now, before anyone has spent time on the sheet.
void require_distinct_ids(const table::Dataset& data, const std::vector<analysis::Pick>& picks,
                          const table::DataSpec& spec) {
  table::TextList ids;
  for (const auto& pick : picks) ids.push_back(data.id(pick.index));
  for (const auto& rows : pipeline::rows_with(ids, data)) {
    if (rows.size() == 1) continue;
    throw InputError(fmt::format(
        "{}: {} {} names {} rows, so its answer could not be fed back; --id must tell rows apart",
        spec.source_name(), runtime::printable(data.id_name), runtime::in_quotes(data.id(rows[0])),
        rows.size()));
  }
}

// The header's and then each pick's own cells, each behind a comma, so that whoever checks a row
// can recognise it. The true classes, and names that the sheet uses itself, are left out.
std::vector<std::string> own_cells(const table::DataSpec& spec, const std::string& id_name,
                                   const std::vector<analysis::Pick>& picks,
                                   runtime::ThreadPool& pool) {
  std::vector<std::string> lines(picks.size() + 1);
  table::RecordReader reader(spec, pool);
  if (reader.format() == table::Format::libsvm) return lines;
  const auto key = [](const std::string& name) {
    return runtime::lower_case(runtime::trimmed(name));
  };
  std::set<std::string> taken{key(id_name),
                              key(spec.truth),
                              key(spec.verified),
                              key(spec.verified_probability),
                              "p_hidden",
                              pipeline::sheet_answer_column,
                              pipeline::sheet_probability_column};
  std::vector<std::size_t> copied;
  for (std::size_t j = 0; j < reader.header().size(); ++j) {
    if (taken.insert(key(reader.header()[j])).second) copied.push_back(j);
  }
  const auto copy = [&](const std::vector<std::string>& cells, std::string& line) {
    for (const auto j : copied) table::append_cell(line += ',', cells[j]);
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

std::string sheet_text(const ScoredFile& file, const std::vector<analysis::Pick>& picks,
                       const std::vector<std::string>& cells) {
  std::string text;
  table::append_cell(text, file.data.id_name);
  text += fmt::format(",{},{},p_hidden{}\n", pipeline::sheet_answer_column,
                      pipeline::sheet_probability_column, cells[0]);
  for (std::size_t k = 0; k < picks.size(); ++k) {
    const auto& [row, probability] = picks[k];
    table::append_cell(text, file.data.id(row));
    text +=
        fmt::format(",,{:.9g},{:.7g}{}\n", probability, file.scores.p_hidden[row], cells[k + 1]);
  }
  return text;
}

}  // namespace

std::string evaluate_file(const Session& session, const fs::path& model_file,
                          const Pipeline& settings, const fs::path& propensity_model_file) {
  runtime::Engine& engine = detail::Access::engine(session);
  const detail::PipelineState& given = detail::Access::state(settings);
  const auto model = pipeline::Model::load(engine, model_file);
  auto spec = detail::scoring_spec(model, given);
  const bool has_truth = names(given, "truth");
  if (!has_truth) spec.truth.clear();
  if (!propensity_model_file.empty()) spec = table::rereadable(spec, engine.pool());
  ScoredFile file = score_file(model, spec, engine.pool());
  const table::Dataset& data = file.data;
  if (has_truth) require_column(!data.truth.empty(), spec, spec.truth, "--truth");
  if (!has_truth || names(given, "label")) {
    require_column(!data.label.empty(), spec, spec.label, "--label");
  }
  if (!propensity_model_file.empty()) {
    const auto lender = pipeline::Model::load(engine, propensity_model_file);
    file.scores.propensity = score_file(lender, spec, engine.pool()).scores.propensity;
    if (file.scores.propensity.empty()) {
      throw InputError(fmt::format("{}: the method '{}' has no propensity to lend",
                                   runtime::printable(propensity_model_file.string()),
                                   lender.spec.method.name));
    }
  }
  const auto labeled = std::ranges::count(data.label, 1.0);
  if (labeled == 0 && !has_truth) {
    throw InputError(spec.source_name() + ": no row is labeled, so only --truth could judge it");
  }
  Json result = {{"rows", data.rows}, {"labeled", data.label.empty() ? Json() : Json(labeled)}};
  result["weighted"] = labeled > 0 ? weighted_quality(file) : Json();
  result["truth"] =
      has_truth ? described(analysis::judge(file.scores.p_positive, data.truth)) : Json();
  result["warnings"] = data.warnings;
  return detail::to_text(result);
}

std::string audit_file(const Session& session, const fs::path& model_file, const Pipeline& settings,
                       std::int64_t rows, const fs::path& output) {
  if (rows < 1) throw InputError(fmt::format("expected at least 1 row to verify, not {}", rows));
  runtime::Engine& engine = detail::Access::engine(session);
  detail::PipelineState given = detail::Access::state(settings);
  const auto model = pipeline::Model::load(engine, model_file);
  const std::uint64_t seed =
      settings.has("seed") ? pipeline::version_checked_seed(given.config) : model.spec.seed;
  const auto sheets = detail::sheet_files(given);
  given.config.erase("seed");
  if (!sheets.empty())
    given.config.set("data", *given.config.find("data")).erase("verified_sheets");
  const auto spec = table::rereadable(detail::scoring_spec(model, given), engine.pool());
  std::vector<fs::path> inputs{model_file, model_file / "model.propense", spec.file};
  std::ranges::copy(sheets, std::back_inserter(inputs));
  detail::Output out(output, inputs);

  ScoredFile file = score_file(model, spec, engine.pool());
  table::Dataset& data = file.data;
  require_column(!data.label.empty(), spec, spec.label, "--label");
  require_column(spec.id.empty() || !data.ids.empty(), spec, spec.id, "--id");
  if (names(given, "verified")) {
    require_column(!data.verified.empty(), spec, spec.verified, "--verified");
  }
  pipeline::add_sheets(data, sheets, engine.pool());
  if (model.calibration && data.verified.empty()) {
    data.warnings.emplace_back(
        "the model has seen verified rows, but none are named here, so some may be picked again; "
        "give --verified or --verified-sheets");
  }
  const auto candidates = candidates_of(data);
  if (candidates.empty()) {
    throw InputError(spec.source_name() + ": every row is labeled or verified already");
  }
  if (std::ssize(candidates) < rows) {
    data.warnings.push_back(fmt::format("only {} rows are left to verify", candidates.size()));
  }

  auto picks =
      analysis::pick_for_audit(runtime::select_rows(file.scores.p_hidden, candidates), rows, seed);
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
