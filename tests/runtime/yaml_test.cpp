#include "runtime/yaml.hpp"

#include "propense/errors.hpp"
#include "support/catch.hpp"

using namespace propense::runtime;
using Catch::Contains;

namespace {

Config parsed(std::string_view text) { return parse_yaml(text, "job.yaml"); }

std::string as_utf16(std::string_view ascii, bool little_endian) {
  std::string bytes = little_endian ? "\xff\xfe" : "\xfe\xff";
  for (const char letter : ascii) {
    bytes += little_endian ? std::string{letter, '\0'} : std::string{'\0', letter};
  }
  return bytes;
}

}  // namespace

TEST_CASE("scalars are typed by their reader") {
  const Config config = parsed("a: 010\nb: 'no'\nc: 1e3\nd: 1,5\ne: .inf");
  CHECK(config.find("a")->as_integer("a") == 10);
  CHECK(config.find("a")->as_text("a") == "010");
  CHECK(config.find("b")->as_text("b") == "no");
  CHECK(config.find("c")->as_integer("c") == 1000);
  CHECK_THROWS_WITH(config.find("d")->as_number("d"),
                    "job.yaml:4: d: expected a number such as 0.5, not '1,5'");
  CHECK_THROWS_AS(config.find("e")->as_number("e"), propense::InputError);
}

TEST_CASE("a YAML file reads the same however it was saved") {
  const std::string plain = "seed: 3\ndata:\n  label: s\n";
  const std::string saved = GENERATE_REF(
      "\xef\xbb\xbf" + plain, as_utf16(plain, true), as_utf16(plain, false),
      as_utf16(plain, true).substr(2), std::string("seed: 3\r\ndata:\r\n  label: s\r\n"),
      std::string("seed: 3\rdata:\r  label: s"), "---\n" + plain + "...\n",
      std::string("Seed: 3  \n\nDATA:\n    Label: \"s\" # caf\xe9\n"));
  CHECK(to_yaml(parsed(saved)) == plain);
}

TEST_CASE("faults that yaml-cpp lets through are refused") {
  CHECK_THROWS_WITH(parsed("a: 1\nA: 2"), "job.yaml:2: the key 'A' is given twice");
  CHECK_THROWS_WITH(parsed("a: \"open\nb: 2"), Contains("never closed"));
  CHECK_THROWS_WITH(parsed("a: 'open"), Contains("never closed"));
  CHECK_THROWS_WITH(parsed("a: &x [*x]"), Contains("refers to itself"));
  CHECK_THROWS_WITH(parsed("a: 1\n---\nb: 2"), Contains("one YAML document"));
  CHECK_THROWS_WITH(parsed("a:\n\tb: 2"), Contains("job.yaml:2: indented with a tab"));
  CHECK_THROWS_WITH(parsed("a: !!python/object x"), Contains("tags"));
  CHECK_THROWS_AS(parsed(","), propense::InputError);
}

TEST_CASE("what a web page leaves in pasted YAML is named") {
  CHECK_THROWS_WITH(parsed("```yaml\na: 1\n```"), Contains("job.yaml:1: a Markdown fence"));
  for (const std::string line : {"\u00a0\u00a0b: 2", "  b:\u00a02", "-\u00a0b"}) {
    CHECK_THROWS_WITH(parsed("a:\n" + line), Contains("job.yaml:2: a non-breaking space"));
  }
  CHECK(parsed("a: 'x:\u00a0y' # note:\u00a0z").items.at(0).text == "x:\u00a0y");
  CHECK(parsed("a: prix:\u00a0net").items.at(0).text == "prix:\u00a0net");
  const auto again = parsed(to_yaml(parsed("'k:\u00a0': ['\u00a0x', {b: c}]")));
  CHECK(again.items.at(0).key == "k:\u00a0");
  CHECK(again.items.at(0).items.at(0).text == "\u00a0x");
}

TEST_CASE("YAML past a limit is refused") {
  CHECK_THROWS_WITH(parsed(std::string(201, 'k') + ": 1"), Contains("a key is longer"));
  std::string bomb = "k0: &k0 [x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 30; ++level) {
    const std::string name = "k" + std::to_string(level);
    bomb.append(name).append(": &").append(name).append(" [");
    for (int i = 0; i < 8; ++i) bomb += "*k" + std::to_string(level - 1) + ", ";
    bomb += "]\n";
  }
  CHECK_THROWS_WITH(parsed(bomb), Contains("expands past the limit"));
  CHECK_THROWS_WITH(parsed(std::string(500, '[') + std::string(500, ']')), Contains("deeper"));
  CHECK_THROWS_WITH(parsed(std::string(yaml_byte_limit + 1, ' ')), Contains("larger than"));
}

TEST_CASE("aliases and merge keys are expanded") {
  CHECK(to_flow_yaml(parsed("a: &m {x: 1, y: 2}\nb: {<<: *m, y: 3}")) ==
        "{a: {x: 1, y: 2}, b: {y: 3, x: 1}}");
}

TEST_CASE("awkward text survives a round trip through YAML") {
  const std::string text = GENERATE("", "null", "~", " padded ", "a: b", "# c", "[x]",
                                    "line\nbreak", "*", "caf\xc3\xa9");
  Config config = Config::map();
  config.set("key", Config::scalar(text));
  CHECK(parsed(to_yaml(config)).find("key")->as_text("key") == text);
}

TEST_CASE("a path reaches into a child given by a bare name") {
  Config config = parsed("propensity: {use: pg, posterior: gp}\nlist: [a, b]");
  config.set_path("propensity.posterior.variance", Config::scalar("2"));
  config.set_path("list.1.size", Config::scalar("3"));
  CHECK(to_flow_yaml(config) ==
        "{propensity: {use: pg, posterior: {use: gp, variance: 2}}, list: [a, {use: b, size: 3}]}");
  CHECK_THROWS_WITH(config.set_path("list.2", {}), Contains("position below 2"));
  CHECK_THROWS_AS(config.set_path("a..b", {}), propense::InputError);
}

TEST_CASE("an overlay keeps parameters only while the component stays") {
  const Config base = parsed("{use: gp, inducing: 9}");
  CHECK(to_flow_yaml(overlaid(base, parsed("{variance: 2}"))) ==
        "{use: gp, inducing: 9, variance: 2}");
  CHECK(to_flow_yaml(overlaid(base, parsed("{use: logistic}"))) == "{use: logistic}");
  CHECK(to_flow_yaml(overlaid(parsed("[a, b]"), parsed("{1: {x: 2}}"))) == "[a, {use: b, x: 2}]");
}

TEST_CASE("an unknown key gets the nearest name") {
  CHECK_THROWS_WITH(parsed("\nsede: 1").expect_keys("", {"data", "seed"}),
                    "job.yaml:2: unknown key 'sede'; did you mean 'seed'?");
}
