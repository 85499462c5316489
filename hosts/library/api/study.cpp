#include "api/study.hpp"

#include <fmt/format.h>

#include "api/export.hpp"
#include "api/scoring.hpp"
#include "api/table.hpp"
#include "fitting/listed_cells.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/record_reader.hpp"

using namespace propense;

namespace {

// A list that is set from outside replaces the file's. Losing an entry of these two, unnoticed,
// would let the truth in or throw answers away.
Notices dropped_entries(const propense_settings& settings, const fitting::PipelineSpec& spec) {
  const auto in_document = [&](const char* key) {
    const runtime::Config* data = settings.document.find("data");
    const runtime::Config* list = data != nullptr ? data->find(key) : nullptr;
    return list != nullptr ? list->as_texts(runtime::child_path("data", key))
                           : std::vector<std::string>();
  };
  Notices notices;
  const auto warn = [&](const char* key, const std::string& entry) {
    notices.push_back(
        {"entry_dropped", {{"entry", Notice::Name{entry}}, {"key", std::string(key)}}});
  };
  for (const auto& column : in_document("ignore")) {
    if (!tables::lists(spec.data.ignore, column)) warn("ignore", column);
  }
  for (const std::filesystem::path sheet : in_document("verified_sheets")) {
    if (std::ranges::count(spec.verified_sheets, sheet.filename(),
                           &std::filesystem::path::filename) == 0)
      warn("verified_sheets", sheet);
  }
  return notices;
}

std::optional<std::int64_t> take_most_rows(runtime::Config& config, const propense_table* table) {
  const runtime::Config* given = config.find("max_rows");
  if (given == nullptr || table == nullptr || !table->parts) return std::nullopt;
  const std::int64_t most = fitting::whole_number(*given, "max_rows", 100);
  config.erase("max_rows");
  return most;
}

void read_tables(fitting::PipelineSpec& spec, const propense_study_options& options,
                 Notices& notices) {
  const propense_table& table = *options.table;
  if (!spec.verified_sheets.empty())
    throw InputError("data.verified_sheets: are for a file; give the answers with the labels");
  if (!spec.positives.empty())
    throw InputError("data.positives: names a file; give a table of them with the labels");
  if (spec.memory && !table.parts)
    throw InputError("memory: is for a file; this table is in memory already");
  api::read_from(spec.data, table, notices);
  if (spec.labels && !spec.data.label.empty())
    throw InputError("labels: makes labels from the true classes; this table comes with its own");
  if (options.positives != nullptr)
    spec.data.frames_of_positives = api::frames_of(*options.positives);
  if (!spec.data.weight.empty()) fitting::require_weights(spec.method);
}

const std::vector<std::string> keys_of_a_draw{"rows", "budget", "second_look",
                                              "goal", "recall", "seed"};

study::Request request_in(const runtime::Config& config) {
  auto keys = keys_of_a_draw;
  keys.insert(keys.end(), {"data", "memory", "top", "report_rows", "review"});
  config.expect_keys("", keys);
  study::Request request{.is_second_look = config.find("second_look") != nullptr};
  for (const char* key : {"rows", "second_look"}) {
    const runtime::Config* rows = config.find(key);
    if (rows == nullptr) continue;
    if (request.rows > 0)
      rows->fail(key, "is a round of its own, so leave out " + runtime::setting("rows"));
    request.rows = fitting::whole_number(*rows, key, 1);
  }
  if (const runtime::Config* budget = config.find("budget")) {
    request.budget = budget->as_number("budget");
    if (!(request.budget > 0) || request.rows > 0)
      budget->fail("budget", "expected an amount above 0, in place of a number of rows");
  }
  if (const runtime::Config* goal = config.find("goal")) request.goal = goal->as_text("goal");
  if (const runtime::Config* recall = config.find("recall"))
    request.recall = review::checked_recall(recall->as_number("recall"));
  if (config.find("seed") != nullptr) request.seed = fitting::version_checked_seed(config);
  return request;
}

std::vector<study::Reply> replies_in(const propense_table& sheet, runtime::ThreadPool& pool) {
  std::vector<study::Reply> replies;
  if (!sheet.parts && sheet.frame.rows == 0) return replies;
  tables::RecordReader reader({.file = "the sheet", .frames = api::frames_of(sheet)}, pool);
  const tables::NameIndex index(reader.header(), "the sheet");
  if (!index.find("verified") || (!index.find("key") && !index.find("row")))
    throw InputError("expected a sheet with the column 'verified', and 'key' or 'row'");
  for (std::vector<std::string> cells; reader.next(cells);) {
    const auto cell = [&](const char* name) {
      const auto place = index.find(name);
      return place ? cells[*place] : "";
    };
    study::Reply reply{cell("key"), runtime::parse_integer(cell("row")), cell("verified"),
                       cell("note"), cell("reviewer")};
    if (!reply.key.empty() || reply.place) {
      replies.push_back(std::move(reply));
    } else if (!reply.verified.empty()) {
      throw InputError("the sheet: expected the key or the row that was drawn, for each answer");
    }
  }
  return replies;
}

}  // namespace

