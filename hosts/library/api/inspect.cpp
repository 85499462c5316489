#include "api/table.hpp"
#include "tables/inspection.hpp"

using namespace propense;

propense_status propense_inspect(const propense_session* session, const propense_settings* settings,
                                 const propense_table* table, propense_result** result) {
  return api::make(session, result, [&](propense_result& made) {
    api::stated(settings).config.expect_keys("", {"data"});
    Notices said_by_a_fit;
    made.set_json(tables::inspect(api::located(api::stated(settings), table, said_by_a_fit),
                                  session->pool()));
  });
}
