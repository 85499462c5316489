#include "api/output.hpp"
#include "api/scoring.hpp"
#include "fitting/scores_csv.hpp"
#include "report/hidden_csv.hpp"
#include "runtime/yaml.hpp"
#include "tables/cells/words.hpp"
#include "tables/few_rows.hpp"

using namespace propense;

namespace {

// A row's scores do not depend on how it was drawn. Only an output has its id and its classes.
tables::DataSpec spec_to_predict(const fitting::Model& model, const propense_settings& settings,
                                 const propense_table* table, bool has_output) {
  auto spec = api::scoring_spec(model, settings, table, {"reasons"});
  spec.weight = spec.strata = spec.cluster = spec.known = "";
  if (spec.label_per != tables::LabelPer::whole_case) spec.group.clear();
  if (!has_output) spec.id = spec.label = spec.truth = "";
  return spec;
}

// False if the table is not one for that short way.
bool predict_few_rows(const propense_model& model, const propense_table& table,
                      propense_result& result) {
  const tables::Frame& frame = table.frame;
  if (table.parts || frame.rows == 0 || !tables::FewRowsEncoder::suits(frame)) return false;
  std::unique_lock lock(model.choosing);
  if (!model.few_rows || !model.few_rows->has_columns_of(frame)) {
    model.few_rows = std::make_shared<tables::FewRowsEncoder>(
        spec_to_predict(model.model, api::stated(nullptr), &table, false), model.model.encoder,
        model.pool());
  }
  const auto encoder = model.few_rows;
  lock.unlock();
  const auto x = encoder->encode(frame);
  if (!x) return false;
  model.pool().throw_if_cancelled();
  std::set<std::string> of_plugins;
  api::give_scores(result, model.model.predict(*x, of_plugins), {}, 0);
  Notices notices;
  fitting::add_component_warnings(notices, of_plugins);
  api::give_notices(result, frame.rows, notices);
  return true;
}

}  // namespace

propense_status propense_model_load(const propense_session* session, const char* file,
                                    propense_model** model) {
  return api::guard(session, [&] {
    propense_model*& made = api::given(model);
    made =
        new propense_model(*session, fitting::Model::load(session->engine(), api::text_of(file)));
    made->file = file;
  });
}

propense_status propense_model_from_bytes(const propense_session* session, const char* bytes,
                                          size_t size, propense_model** model) {
  return api::guard(session, [&] {
    propense_model*& made = api::given(model);
    const std::string_view content(size > 0 ? &api::given(bytes) : "", size);
    made = new propense_model(*session,
                              fitting::Model::from_bytes(session->engine(), content, "model"));
  });
}

propense_status propense_model_save(const propense_model* model, const char* file) {
  return api::guard(model, [&] {
    runtime::check_output(api::text_of(file), {});
    runtime::AtomicFile out(file);
    out.write(model->model.to_bytes());
    out.commit();
  });
}

propense_status propense_model_bytes(const propense_model* model, propense_result** result) {
  return api::make(result,
                   [&](propense_result& made) { made.text = api::given(model).model.to_bytes(); });
}

propense_status propense_model_describe(const propense_model* model, propense_result** result) {
  return api::make(result, [&](propense_result& made) {
    const fitting::Model& own = api::given(model).model;
    std::vector<std::string> categories;
    for (const auto& source : own.encoder.sources()) {
      if (source.kind == tables::ColumnKind::category) categories.push_back(source.name);
    }
    made.set_json(
        {{"method", own.spec.method.name},
         {"pipeline", runtime::to_yaml(own.spec.to_config())},
         {"prevalence", own.prevalence},
         {"width", own.encoder.table_width()},
         {"columns", own.encoder.is_named() ? api::Json(own.encoder.source_names()) : api::Json()},
         {"categories", categories}});
    made.add_numbers("prevalence", {own.prevalence});
  });
}

propense_status propense_predict(const propense_model* model, const propense_settings* settings,
                                 const propense_table* table, const char* output,
                                 propense_result** result) {
  return api::make(model, result, [&](propense_result& made) {
    const propense_settings& stated = api::stated(settings);
    if (table != nullptr && output == nullptr && stated.config.items.empty() &&
        predict_few_rows(*model, *table, made))
      return;
    const auto spec = spec_to_predict(model->model, stated, table, output != nullptr);
    api::Reasoner reasoner(model->model, stated.config);
    std::optional<api::Output> out;
    if (output != nullptr) {
      out.emplace(output, std::vector{model->file, model->file / "model.propense", spec.file},
                  model->pool());
    }

    std::int64_t rows = 0;
    fitting::Prediction all;
    std::vector<inference::Reasons> reasons;
    const auto write = [&](const tables::Dataset& data, const fitting::Prediction& scores) {
      std::vector<std::string> why;
      for (const auto& of_row : std::exchange(reasons, {}))
        why.push_back(report::reason_cells(of_row, reasoner.count()));
      if (rows == 0) {
        out->write(fitting::scores_header(data, fitting::Ranks::omit,
                                          report::reason_header(reasoner.count())));
      }
      fitting::write_scores(
          data, scores, fitting::Ranks::omit, model->pool(),
          [&](std::string_view lines) { out->write(lines); }, why);
    };
    const bool is_empty = !out && table != nullptr && !table->parts && table->frame.rows == 0;
    const auto take = [&](const auto& batch, const auto& scores) {
      std::ranges::move(reasoner.of(batch.x), std::back_inserter(reasons));
      out ? write(batch.data, scores) : api::append(all, scores);
      rows += batch.data.rows;
    };
    const Notices notices = is_empty ? Notices() : model->model.score_batches(spec, take);
    api::give_notices(made, rows, notices);
    if (out) return out->commit();
    api::give_scores(made, std::move(all), reasons, reasoner.count());
  });
}
