#include "api/scored_file.hpp"

#include <fmt/core.h>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/batch_reader.hpp"

namespace propense::detail {
namespace {

void append(std::vector<double>& all, const std::vector<double>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

ScoredFile score_file(const fitting::Model& model, const tables::DataSpec& spec,
                      runtime::ThreadPool& pool) {
  ScoredFile file;
  tables::BatchReader reader(spec, model.encoder, pool);
  std::set<std::string> of_plugins;
  while (const auto batch = reader.next()) {
    const auto scores = model.predict(batch->x, of_plugins);
    append(file.scores.p_positive, scores.p_positive);
    append(file.scores.propensity, scores.propensity);
    append(file.scores.p_hidden, scores.p_hidden);
    file.data.facts.append(batch->data.facts);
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

void require_column(bool is_there, const tables::DataSpec& spec, const std::string& name,
                    std::string_view option) {
  if (is_there) return;
  if (name.empty()) throw InputError(fmt::format("expected a column for {}", option));
  throw InputError(
      fmt::format("{}: no column {} for {}", spec.source_name(), runtime::in_quotes(name), option));
}

}  // namespace propense::detail