propense_status propense_study_fit(const propense_session* session,
                                   const propense_settings* settings,
                                   const propense_study_options* options, propense_study** study) {
  return api::make(session, study, [&](propense_study& made) {
    runtime::Engine& engine = session->engine();
    const propense_settings& stated = api::stated(settings);
    const auto chosen = options != nullptr ? runtime::widened(*options) : propense_study_options{};
    if (chosen.positives != nullptr && chosen.table == nullptr)
      throw InputError("a table of positives goes with a table; a file's are in data.positives");
    runtime::Config config = stated.config;
    const auto most_rows = take_most_rows(config, chosen.table);
    auto spec = chosen.table != nullptr
                    ? fitting::PipelineSpec::resolve(engine.registry(), config)
                    : study::located_spec(engine.registry(), config, stated.file);
    spec.most_rows = most_rows;
    Notices notices = dropped_entries(stated, spec);
    if (chosen.table != nullptr) {
      made.as_stated = spec.data;
      read_tables(spec, chosen, notices);
    }
    const study::Home home{chosen.folder != nullptr ? chosen.folder : "", stated.file,
                           stated.changes.empty(), chosen.ledger != nullptr ? chosen.ledger : ""};
    if (chosen.model == nullptr) {
      made.study.emplace(study::Study::fit(engine, std::move(spec), home, std::move(notices)));
    } else {
      auto copy = fitting::Model::from_bytes(engine, chosen.model->model.to_bytes(), "model");
      made.study.emplace(study::Study::restore(engine, std::move(spec), std::move(copy), home));
    }
  });
}

propense_status propense_study_open(const propense_session* session, const char* folder,
                                    const propense_settings* settings, propense_study** study) {
  return api::make(session, study, [&](propense_study& made) {
    runtime::Config changes = api::stated(settings).config;
    const study::Request request = request_in(changes);  // a typo fails before the table is read
    for (const std::string& key : keys_of_a_draw) changes.erase(key);
    made.study.emplace(study::Study::open(session->engine(), api::text_of(folder), changes));
    if (request.goal || request.recall) made.study->aim_at(request);
  });
}

propense_status propense_study_copy(propense_study* base, propense_study** study) {
  return api::make(base, study, [&](propense_study& made) {
    made.study.emplace(base->study->copy());
    made.as_stated = base->as_stated;
  });
}

propense_status propense_study_draw(propense_study* study, const propense_settings* settings) {
  return api::guard(study, [&] {
    const study::Request request = request_in(api::stated(settings).config);
    if (request.rows == 0 && request.budget == 0)
      throw InputError("rows: expected how many to draw");
    study->study->draw(request);
  });
}

propense_status propense_study_drawn(propense_study* study, propense_result** result) {
  return api::make(study, result, [&](propense_result& made) {
    std::vector<std::int64_t> rows;
    std::vector<std::string> keys;
    for (auto& [place, key] : study->study->last_drawn()) {
      rows.push_back(place);
      keys.push_back(std::move(key));
    }
    made.add_integers("row", std::move(rows));
    made.add_texts("key", std::move(keys));
    made.set_json({{"withheld", fitting::withheld_columns(study->study->fitted())}});
  });
}

propense_status propense_study_answer(propense_study* study, const propense_table* sheet) {
  return api::guard(study,
                    [&] { study->study->answer(replies_in(api::given(sheet), study->pool())); });
}

propense_status propense_study_text(propense_study* study, const char* what,
                                    propense_result** result) {
  return api::make(study, result, [&](propense_result& made) {
    const std::string name = api::text_of(what);
    if (name == "summary") return made.set_json(study->study->summary());
    if (name != "report" && name != "ledger")
      throw InputError("expected summary, report or ledger, not " + runtime::in_quotes(name));
    made.text = name == "report" ? study->study->report() : study->study->ledger_text();
  });
}

propense_status propense_study_scores(propense_study* study, const propense_settings* settings,
                                      propense_result** result) {
  return api::make(study, result, [&](propense_result& made) {
    const runtime::Config& config = api::stated(settings).config;
    config.expect_keys("", {"reasons", "corrected"});
    const runtime::Config* corrected = config.find("corrected");
    const fitting::Fit& fit = study->study->fitted();
    api::Reasoner reasoner(fit.model, config);
    const bool is_own = corrected != nullptr && !corrected->as_boolean("corrected");
    api::give_notices(made, fit.data.rows, fit.warnings);
    api::give_scores(made, is_own ? fit.model.own_scores(fit.x) : fit.scores, reasoner.of(fit.x),
                     reasoner.count());
    const auto& sampling = fit.data.sampling;
    made.add_integers("row", sampling ? sampling->places : runtime::all_rows(fit.data.rows));
    made.add_numbers("label", fit.data.facts.label);
    made.add_numbers("count", fit.design.counts());
  });
}

propense_status propense_study_export(propense_study* study, const char* output,
                                      propense_result** result) {
  return api::make(study, result, [&](propense_result& made) {
    api::export_study(*study->study, output, study->pool(), made);
  });
}

propense_status propense_study_model(propense_study* study, propense_model** model) {
  return api::guard(study, [&] {
    propense_model*& made = api::given(model);
    auto copy = fitting::Model::from_bytes(study->engine(), study->study->model_bytes(), "model");
    if (const auto& stated = study->as_stated) {
      tables::DataSpec& data = copy.spec.data;
      for (const tables::Role& role : tables::roles) {
        std::string& column = data.*role.column;
        if (column.empty() || tables::is_role_in_brackets(column)) column = *stated.*role.column;
      }
      std::tie(data.id, data.ignore) = std::tie(stated->id, stated->ignore);
      if (data.positive.empty()) data.positive = stated->positive;
    }
    made = new propense_model(*study, std::move(copy));
  });
}

propense_status propense_study_save(propense_study* study, propense_result** result) {
  return api::make(study, result,
                   [&](propense_result& made) { made.set_json(study->study->save()); });
}
