#include "api/scored_file.hpp"

#include <fmt/format.h>

#include "propense/errors.hpp"
#include "runtime/text.hpp"

namespace propense::detail {
namespace {

void append(std::vector<double>& all, const std::vector<double>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

ScoredFile score_file(const fitting::Model& model, const tables::DataSpec& spec,
                      runtime::ThreadPool& pool,
                      const std::function<void(const tables::BatchReader::Batch&)>& visit) {
  ScoredFile file;
  tables::BatchReader reader(spec, model.encoder, pool);
  std::set<std::string> of_plugins;
  while (const auto batch = reader.next()) {
    const auto scores = model.predict(batch->x, of_plugins);
    append(file.scores.p_positive, scores.p_positive);
    append(file.scores.propensity, scores.propensity);
    append(file.scores.p_hidden, scores.p_hidden);
    file.data.facts.append(file.data.rows, batch->data.facts, batch->data.rows);
    if (visit) visit(*batch);
    for (std::int64_t i = 0; i < batch->data.ids.size(); ++i) {
      file.data.ids.push_back(batch->data.ids[i]);
    }
    file.data.id_name = batch->data.id_name;
    file.data.rows += batch->data.rows;
  }
  file.data.warnings = reader.warnings();
  std::ranges::copy(of_plugins, std::back_inserter(file.data.warnings));
  return file;
}

std::vector<double> counts_of(const tables::Dataset& data, const tables::DataSpec& spec) {
  const tables::RowFacts& facts = data.facts;
  std::vector<double> counts = facts.weight;
  counts.resize(data.rows, 1);
  // Where the labels are the true classes, the file is no longer a case-control sample.
  if (spec.design != tables::Design::case_control || facts.label == facts.truth) return counts;
  for (std::size_t row = 0; row < facts.label.size(); ++row) counts[row] *= 1 - facts.label[row];
  return counts;
}

void warn_of_lost_weights(tables::Dataset& data, const tables::DataSpec& spec) {
  if (spec.weight.empty() || !data.facts.weight.empty()) return;
  data.warnings.push_back(
      fmt::format("the model was fitted with the weights in {}, which this table lacks, so every "
                  "row counts once",
                  runtime::in_quotes(spec.weight)));
}

void require_column(bool is_there, const tables::DataSpec& spec, const std::string& name,
                    std::string_view option) {
  if (is_there) return;
  if (name.empty()) throw InputError(fmt::format("expected a column for {}", option));
  throw InputError(
      fmt::format("{}: no column {} for {}", spec.source_name(), runtime::in_quotes(name), option));
}

}  // namespace propense::detail
