#include "desk/desk.hpp"

#include "api/export.hpp"
#include "api/study.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"

using namespace propense;

struct propense_desk : api::InSession {
  std::unique_ptr<desk::Desk> desk;
};

propense_status propense_desk_open(const propense_session* session, const char* folder,
                                   const propense_settings* settings, propense_desk** desk) {
  return api::make(session, desk, [&](propense_desk& made) {
    runtime::Config changes = api::stated(settings).config;
    const auto own = desk::Settings::take_from(changes);
    made.desk = std::make_unique<desk::Desk>(
        study::Study::open(session->engine(), api::text_of(folder), changes), session->pool(), own);
  });
}

propense_status propense_desk_of_study(propense_study* study, const char* folder,
                                       const propense_settings* settings, propense_desk** desk) {
  return api::make(study, desk, [&](propense_desk& made) {
    runtime::Config given = api::stated(settings).config;
    given.expect_keys("", desk::Settings::keys);
    const auto own = desk::Settings::take_from(given);
    if (api::text_of(folder).empty())
      throw InputError("expected a folder in which to keep the answers");
    made.desk = std::make_unique<desk::Desk>(study->study->copy_into(folder), study->pool(), own);
  });
}

propense_status propense_desk_ask(const propense_desk* desk, const char* name, const char* json,
                                  size_t size, propense_result** result) {
  return api::make(desk, result, [&](propense_result& made) {
    const auto request =
        api::Json::parse(std::string_view(&api::given(json), size), nullptr, false);
    made.set_json(desk->desk->ask(api::text_of(name), request));
  });
}

propense_status propense_desk_file(const propense_desk* desk, const char* name,
                                   propense_result** result) {
  return api::make(desk, result, [&](propense_result& made) {
    const std::string file = api::text_of(name);
    if (file == "ledger") {
      made.text = desk->desk->ledger_text();
      return;
    }
    if (file != "report" && file != "found" && file != "export")
      throw InputError("expected report, found, export or ledger, not " + runtime::in_quotes(file));
    desk->desk->with_results([&](study::Study& study) {
      if (file == "export") {
        api::export_csv(study, [&](std::string_view text) { made.text += text; });
      } else {
        made.text =
            runtime::read_file(study.folder() / (file == "report" ? "report.html" : "found.csv"));
      }
    });
  });
}

propense_status propense_desk_close(propense_desk* desk) {
  return api::guard(desk, [&] { desk->desk->close(); });
}
