#include "report/templates.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/files.hpp"
#include "support/browser.hpp"
#include "support/catch.hpp"

using namespace propense;
using report::render;
using report::View;

TEST_CASE("every value is escaped, and is never read as a template") {
  const View view{{"text", "<a b='\"'>&\x1b\xff{{>page-end}}"}};
  CHECK(render("{{text}}", view, report::escape_html) ==
        "&lt;a b=&apos;&quot;&apos;&gt;&amp;\\x1b\\xff{{&gt;page-end}}");
  CHECK(render("{{text}}", view, report::escape_terminal) == "<a b='\"'>&\\x1b\\xff{{>page-end}}");
}

TEST_CASE("a script gets users' text as it is, less its controls") {
  const std::string text = "</script><!-- &amp; \"'\n";
  const std::string page =
      report::render_page("{{>page-start}}<title></title><main></main>{{>page-end}}", {},
                          View::array({text, "\xff\xe2\x80\xae"}));
  CHECK(View::parse(testing::in_browser(page, "page.data")) == View::array({text, "\\xff\\u202e"}));
}

TEST_CASE("no template leaves anything but a built-in file unescaped") {
  int templates = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(PROPENSE_LIBRARY_SOURCE)) {
    if (file.path().extension() != ".mustache") continue;
    ++templates;
    CAPTURE(file.path());
    const std::string text = runtime::read_file(file.path());
    CHECK_THAT(text, !Catch::Contains("{{&") && !Catch::Contains("<<&"));
    for (auto at = text.find("{{{"); at != std::string::npos; at = text.find("{{{", at + 1))
      CHECK(text.substr(at, 10) == "{{{assets/");
  }
  CHECK(templates > 0);
}

TEST_CASE("a list knows its ends, and a misspelt name is an error") {
  const View view{{"names", {"a", "b", "c"}}, {"none", ""}, {"zero", 0}};
  const auto text = [&](const char* source) {
    return render(source, view, report::escape_terminal);
  };
  CHECK(text("{{#names}}{{#first}}({{/first}}{{item}}\\\n  {{^last}} {{/last}}{{/names}})") ==
        "(a b c)");
  CHECK(text("{{#none}}no{{/none}}{{#zero}}{{.}}{{/zero}}") == "0");
  CHECK_THROWS_WITH(text("{{^nome}}{{/nome}}"), Catch::Contains("'nome'"));
  CHECK_THROWS_WITH(text("{{#names}}"), Catch::Contains("Unclosed"));
}

TEST_CASE("a template spells a figure or a pair, and one that is absent is false") {
  const View view{{"n", 12'345}, {"ends", {0.125, 0.5}}, {"zero", 0}, {"nan", std::nan("")}};
  const auto text = [&](const char* source) {
    return render(source, view, report::escape_terminal);
  };
  CHECK(text("{{n|count}} {{n|rough}} {{n|.1f}} row{{n|plural}}") == "12,345 12,300 12345.0 rows");
  CHECK(text("{{#ends|percent}}({{.}}){{/ends|percent}}") == "(12.5% to 50.0%)");
  CHECK(text("{{zero|count}}{{#zero|if_any}}!{{/zero|if_any}}{{nan|count}}{{^nan}}-{{/nan}}") ==
        "0-");
  CHECK_THROWS(text("{{n|cuont}}"));
}
