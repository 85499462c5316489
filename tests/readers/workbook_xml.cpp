// What spreadsheets write and the libraries of the other tests do not. The forms are ECMA-376's.
#include <fmt/format.h>

#include <map>

#include "excel/worksheet.hpp"
#include "support/catch.hpp"

using namespace propense::readers;
using Catch::Contains;

namespace {

struct Book {
  std::map<std::string, std::string> parts{
      {"_rels/.rels", R"(<Relationships><Relationship Id="1" Type="x/officeDocument"
          Target="/xl/book.xml"/></Relationships>)"},
      {"xl/_rels/book.xml.rels", R"(<Relationships>
          <Relationship Id="a" Type="x/worksheet" Target="sheets/../one.xml"/>
          <Relationship Id="b" Type="x/sharedStrings" Target="strings.xml"/>
          <Relationship Id="c" Type="x/styles" Target="/xl/styles.xml"/></Relationships>)"},
      {"xl/book.xml", R"(<workbook><sheets><sheet name="One" r:id="a"/></sheets></workbook>)"},
      {"xl/strings.xml", R"(<sst><si><r><t>bold </t></r><r><t>plain</t></r>
          <rPh><t>guide</t></rPh></si><si><t>a_x000D_b_x005F_x0041_</t></si></sst>)"},
      {"xl/styles.xml", "<styleSheet/>"}};

  std::string csv(const std::string& rows) {
    parts["xl/one.xml"] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>";
    const Archive archive = [&](const std::string& part, const auto& take) {
      if (parts.contains(part)) take(parts[part]);
      return parts.contains(part);
    };
    std::string text;
    read_worksheet(
        Workbook(archive), {}, 1 << 20, [](const Description&) {},
        [&](std::string_view more) { text += more; });
    return text;
  }

  std::string shown(const std::string& value, const std::string& format) {
    parts["xl/styles.xml"] = fmt::format(
        R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode='{}'/></numFmts>
           <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
           <cellXfs><xf numFmtId="164"/></cellXfs></styleSheet>)",
        format);
    return csv("<row><c><v>" + value + "</v></c></row>");
  }
};

}  // namespace

TEST_CASE_METHOD(Book, "every kind of cell in a worksheet is read") {
  CHECK(csv(R"(<x:row><x:c t="s"><x:v>0</x:v></x:c><c t="s"><v>1</v></c>
               <c t="inlineStr"><is><t>say "a, b"</t></is></c><c t="b"><v>0</v></c>
               <c t="str"><f>A1</f><v>made</v></c><c t="e"><v>#N/A</v></c>
               <c t="d"><v>2024-01-31T00:00:00</v></c><c><v>1E+5</v></c>
               <c><v>0.10000000000000001</v></c></x:row>)") ==
        "bold plain,\"a\rb_x0041_\",\"say \"\"a, b\"\"\",FALSE,made,#N/A,2024-01-31T00:00:00,"
        "100000,0.1\n");
}

TEST_CASE_METHOD(Book, "cells keep their rows and columns, less the empty ones around them") {
  CHECK(csv(R"(<row r="2"><c r="A2" s="1"/><c r="C2"><v>1</v></c><c r="E2"><v>2</v></c></row>
               <row r="4"><c r="B4"><v>3</v></c></row><row r="9"><c r="Z9" s="1"/></row>)") ==
        "\n,1,,2\n\n3,,,\n");
}

TEST_CASE_METHOD(Book, "only a date's format makes a number a date") {
  for (const char* date : {"dd/mm/yyyy", "[$-409]mmm\\-yy;@", "mmmm", "YYYY&quot;y&quot;"})
    CHECK(shown("45322", date) == "2024-01-31\n");
  for (const char* other :
       {"General", "0.0&quot; days&quot;", "[Red]0.00", "0\\m", "#,##0_m", "0.00E+00", "Standard"})
    CHECK(shown("45322", other) == "45322\n");
  CHECK(shown("45322.520833333336", "d/m/y h:mm") == "2024-01-31 12:30:00\n");
  for (const char* time : {"[h]:mm", "[mm]", "mm:ss", "h:mm AM/PM"})
    CHECK(shown("1.5", time) == "129600\n");
  CHECK(shown("2116", "00000") == "02116\n");
}

TEST_CASE_METHOD(Book, "both of Excel's calendars are known, with the leap day that never was") {
  CHECK(shown("-1", "d") == "1899-12-29\n");
  CHECK(shown("1", "d") == "1900-01-01\n");
  CHECK(shown("59", "d") == "1900-02-28\n");
  CHECK(shown("61", "d") == "1900-03-01\n");
  parts["xl/book.xml"].insert(10, R"(<workbookPr date1904="1"/>)");
  CHECK(shown("43860", "d") == "2024-01-31\n");
}

TEST_CASE_METHOD(Book, "a damaged worksheet is refused") {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {R"(<row><c t="s"><v>2</v></c></row>)", "A1 has lost its text"},
      {R"(<row r="2"/><row r="1"/>)", "out of order"},
      {R"(<row><c r="B1"/><c r="B1"/></row>)", "out of order"},
      {R"(<row r="2000000"/>)", "out of order"},
      {R"(<row><c r="ZZZ1"/></row>)", "no valid place"},
      {R"(<row><c><c><v>1</v></c></c></row>)", "nested"},
      {"<row>", "xl/one.xml: mismatched tag"},
      {R"(<row><c><v>1</v></c></row><row r="999"><c r="XFD999"><v>1</v></c></row>)",
       "unpacks to more than 1 MB"},
  };
  for (const auto& [rows, message] : faults) CHECK_THROWS_WITH(csv(rows), Contains(message));
  parts["xl/strings.xml"] = R"(<!DOCTYPE sst [<!ENTITY a "b">]><sst/>)";
  CHECK_THROWS_WITH(csv(""), Contains("declares a document type"));
}

TEST_CASE_METHOD(Book,
                 "a workbook may lack its strings if no cell needs them, but not its styles") {
  parts.erase("xl/strings.xml");
  CHECK(csv("<row><c><v>7</v></c></row>") == "7\n");
  CHECK_THROWS_WITH(csv(R"(<row><c t="s"><v>0</v></c></row>)"), Contains("A1 has lost its text"));
  parts.erase("xl/styles.xml");
  CHECK_THROWS_WITH(csv(""), Contains("xl/styles.xml is not in it"));
}
