// Tables that hold more than their columns' kind: words among numbers, two decimal marks, footers.
#include <nlohmann/json.hpp>

#include "propense/errors.hpp"
#include "support/catch.hpp"
#include "tables/tables.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

// The sums of cost and nights are 45.5 and 5.5 times the rows, if those are a multiple of 90.
std::string claims(int rows, bool has_names = false) {
  std::string text = "claim,ward,cost,nights,s\n";
  for (int i = 0; i < rows; ++i) {
    text +=
        fmt::format("{},{},{},{},{}\n", has_names ? "Ann" : fmt::format("c{}", i),
                    i % 2 == 0 ? "east" : "west", 1 + i % 90, 1 + i % 10, i % 7 == 0 ? "1" : "");
  }
  return text;
}

}  // namespace

TEST_CASE("words among numbers are levels beside them, with one notice") {
  const auto data = read("a,b\n1,2\nUnknown,4\n3,**\n,2\n16a,4\n2,3\nunknown,3\n1,3\n3,3\n");
  REQUIRE(data.warnings.size() == 1);
  CHECK_THAT(all(data.warnings), Contains("columns 'a', 'b': words such as '16a'"));
  const auto stored = fitted(data.features).to_json();
  const auto encoder = tables::Encoder::from_json(stored);
  CHECK(encoder.names() == Texts{"a", "b", "a=missing", "a=16a", "a=Unknown", "b=**"});
  CHECK(scored(encoder, "a,b\nUNKNOWN,3\n").x == Numbers{0, 0, 0, 0, 1, 0});
  CHECK(scored(encoder, "a,b\n,**\n").x == Numbers{0, 0, 1, 0, 0, 1});
  CHECK(scored(encoder, "a,b\n3,3\n").x[0] == Approx(1.5));  // the variance is 4/9
  const auto unseen = scored(encoder, "a,b\nsome,none of them\n");
  CHECK(unseen.x == Numbers{0, 0, 1, 0, 0, 0});
  CHECK_THAT(unseen.warnings, Contains("a new word such as 'some'"));
  CHECK(cells("d\n1970-01-02\nongoing\n1970-01-03\n1999\n1970-01-04\n") ==
        "d: 1 nan 2 nan 3 - ongoing - 1999 -");
}

TEST_CASE("a model that saw no words among its numbers takes a few, and no more") {
  const auto encoder = fitted(read("a\n1\n3\n").features);
  std::string text = "a\nunknown\n";
  CHECK_THROWS_WITH(scored(encoder, text), Contains("t.csv:2: column 'a': expected a number"));
  for (int i = 0; i < 9; ++i) text += "3\n";
  CHECK(scored(encoder, text).x == Numbers{0, 1, 1, 1, 1, 1, 1, 1, 1, 1});
  CHECK_THAT(scored(encoder, text).warnings, Contains("1 row had no number"));
}

TEST_CASE("what is ambiguous among numbers is still refused") {
  CHECK_THROWS_WITH(read("a\n2015-04-08\n42005\n2015-04-09\n"),
                    Contains("t.csv:3") && Contains("lost their format"));
  CHECK_THROWS_WITH(read("age,x\n1,2\n3,4\nage,x\n5,6\n"),
                    Contains("t.csv:4") && Contains("header"));
  CHECK_THROWS_WITH(read("a;b\n1.5;1\n2,5;1\n3.5;1\n"), Contains("t.csv:3"));
  CHECK_THROWS_WITH(read("a;b;c\n1.5;2,5;1,234\n"), Contains("'1,234' may have"));
}

