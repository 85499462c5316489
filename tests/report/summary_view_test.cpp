// What the terminal and the page say of a review.
#include "report/summary_view.hpp"

#include <nlohmann/json.hpp>

#include "report/report.hpp"
#include "report/summary_text.hpp"
#include "runtime/call.hpp"
#include "runtime/yaml.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/program.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

// Every tenth row has its true class in the column `checked`.
fitting::Fit fitted(const std::string& settings) {
  const Scratch folder;
  folder.write("patients.csv", patients_csv(1000));
  succeed(
      folder,
      R"(awk -F, -v OFS=, '{print $0, (NR == 1 ? "checked" : NR % 10 ? "" : $6)}' patients.csv > data.csv)");
  const std::string yaml = "{method: elkan_noto, data: {label: diagnosed, id: id, file: '" +
                           (folder / "data.csv").string() + "', " + settings + "}}";
  const auto spec =
      fitting::PipelineSpec::resolve(engine().registry(), runtime::parse_yaml(yaml, "test"));
  auto data = tables::read_dataset(spec.data, engine().pool());
  auto draws = fitting::draws_in(data);
  return fitting::fit(engine(), spec, std::move(data), std::move(draws));
}

std::string page_of(inference::Summary& summary) {
  const auto list = inference::list_hidden(summary.fit, summary.warnings);
  return report::render_report(summary, list, report::lists_of(summary.fit, list, engine().pool()),
                               report::Home::memory);
}

}  // namespace

TEST_CASE("rows that no draw could reach are named, if the count rests on checks") {
  const bool is_checked = GENERATE(true, false);
  const auto fit = fitted(is_checked ? "ignore: [y], verified: checked" : "ignore: [y, checked]");
  auto summary = inference::summarise(engine(), fit);
  const auto both_say = [&](std::int64_t unreached, const char* words) {
    summary.review = {.unreached = unreached};
    const bool in_terminal = Contains(words).match(report::overview(summary));
    CHECK(Contains(words).match(page_of(summary)) == in_terminal);
    return in_terminal;
  };
  CHECK(both_say(1200, "No answered draw could reach 1,200 of the unlabeled rows") == is_checked);
  CHECK_FALSE(both_say(0, "could reach"));
}

TEST_CASE("open rows and conflicts are told, if there are any") {
  const auto fit = fitted("ignore: [y], verified: checked");
  auto summary = inference::summarise(engine(), fit);
  summary.review = {.conflicts = 3, .open = 17};
  for (const auto& text : {report::overview(summary), page_of(summary)})
    CHECK_THAT(text, Contains("17 of the drawn rows") && Contains("3 of the rows that a check"));
  summary.review.emplace();
  for (const auto& text : {report::overview(summary), page_of(summary)})
    CHECK_THAT(text, !Contains("of the drawn rows") && !Contains("that a check called"));
}

TEST_CASE("where no count is the likeliest, no recall or share is either") {
  const auto fit = fitted("ignore: [y], verified: checked");
  auto summary = inference::summarise(engine(), fit);
  summary.review = {.recall = {.estimate = 0.625}};
  const bool has_count = summary.findings.has_own_count = GENERATE(true, false);
  const std::string terminal = report::overview(summary);
  const std::string screen =
      report::render("{{>progress}}", report::view_of(summary), report::escape_html);
  for (const auto& text : {terminal, screen, page_of(summary)})
    CHECK(Contains("most likely about 62.5%").match(text) == has_count);
  CHECK(Contains("Label frequency").match(terminal) == has_count);
  CHECK(Contains("In all, about").match(screen) == has_count);
}

TEST_CASE("the test on checked rows and a column's gap give one verdict") {
  const auto fit = fitted("ignore: [y], verified: checked, by: [region]");
  auto summary = inference::summarise(engine(), fit);
  for (auto& group : summary.findings.groups) group.interval = {0, 1};  // no gap is clear alone
  const double p = GENERATE(0.053, 0.014);
  summary.findings.bias_test = {"checked_rows", 0, 1, p, {{"region", 0.007, "region=west"}}};
  const std::string page = page_of(summary);
  const char* verdict =
      p < 0.05 ? "is biased, by the checked rows (p = 0.014); missed more often: region=west."
               : "too few to tell whether labeling is biased (p = 0.053).";
  CHECK_THAT(page, Contains(verdict));
  CHECK_THAT(report::overview(summary), Contains(verdict));
  CHECK(Contains("unlikely to be chance").match(page) == (p < 0.05));
}

TEST_CASE("advice is in the host's spelling, and a page in memory names no flag") {
  const auto fit = fitted("ignore: [y], verified: checked");
  auto summary = inference::summarise(engine(), fit);
  const std::int64_t checked = GENERATE(10, 20);
  summary.review = {.rounds = {{.goal = "find", .drawn = 20, .checked = checked}},
                    .outlook = {{.rows = 20}}};
  const runtime::Call::Spelling as_argument = [](std::string_view key, std::string_view value) {
    return std::string(key) + "='" + std::string(value) + "'";
  };
  const runtime::Call call(as_argument);
  CHECK_THAT(report::overview(summary),
             Contains("with goal='find'") && Contains("with goal='estimate'") && !Contains("--"));
  const std::string page = page_of(summary);
  const auto start = page.find("<main>");
  CHECK_THAT(page.substr(start, page.find("</main>") - start),
             Contains(checked < 20 ? "waits for 10 of its 20" : "draw 20 more rows") &&
                 Contains("propense.Review") && !Contains("--"));
}
