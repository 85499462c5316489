// One table, saved in many ways; and files that must be refused.
#include <sys/stat.h>
#include <zlib.h>

#include <fstream>
#include <thread>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "support/catch.hpp"
#include "support/places.hpp"
#include "tables/csv_output.hpp"
#include "tables/record_reader.hpp"
#include "tables/tables.hpp"

using namespace propense;
using namespace propense::testing;
using namespace std::string_literals;
using Catch::Contains;

namespace {

const std::string plain = "id,pay,city,s\n007,1234.5,Köln,1\n-8,,New York,0\n9,-0.25,Köln,0\n";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string latin(const std::string& text) { return replaced(text, "ö", "\xf6"); }

std::string utf16(const std::string& text, bool little_endian) {
  std::string bytes;
  for (const char c : latin(text))
    bytes += little_endian ? std::string{c, '\0'} : std::string{'\0', c};
  return bytes;
}

std::string gzipped(const std::string& text) {
  const Scratch scratch;
  gzFile file = gzopen((scratch / "t.gz").c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return scratch.read("t.gz");
}

std::vector<Texts> records(const tables::DataSpec& spec) {
  tables::RecordReader reader(spec, one_thread());
  std::vector<Texts> found = {reader.header()};
  for (Texts record; reader.next(record);) found.push_back(record);
  return found;
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  const std::string semicolons = replaced(plain, ",", ";");
  const std::string rows = plain.substr(plain.find('\n') + 1);
  const std::vector<std::pair<std::string, std::string>> ways = {
      {"plain", plain},
      {"semicolons", semicolons},
      {"tabs", replaced(plain, ",", "\t")},
      {"pipes", replaced(plain, ",", "|")},
      {"sep= line", "sep=~\r\n" + replaced(plain, ",", "~")},
      {"decimal commas", replaced(semicolons, ".", ",")},
      {"quoted decimal commas",
       replaced(replaced(plain, "1234.5", "\"1234,5\""), "-0.25", "\"-0,25\"")},
      {"thousands commas", replaced(plain, "1234.5", "\"1,234.5\"")},
      {"thousands points", replaced(replaced(semicolons, ".", ","), "1234", "1.234")},
      {"thousands spaces", replaced(replaced(semicolons, ".", ","), "1234", "1\u202f234")},
      {"typographic minus", replaced(plain, "-0.25", "\u22120.25")},
      {"byte-order mark", "\xef\xbb\xbf" + plain},
      {"UTF-16LE", "\xff\xfe" + utf16(replaced(plain, "\n", "\r\n"), true)},
      {"UTF-16BE", "\xfe\xff" + utf16(plain, false)},
      {"UTF-16 without a mark", utf16(plain, true)},
      {"Windows-1252", latin(plain)},
      {"CRLF", replaced(plain, "\n", "\r\n")},
      {"CR", replaced(plain, "\n", "\r")},
      {"CRCRLF", replaced(plain, "\n", "\r\r\n")},
      {"no last line end", plain.substr(0, plain.size() - 1)},
      {"title", "Staff, as of May\n\n" + plain},
      {"padded title", "Staff;;;\nRows;3;;\n;;;\n" + semicolons},
      {"title with a quote", "\"Staff\" in May\n" + plain},
      {"row of group names", "Who,,Where,What\n" + plain},
      {"empty rows", replaced(plain, "\n", "\n\n  \n,,,\n\"\",\"\"\n")},
      {"trailing separators", replaced(plain, "\n", ",\n")},
      {"trailing separators on rows only", "id,pay,city,s\n" + replaced(rows, "\n", ",\n")},
      {"trailing separator on the header only", "id,pay,city,s,\n" + rows},
      {"padding", replaced(replaced(plain, ",", " ,\t"), "\n", " \n")},
      {"pandas", ",id,pay,city,s\n0,007,1234.5,Köln,1.0\n1,-8,,New York,0.0\n2,9,-0.25,Köln,0.0\n"},
      {"R",
       "\"id\",\"pay\",\"city\",\"s\"\n\"a\",\"007\",1234.5,\"Köln\",TRUE\n"
       "\"b\",\"-8\",NA,\"New York\",FALSE\n\"c\",\"9\",-0.25,\"Köln\",NA\n"},
      {"letter case", replaced(replaced(plain, "city,s", "city,S"), "Köln,0", "ko\u0308LN,0")},
      {"gzip", gzipped(plain)},
      {"gzip in two members", gzipped(plain.substr(0, 20)) + gzipped(plain.substr(20))},
      {"gzip and zeros", gzipped(plain) + std::string(70'000, '\0')},
      {"single quotes",
       "'id','pay','city','s'\n007,1234.5,Köln,'1'\n-8,,'New York','-1'\n9,-0.25,Köln,'-1'\n"},
      {"R with spaces",
       "\"id\" \"pay\" \"city\" \"s\"\n\"1\" \"007\" 1234.5 \"Köln\" 1\n\"2\" \"-8\" NA \"New "
       "York\" 0\n\"3\" \"9\" -0.25 \"Köln\" 0\n"},
      {"descriptions", "id,pay,city,s\nKey,Your pay,Your town,Ever ill?\nQ1,Q2,Q3,Q4\n" + rows},
      {"totals and notes",
       plain + "Total,1234.25,,1\n\nSource: the payroll\n\"As of May, in euros\"\n"},
      {"ARFF",
       "% note\n@RELATION r\n@attribute id string\n@attribute 'pay' REAL\n"
       "@attribute city {Köln, 'New York'}\n@attribute s {0,1}\n\n@data\n007, 1234.5, Köln, 1\n"
       "% note\n'-8',?,'New York',0 % note\n{0 9, 1 -0.25}\n"},
  };
  for (const auto& [way, bytes] : ways) {
    INFO(way);
    const auto data = read(bytes, "label: s, id: id");
    CHECK(runtime::lower_case(shown(data.features)) ==
          "pay: 1234.5 nan -0.25 | city: köln new york köln");
    CHECK(data.facts.label == Numbers{1, 0, 0});
    CHECK(Texts{data.id(0), data.id(1), data.id(2)} == Texts{"007", "-8", "9"});
    CHECK(records(file_of(bytes, "label: s, id: id")).size() == 4);
  }
}

TEST_CASE("each guess about a file can be overridden") {
  CHECK(cells("1,a\n5,b\n", "header: false") == "column1: 1 5 | column2: a b");
  CHECK(cells("a,b\nx,y\n1,2\n", "skip: 1") == "x: 1 | y: 2");
  CHECK(cells("a b\n1 2\n", "delimiter: space") == "a: 1 | b: 2");
  CHECK(cells("a;b\n1.234;1\n", "decimal: comma") == "a: 1234 | b: 1");
  CHECK(cells("a;b\n1.234;1\n", "decimal: point") == "a: 1.234 | b: 1");
  CHECK(cells("a\n\xc4\xe0\n", "encoding: windows-1251") == "a: Да");
  CHECK(cells("1 2:3\nx\n", "format: csv") == "1 2:3: x");
  CHECK(cells("a,b\nx,1\ny,1\nTotal,2\n,\n", "totals: drop") == "a: x y | b: 1 1");
  CHECK(cells("a,b\nx,1\ny,1\nTotal,2\n", "totals: keep") == "a: x y Total | b: 1 1 2");
  CHECK_THROWS_WITH(read("a\n1\n", "decimal: coma"),
                    Contains("data.decimal") && Contains("'comma'?"));
  CHECK_THROWS_WITH(read("a\n1\n", "delimiter: '1'"), Contains("data.delimiter"));
  CHECK_THROWS_WITH(read("a\n1\n", "encoding: klingon"), Contains("unknown encoding 'klingon'"));
  CHECK_THROWS_WITH(read("a\n1\n", "lable: a"), Contains("'label'?"));
}

TEST_CASE("a data section survives a round trip") {
  const std::string text =
      "{file: a.csv, label: s, id: k, truth: y, verified: v, verified_probability: p, positive: "
      "'no', ignore: [a, b], class_features: [c], propensity_features: [d], numeric: [e], "
      "categorical: [f], missing: ['-9'], match_case: true, format: csv, encoding: cp1251, "
      "delimiter: tab, decimal: comma, date_order: mdy, skip: 0, header: false, totals: drop, "
      "first_index: 0}";
  const auto section = runtime::parse_yaml(text, "job.yaml");
  const auto again = tables::DataSpec::from_config(section, "data").to_config();
  REQUIRE(again.items.size() == section.items.size());
  for (const auto& item : section.items)
    CHECK(again.find(item.key)->as_texts("") == item.as_texts(""));
  CHECK(tables::DataSpec().to_config().items.empty());
}

TEST_CASE("quoted cells are read exactly") {
  const auto data = read(
      "id,x\n\"a,b\",1\n\"say \"\"hi\"\"\",2\n\"two\nlines\",3\n\" 7\",4\n5'10\",5\n", "id: id");
  CHECK(Texts{data.id(0), data.id(1), data.id(2), data.id(3), data.id(4)} ==
        Texts{"a,b", "say \"hi\"", "two\nlines", " 7", "5'10\""});
  CHECK(cells("x\n1\n\"\"\n3\n") == "x: 1 nan 3");
}

TEST_CASE("a guess that drops text is announced") {
  CHECK_THAT(all(read("Title\n\na,b\n1,2\n").warnings), Contains("line 3 was taken as the header"));
  CHECK_THAT(all(read("1.5,2\n3,4\n").warnings), Contains("data.header: false"));
  CHECK_THAT(all(read(latin(plain)).warnings), Contains("Windows-1252"));
  CHECK_THAT(all(read("a,b\n1,2\n,\n3,4\n").warnings), Contains("skipped, the first on line 3"));
  CHECK(read("a,b\n1,2\n,5\n3,4\n").warnings.empty());
  CHECK(read("a,b\n1,2\n\nNA,\n3,4\n,\n").warnings.empty());
  CHECK(read(plain, "label: s, id: id").warnings.empty());
}

TEST_CASE("a broken or ambiguous file is refused, with the place and the fix") {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"", "t.csv: the file holds no table"},
      {"a,b\n", "t.csv: the table has no rows"},
      {"a,b\n1,2\n\n3\n4,5\n", "t.csv:4: 1 cell, where the table has 2 columns"},
      {"a,b,c\nx,1,\nSmith, J,2,\ny,3,1\n", "t.csv:3: 4 cells, where the table has 3 columns"},
      {"a,b\n1,5,0\n2,5,1\n7,5,1\n", "t.csv:2: 3 cells"},
      {"a,b\n\"x\ny\",1\n\"open,2\n", "t.csv:4: a quote opens here"},
      {"a,b\n\"x\"y,1\n", "t.csv:2: a quoted cell starts here"},
      {"\"\"\n1,2,3\n", "t.csv:2: 3 cells, where the table has 1 column"},
      {"a;b\n1.234;1\n", "t.csv:2: column 'a': '1.234' may have a decimal mark or a thousands"},
      {"a,b\n\"1,234\",1\n", "give data.decimal: point or data.decimal: comma"},
      {"a;b\n1.5;1\n2.5;1\n2,5;1\n",
       "t.csv:4: column 'a': '2,5' is not a number with the decimal point"},
      {"a,b\n1,2\n3,x\0\n"s, "t.csv:3: a NUL byte"},
      {"\xff\xfe" + utf16("a\n1\n", true) + "x", "t.csv:3: not text in utf-16le"},
      {"a\né\n" + std::string(1 << 20, '\n') + "\xe9\n", "t.csv:1048579: not text in utf-8"},
      {gzipped(plain).substr(0, 40), "the gzip data is cut short"},
      {gzipped(plain).replace(30, 4, "oops"), "the gzip data is"},
      {"PK\3\4....table.csv", "a zip archive; unpack it"},
      {"\xd0\xcf\x11\xe0", "a workbook"},
      {"ARROW1\0\0"s, "an Arrow file; export it as Parquet"},
      {"@relation r\n@attribute a numeric\n", "no @data line"},
      {"@relation r\n@attribute a numeric\n@data\n1\nx\n",
       "t.csv:5: column 'a': expected a number"},
      {"@relation r\n@attribute a numeric\n@data\n{1 2}\n", "t.csv:4: expected a closing brace or"},
      {"1 1:2\n0 1:x\n", "t.csv:2: expected index:value"},
      {"1 1:2\n0 2:1 2:3\n", "t.csv:2: index 2 is given twice"},
  };
  for (const auto& [bytes, message] : faults) {
    INFO(bytes);
    CHECK_THROWS_AS(read(bytes), InputError);
    CHECK_THROWS_WITH(read(bytes), Contains(message));
  }
}

TEST_CASE("the limits are enforced") {
  CHECK_THROWS_WITH(read("a,b\n1," + std::string(2 << 20, 'x') + "\n"),
                    Contains("t.csv:2: a cell is longer"));
  CHECK_THROWS_WITH(read("a\n" + std::string(17 << 20, 'x')),
                    Contains("t.csv:2: the line is longer"));
  std::string lines = "a,b\n1,\"";
  lines.resize(18 << 20, '\n');
  CHECK_THROWS_WITH(read(lines), Contains("t.csv:2: the record is longer"));
  CHECK_THROWS_WITH(read("a" + std::string(100'000, ',') + "b\n1\n"),
                    Contains("limit of 100000 columns"));
  CHECK_THROWS_WITH(read("1 3000000000:1\n"),
                    Contains("t.csv:1: index 3000000000 is past the limit"));
  std::string varied = "a\n";
  for (int row = 0; row < 100'001; ++row) varied += fmt::format("k{}\n", row);
  CHECK_THROWS_WITH(read(varied, "categorical: a"),
                    Contains("100001 categories, and the limit is 100000"));
  CHECK_THAT(all(read(varied).warnings), Contains("'a' was left out"));
}

TEST_CASE("LIBSVM stays sparse, and its leading number takes any name") {
  const auto data = read("# note\n+1 3:2 1:0.5 # note\n-1\n\n-1 qid:4 2:1e1\n", "label: whatever");
  CHECK(data.facts.label == Numbers{1, 0, 0});
  REQUIRE(data.features.sparse);
  CHECK(data.features.sparse->matrix.values.size() == 3);
  CHECK(dense_values(data.features.sparse->matrix) == Numbers{0.5, 0, 2, 0, 0, 0, 0, 10, 0});
  CHECK(data.features.name(2) == "column3");
  CHECK(read("2 0:1\n4 1:1\n", "truth: y, positive: 4").facts.truth == Numbers{0, 1});
  CHECK(dense_values(read("1 0:1 1:2\n", "ignore: column0").features.sparse->matrix) ==
        Numbers{0, 2});
  CHECK_THROWS_WITH(read("1 1:1\n", "label: s, truth: y"), Contains("just one column"));
  CHECK(records(file_of("1 1:2 3:4\n", "truth: y")) ==
        std::vector<Texts>{{"y", "features"}, {"1", "1:2 3:4"}});
}

TEST_CASE("a pipe is read like a file, and twice if asked") {
  const Scratch scratch;
  REQUIRE(mkfifo((scratch / "pipe").c_str(), 0600) == 0);
  const std::jthread writer([&] { std::ofstream(scratch / "pipe") << gzipped(plain); });
  const auto spec = tables::rereadable({.file = scratch / "pipe"}, one_thread());
  CHECK(tables::read_dataset(spec, one_thread()).rows == 3);
  CHECK(records(spec)[2] == Texts{"-8", "", "New York", "0"});
  CHECK_THROWS_WITH(tables::read_dataset({.file = scratch / "absent"}, one_thread()),
                    Contains("absent: cannot be read"));
  CHECK_THROWS_WITH(tables::read_dataset({.file = scratch.path()}, one_thread()),
                    Contains("is a folder"));
}

TEST_CASE("written cells are safe in a spreadsheet, and ordinary ids are unchanged") {
  const auto written = [](std::string_view text) {
    std::string line;
    tables::append_cell(line, text);
    return line;
  };
  for (const char* id :
       {"000001", "-5", "-1.5e3", "+49 30 1234", "A-1", "a@b.org", "-", "+", "é", ""})
    CHECK(written(id) == id);
  CHECK(written("=1+1") == "'=1+1");
  CHECK(written("@SUM(A1)") == "'@SUM(A1)");
  CHECK(written("-2+cmd|x") == "'-2+cmd|x");
  CHECK(written("\t=A1") == "\"'\t=A1\"");
  CHECK(written("a,\"b\"\n") == "\"a,\"\"b\"\"\n\"");
}