TEST_CASE("each column may have its own decimal mark, wherever it first shows it") {
  CHECK(cells("m,bmi\n\"1,78\",29.5\n\"1,625\",20.125\n") == "m: 1.78 1.625 | bmi: 29.5 20.125");
  std::string late = "m;bmi\n";
  for (int i = 0; i < 20'000; ++i) late += "1,5;\n";
  const auto bmi = read(late + "1,5;20.125\n1,5;29.5\n").features.columns[1].numbers;
  CHECK(Numbers(bmi.end() - 2, bmi.end()) == Numbers{20.125, 29.5});
}

TEST_CASE("totals and notes are told by their shape and their sums, in any language") {
  const int rows = GENERATE(90, 9'000, 180'000);
  const std::string sums = fmt::format("{},{}", rows * 91 / 2, rows * 11 / 2);
  for (const std::string& footer :
       {",," + sums + ",\n", "Yhteensä,," + sums + ",\nKeskiarvo,,45.5,5.5,\n",
        "All,both," + sums + ",\n", "\n合計,," + sums + ",\n\nn = 90\n"}) {
    INFO(footer);
    const auto data = read(claims(rows, rows == 9'000) + footer, "ignore: claim");
    CHECK(data.rows == rows);
    CHECK_THAT(all(data.warnings), Contains("as totals"));
  }
  for (const std::string footer :
       {"Moyenne,,45.5,5.5,\nMax,,90,10,\n", "Max,,90,10,\n", "出典：登録簿,,,,\n",
        "\nExported,2024-01-31,,,\n", "Source: Ash, Birch and Cedar\n"}) {
    INFO(footer);
    CHECK(read(claims(rows) + footer).rows == rows);
  }
}

TEST_CASE("notes may be many, and start with a heading") {
  std::string notes = "\nNotes,,,,\n";
  for (int i = 0; i < 40; ++i) notes += fmt::format("({}) See the register of that year,,,,\n", i);
  CHECK(read(claims(90, true) + notes).rows == 90);
}

TEST_CASE("a last row of data stays, though it has blanks, a word or a large number") {
  for (const std::string last : {"c90,,45,3,\n", ",east,90,10,1\n", "c90,,,,\n",
                                 "none given,,17,3,\n", "c90,east,4095,3,1\n"}) {
    INFO(last);
    CHECK(read(claims(90) + last).rows == 91);
  }
}

TEST_CASE("last rows of data stay, though they have long names and a blank") {
  const std::string office = "The New York City office,,17,3,1\n";
  CHECK(read(claims(90, true) + office + office).rows == 92);
  CHECK(read(claims(90, true) + "\n" + office).rows == 91);
  CHECK(read(claims(90, true) + "A note on the next,,,,\n" + office).rows == 92);
}

TEST_CASE("numbered notes, a count of rows and a long summary are no data") {
  std::string summary = "\nWard,Cost,,,\n";
  for (int i = 0; i < 30; ++i) summary += fmt::format("w{},{},,,\n", i, i);
  for (const std::string footer : {"1) Estimated,,,,\n", "(90 rows)\n", summary.c_str()}) {
    INFO(footer);
    const auto data = read(claims(90) + footer);
    CHECK(data.rows == 90);
    CHECK_THAT(all(data.warnings), Contains("as notes"));
  }
}

TEST_CASE("sums among the rows, or above them, are refused") {
  const std::string header = "claim,ward,cost,nights,s\n";
  const std::string rows = claims(90).substr(header.size());
  const std::string sums = GENERATE("East,all,4095,495,\n", ",,4095,,\n");
  CHECK_THROWS_WITH(read(header + rows + sums + rows + sums + rows, "ignore: [claim, s]"),
                    Contains("t.csv:92: this row holds the sums") && Contains("totals: keep"));
  CHECK_THROWS_WITH(read(header + sums + rows, "ignore: [claim, s], skip: 0, header_rows: 1"),
                    Contains("t.csv:2: this row"));
  CHECK(read(header + rows + sums + rows, "totals: keep").rows == 181);
  CHECK(read(header + rows + "c90,east,4095,3,1\n" + rows).rows == 181);
}

TEST_CASE("a listed id matches in any letter case, and as a link to its DOI") {
  tables::TextList listed;
  for (const char* id : {"AB-1\u00a0", "https://doi.org/10.1000/X", "cd", "Cd"})
    listed.push_back(id);
  const auto data = read("id,x\nab-1,1\n10.1000/x,1\ncd,1\nCD,1\n", "id: id");
  CHECK(tables::rows_with(listed, data) ==
        std::vector<std::vector<std::int64_t>>{{0}, {1}, {2}, {2, 3}});
}

TEST_CASE("a LIBSVM file with a huge index is as wide as its entries") {
  const auto data = read("1 1:4 19999999:3\n0 7:-1 19999999:1\n");
  const auto encoder = tables::Encoder::from_json(fitted(data.features).to_json());
  CHECK(encoder.names() == Texts{"column1", "column7", "column19999999"});
  CHECK(encoded(encoder, data.features) == Numbers{2, 0, 3, 0, -2, 1});
  const auto other = scored(encoder, "0 2:5 7:1 8:1 19999999:2\n");
  CHECK(other.x == Numbers{0, 2, 2});
  CHECK_THAT(other.warnings, Contains("2 values"));
}

TEST_CASE("an id matches however a program has written its number") {
  tables::TextList listed;
  for (const char* id : {"1000.0", "1e+05", "1.10", "1,000"}) listed.push_back(id);
  const auto data = read("id,x\n1000,1\n100000,2\n1.1,3\n", "id: id");
  CHECK(tables::rows_with(listed, data) ==
        std::vector<std::vector<std::int64_t>>{{0}, {1}, {}, {0}});
}
