// Rows that a program hands over are read as those of a file are.
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "support/catch.hpp"
#include "tables/cells/labels.hpp"
#include "tables/positives.hpp"
#include "tables/record_reader.hpp"
#include "tables/table_reader.hpp"
#include "tables/tables.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

using tables::Frame;
using Type = Frame::Column::Type;

Frame::Column numbers(std::string name, Numbers values, Type type = Type::numbers) {
  return {std::move(name), type, std::move(values)};
}

Frame::Column integers(std::string name, std::vector<std::optional<std::int64_t>> values) {
  return {.name = std::move(name), .type = Type::integers, .integers = std::move(values)};
}

// An empty text is missing.
Frame::Column texts(std::string name, Texts values, Type type = Type::texts) {
  Frame::Column column{.name = std::move(name), .type = type, .texts = std::move(values)};
  for (std::int32_t row = 0; row < std::ssize(column.texts); ++row)
    column.codes.push_back(column.texts[row].empty() ? -1 : row);
  return column;
}

Frame frame_of(const std::vector<Frame::Column>& columns) {
  Frame frame;
  for (const auto& column : columns) {
    if (frame.columns.empty())
      frame.rows =
          std::ssize(column.numbers) + std::ssize(column.integers) + std::ssize(column.codes);
    frame.columns.push_back(std::make_shared<Frame::Column>(column));
  }
  return frame;
}

Frame frame_of(const runtime::Matrix& x, Texts names,
               const std::vector<Frame::Column>& beside = {}) {
  Frame frame = frame_of(beside);
  frame.rows = x.rows;
  frame.matrix = x.view();
  frame.matrix_names = std::move(names);
  return frame;
}

tables::DataSpec spec_of(Frame frame, const std::string& keys = "") {
  auto spec = tables::DataSpec::from_config(runtime::parse_yaml("{" + keys + "}", "keys"), "data");
  spec.frames = tables::only(std::move(frame));
  return spec;
}

tables::Dataset taken(Frame frame, const std::string& keys = "") {
  return tables::read_dataset(spec_of(std::move(frame), keys), one_thread());
}

// By an encoder that has been stored and loaded.
Numbers scored_frame(const tables::Encoder& encoder, Frame frame) {
  const auto loaded = tables::Encoder::from_json(encoder.to_json());
  tables::BatchReader reader(spec_of(std::move(frame)), loaded, one_thread());
  return dense_values(reader.next()->x);
}

// 10 parts of 1,000 rows, and an empty one first. Every tenth row is labeled.
tables::DataSpec stream() {
  tables::DataSpec spec{.label = "s"};
  spec.frames = [](std::int64_t part) -> std::shared_ptr<const Frame> {
    if (part > 10) return nullptr;
    Numbers x, s;
    for (std::int64_t row = 1000 * (part - 1); part > 0 && row < 1000 * part; ++row) {
      x.push_back(0.5 + static_cast<double>(row));
      s.push_back(row % 10 == 0 ? 1 : 0);
    }
    return std::make_shared<Frame>(frame_of({numbers("x", x), numbers("s", s, Type::booleans)}));
  };
  return spec;
}

}  // namespace

TEST_CASE("a frame encodes as the same table from a file") {
  const auto file = read(
      "city,age,one,day,ok,s\nRome,10,7,2024-01-31,True,1\nOslo,,7,,False,0\n"
      ",20,7,1970-01-02 12:00,,0\nRome,60,7,1969-12-31,True,0\n",
      "label: s");
  const Frame frame = frame_of(
      {texts("city", {"Rome", "Oslo", "", "Rome"}, Type::categories),
       numbers("age", {10, std::nan("1954"), 20, 60}), texts("one", {"7", "7", "7.0", "7"}),
       numbers("day", {19753, NAN, 1.5, -1}, Type::dates),
       numbers("ok", {1, 0, NAN, 1}, Type::booleans), integers("s", {1, 0, std::nullopt, 0})});
  const auto data = taken(frame, "label: s");
  const auto encoder = fitted(file.features);
  CHECK(fitted(data.features).to_json() == encoder.to_json());
  CHECK(data.facts.label == file.facts.label);
  CHECK(scored_frame(encoder, frame) == encoded(encoder, file.features));
}

