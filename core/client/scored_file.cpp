#include "client/scored_file.hpp"

#include <fmt/core.h>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "table/batch_reader.hpp"

namespace propense::detail {
namespace {

void append(std::vector<double>& all, const std::vector<double>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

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
  std::ranges::move(model.method.warnings(), std::back_inserter(file.data.warnings));
  return file;
}

void require_column(bool is_there, const table::DataSpec& spec, const std::string& name,
                    std::string_view option) {
  if (is_there) return;
  if (name.empty()) throw InputError(fmt::format("expected a column for {}", option));
  throw InputError(
      fmt::format("{}: no column {} for {}", spec.source_name(), runtime::in_quotes(name), option));
}

}  // namespace propense::detail