TEST_CASE("a matrix is matched by name or by position, and has its roles beside it") {
  const runtime::Matrix dense{3, 2, {1, 0, NAN, 5, 4, 0}, {}, {}};
  const auto named =
      taken(frame_of(dense, {"a", "b"}, {texts("s", {"yes", "no", "no"})}), "label: s");
  const auto unnamed = taken(frame_of(dense, {}, {numbers("idle", {1, 2, 2})})).features;
  const auto encoder = fitted(named.features);
  CHECK(named.facts.label == Numbers{1, 0, 0});
  CHECK(encoder.to_json() == fitted(read("a,b\n1,0\n,5\n4,0\n").features).to_json());
  CHECK(!fitted(unnamed).is_named());
  CHECK(scored_frame(encoder, frame_of(dense, {})) == encoded(fitted(unnamed), unnamed));
  CHECK(scored_frame(fitted(unnamed), frame_of(dense, {})) == encoded(encoder, named.features));
  CHECK_THROWS_WITH(scored_frame(encoder, frame_of({1, 3, {1, 2, 3}, {}, {}}, {})),
                    Contains("3 columns, and the model was fitted on 2"));

  const runtime::Matrix sparse{2, 2, {4, 2}, {0, 1, 2}, {0, 1}};
  const auto forward = taken(frame_of(sparse, {"a", "b"}, {numbers("s", {0, 1})}), "label: s");
  REQUIRE(forward.features.sparse);
  CHECK(forward.facts.label == Numbers{0, 1});
  CHECK(scored_frame(fitted(forward.features), frame_of(sparse, {"B", "A"})) ==
        Numbers{0, 4, 1, 0});
  CHECK(scored_frame(encoder, frame_of(sparse, {"a", "b"})) ==
        encoded(encoder, read("a,b\n4,0\n0,2\n").features));
  const auto within = taken(frame_of(sparse, {"a", "s"}), "label: s, positive: 2");
  CHECK(within.facts.label == Numbers{0, 1});
  CHECK(within.features.sparse->matrix.values == Numbers{4});
}

TEST_CASE("an unsound frame is refused with the place and the cause") {
  CHECK_THROWS_WITH(taken(frame_of({numbers("a", {1, INFINITY})})), Contains("row 2: column 'a'"));
  CHECK_THROWS_WITH(taken(frame_of({numbers("a", {1}), numbers("b", {})})),
                    Contains("'b' has 0 values"));
  CHECK_THROWS_WITH(taken(frame_of({{"a", Type::categories, {}, {}, {1}, {"x"}}})),
                    Contains("code 1"));
  CHECK_THROWS_WITH(taken(frame_of({texts("a", {"\xff"})})), Contains("not UTF-8"));
  CHECK_THROWS_WITH(taken(frame_of({2, 2, {4, 2}, {0, 1, 2}, {0, 2}}, {})), Contains("row 2"));
  Frame weighted = frame_of({numbers("a", {1, 2})});
  weighted.frequency = {1, -1};
  CHECK_THROWS_WITH(taken(weighted), Contains("row 2: weights"));
  weighted.frequency = {1, 3};
  CHECK(taken(weighted).facts.frequency == weighted.frequency);
  tables::DataSpec spec;
  spec.frames = [](auto part) {
    return std::make_shared<Frame>(frame_of({numbers(part == 0 ? "a" : "b", {1})}));
  };
  CHECK_THROWS_WITH(tables::read_dataset(spec, one_thread()), Contains("part 2 has other columns"));
}

TEST_CASE("a stream of frames is sampled, and keeps the rows that it is told to") {
  const auto whole = tables::read_dataset(stream(), one_thread(), {.most_rows = 10'000});
  CHECK((whole.rows == 10'000 && !whole.sampling));
  const auto data = tables::read_dataset(stream(), one_thread(),
                                         {.kept_places = {1, 20, 9'999}, .most_rows = 500});
  REQUIRE(data.sampling);
  const auto& places = data.sampling->places;
  CHECK((data.rows > 350 && data.rows <= 500));
  CHECK((data.sampling->table_rows == 10'000 && data.sampling->table_labeled == 1'000));
  CHECK(std::ranges::includes(places, std::vector<std::int64_t>{1, 20, 9'999}));
  CHECK(std::reduce(data.facts.weight.begin(), data.facts.weight.end()) == Approx(10'000));
  for (std::int64_t row = 0; row < data.rows; ++row) {
    REQUIRE(data.features.columns[0].numbers[row] == 0.5 + static_cast<double>(places[row]));
    REQUIRE(data.facts.label[row] == (places[row] % 10 == 0 ? 1 : 0));
  }
}

TEST_CASE("roles are read without features, from a frame and from a file") {
  const tables::Encoder none;
  const auto first_batch = [&](const tables::DataSpec& spec) {
    return *tables::TableReader(spec, &none, one_thread()).read_batch();
  };
  const runtime::Matrix x{2, 1, {4, 2}, {}, {}};
  const auto data = first_batch(
      spec_of(frame_of(x, {}, {numbers("k", {7, 8.5}), numbers("s", {0, 1})}), "id: k, label: s"));
  CHECK((data.id(0) == "7" && data.id(1) == "8.5" && data.facts.label == Numbers{0, 1}));
  CHECK(first_batch(file_of("0 1:4\n1 1:2\n", "label: s")).facts.label == Numbers{0, 1});
}

TEST_CASE("a frame's records spell its cells in full") {
  tables::RecordReader reader(
      spec_of(frame_of({numbers("x", {1, 0.1 + 0.2}), integers("n", {1, INT64_MAX}),
                        numbers("day", {0, 19753 + 50730.25 / 86400}, Type::dates),
                        texts("t", {"a", ""})})),
      one_thread());
  Texts cells;
  CHECK(reader.header() == Texts{"x", "n", "day", "t"});
  REQUIRE((reader.skip() && reader.next(cells)));
  CHECK(cells == Texts{"0.30000000000000004", "9223372036854775807", "2024-01-31 14:05:30.25", ""});
  CHECK(!reader.next(cells));
}

TEST_CASE("frames of positives label the table by id, or are stacked below it") {
  auto spec =
      spec_of(frame_of({integers("k", {1, 2, 3}), texts("c", {"Aa", "AA", "b"}, Type::categories)}),
              "id: k");
  const auto with = [&](const Frame& positives) {
    auto data = tables::read_dataset(spec, one_thread());
    spec.frames_of_positives = tables::only(positives);
    tables::add_positives(data, spec, {}, one_thread());
    return data;
  };
  CHECK(with(frame_of({integers("k", {2})})).facts.label == Numbers{0, 1, 0});
  const auto stacked = with(frame_of({texts("c", {"Aa", "B", "new", "NEW"})}));
  CHECK(stacked.facts.label == Numbers{0, 0, 0, 1, 1, 1, 1});
  CHECK(shown(stacked.features) == "c: Aa AA b Aa b NEW NEW");
  CHECK(spec.design == tables::Design::case_control);
}

TEST_CASE("files and frames have one vocabulary for yes and no") {
  using tables::Verdict;
  CHECK(tables::verdict_in(" Yes") == Verdict::yes);
  CHECK(tables::verdict_in("FALSE") == Verdict::no);
  CHECK(tables::verdict_in("?") == Verdict::unsure);
  CHECK(tables::verdict_in("NA") == Verdict::blank);
  CHECK(!tables::verdict_in("maybe"));
  const auto answers = [](Frame::Column column) {
    return fmt::format(
        "{}", fmt::join(taken(frame_of({std::move(column)}), "verified: v").facts.verified, " "));
  };
  CHECK(answers(texts("v", {"yes", "negative", "Not sure", ""})) == "1 0 nan nan");
  CHECK(answers(numbers("v", {1, 0, NAN}, Type::booleans)) == "1 0 nan");
  const auto labels =
      taken(frame_of({texts("s", {"positive", "negative", "Unlabeled"})}), "label: s");
  CHECK(labels.facts.label == Numbers{1, 0, 0});
  CHECK(labels.facts.label == read("s\npositive\nnegative\nUnlabeled\n", "label: s").facts.label);
  CHECK(labels.warnings.at(0).code == "negative_label");
  CHECK_THROWS_WITH(answers(texts("v", {"maybe"})), Contains("row 1") && Contains("unsure"));
}

TEST_CASE("a stated decimal mark and the order of dates hold when a frame is scored") {
  const auto data = taken(frame_of({texts("pay", {"950", "1.250", "2,5"}),
                                    texts("day", {"31/01/2024", "01/02/2024", "03/02/2024"})}),
                          "decimal: comma, scale: none");
  CHECK(scored_frame(fitted(data.features),
                     frame_of({texts("pay", {"1.250"}), texts("day", {"01/02/2024"})})) ==
        Numbers{1250, 19754});
  CHECK(scored(fitted(data.features), "pay,day\n1.25,2024-02-01\n").x == Numbers{1.25, 19754});
}

TEST_CASE("only the key of a role in brackets gives a column that role") {
  for (const char* name : {"(weight)", "(id)", "(frequency)", "(verified_probability)"})
    CHECK(tables::is_role_in_brackets(name));
  for (const char* name : {"weight", "(kg)", "(weight) in kg", "(", ""})
    CHECK(!tables::is_role_in_brackets(name));
}

TEST_CASE("declared categories are as declared") {
  const Frame frame = frame_of({texts("c", {"Aa", "AA", "NA", "", "?"}, Type::categories)});
  const auto data = taken(frame);
  const auto encoder = fitted(data.features);
  CHECK(shown(data.features) == "c: Aa AA NA - ?");
  CHECK(encoder.width() == 4);
  CHECK(scored_frame(encoder, frame) == encoded(encoder, data.features));
  CHECK(scored(encoder, "c,x\nAa,1\nAA,1\nNA,1\n,1\n?,1\n").x == encoded(encoder, data.features));
}

TEST_CASE("true and 1 are one value, as are false and 0") {
  const Frame booleans = frame_of({numbers("b", {1, 0, 1}, Type::booleans)});
  const Frame digits = frame_of({numbers("b", {1, 0, 1})});
  for (const Frame& training : {booleans, digits}) {
    const auto encoder = fitted(taken(training).features);
    const Numbers expected = encoded(encoder, taken(training).features);
    CHECK(scored_frame(encoder, booleans) == expected);
    CHECK(scored_frame(encoder, digits) == expected);
    CHECK(scored(encoder, "b\nTRUE\n0\n1.0\n").x == expected);
  }
  CHECK(taken(booleans, "label: b, positive: 0").facts.label == Numbers{0, 1, 0});
  CHECK(cells("b\nTrue\n1\nfalse\nFALSE\n0.0\n") == "b: 1 1 0 0 0");
  CHECK(read("b\n3\n1\ntrue\n").features.columns[0].levels == Texts{"true"});
}

TEST_CASE("integers that doubles would merge stay distinct") {
  constexpr std::int64_t big = 1'700'000'000'000'000'000;
  const Frame frame = frame_of(
      {integers("k", {big + 1, big + 2, big + 3}), integers("c", {big + 1, big + 2, big + 1})});
  const auto data = taken(frame, "id: k");
  const std::string levels = "c: 1700000000000000001 1700000000000000002 1700000000000000001";
  CHECK((data.id(1) == "1700000000000000002" && data.facts.group.empty()));
  CHECK(shown(data.features) == levels);
  CHECK(data.warnings.at(0).code == "long_codes");
  CHECK(cells("c\n1700000000000000001\n1700000000000000002\n1700000000000000001\n") == levels);
  CHECK(scored_frame(fitted(data.features), frame_of({integers("c", {big + 2, big + 3})})) ==
        Numbers{0, 1, 0, 0});
  const auto groups = taken(frame, "group: c, id: k").facts.group;
  CHECK((groups[0] != groups[1] && groups[0] == groups[2]));
  CHECK(shown(taken(frame_of({integers("t", {big, big + 1'000'000'000'000'000})})).features) ==
        "t: 1.7e+18 1.701e+18");
}

TEST_CASE("each spelling of a number has the same level in fitting and in scoring") {
  const Frame frame = frame_of({texts("c", {"7", "007", "7.0", "007"})});
  const auto features = taken(frame).features;
  CHECK(shown(features) == "c: 7 007 7 007");
  CHECK(scored_frame(fitted(features), frame) == encoded(fitted(features), features));
  for (const std::string text : {"c\n7\n007\n7.0\n", "c;x\n1250;0,5\n007;1\n1.250;2\n"}) {
    const auto file = read(text).features;
    CHECK(file.columns[0].levels.size() == 2);
    CHECK(scored(fitted(file), text).x == encoded(fitted(file), file));
  }
}

TEST_CASE("dates and times are quantities, however they are given") {
  const Frame days = frame_of({numbers("d", {19753, -1, 0.5}, Type::dates)});
  const auto features = taken(days, "missing: [-1], scale: none").features;
  CHECK(features.columns.at(0).kind == tables::ColumnKind::date);
  CHECK(scored_frame(fitted(features), days) == Numbers{19753, -1, 0.5});
  CHECK(scored(fitted(features), "d\n1970-01-02 06:00\n").x == Numbers{1.25});
  const auto by_day =
      fitted(read("d\n2024-01-30 00:00:00\n2024-01-31 00:00:00\n", "categorical: [d]").features);
  CHECK(scored_frame(by_day, days) == Numbers{0, 1, 0, 0, 0, 0});

  Texts clock;
  for (int minute = 0; minute < 25; ++minute) clock.push_back(fmt::format("09:{:02}:30", minute));
  const auto times = taken(frame_of({texts("t", clock)}), "scale: none").features;
  CHECK(times.columns.at(0).numbers.at(1) == 9 * 3600 + 90);
  CHECK(scored(fitted(times), "t\n2:05 PM\n").x == Numbers{14 * 3600 + 300});
  CHECK(cells("t\n1:10\n1:20\n") == "t: 1:10 1:20");
}
