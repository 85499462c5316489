// Tables through the program: inspect, and the flags that override the reader.

#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense::testing;
using Catch::Contains;

TEST_CASE("inspect shows how a file was understood") {
  const Scratch folder;
  folder.write("t.csv",
               "Visits\nkey;pay;day;city;s\n01;1.200,5;31.01.2024;Rome;yes\n"
               "02;;01.02.2024;\"Os\x1b\nlo\";\n03;4;;Rome;no\n");
  const Outcome outcome = shell(folder, "gzip < t.csv | propense inspect - --label S --id key");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, Contains("line 2 was taken as the header"));
  CHECK(outcome.out == R"(Format        csv
Encoding      utf-8
Delimiter     semicolon
Decimal mark  comma
Header line   2
Compression   gzip
Rows          3
Features      3, encoded as 6

Column  Role     Type      Missing  Values
key     id
pay     feature  number          1  4 to 1200.5
day     feature  date            1  2024-01-31 to 2024-02-01, written dmy
city    feature  category           2: Rome, Os? lo
s       label                       1 positive
)");
}

TEST_CASE("an ambiguous file is refused until a flag settles it") {
  const Scratch folder;
  folder.write("t.txt", "junk\n1.234~01/02/2024~a~1~-999\n2.345~03/04/2024~A~2~5\nSum~~~~\n");
  const std::string start =
      "propense inspect t.txt --format csv --encoding latin1 --delimiter '~' --skip 1 --no-header ";
  const Outcome refused = shell(folder, start + "--totals drop");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, Contains("t.txt:2: column 'column1'") && Contains("--decimal"));
  CHECK_THAT(succeed(folder, start + "--totals drop --decimal , --date-order mdy --match-case "
                                     "--categorical column4 --numeric column5 --missing -999"),
             Contains("1234 to 2345") && Contains("2024-01-02 to 2024-03-04") &&
                 Contains("2: A, a") && Contains("2: 1, 2") && Contains("5 to 5"));
}

TEST_CASE("a fit and its predictions do not depend on how the table was saved") {
  const Scratch folder;
  folder.write("plain.csv", patients_csv(300));
  succeed(folder,
          "(printf 'Patients\\n\\n'; tr ',.' ';,' < plain.csv) | sed 's/$/\\r/' "
          "| iconv -t utf-16 > german.csv");
  const std::string options =
      " --label diagnosed --id id --ignore y --method naive --no-report --out ";
  succeed(folder,
          "propense fit plain.csv" + options + "a && propense fit german.csv" + options + "b");
  CHECK(folder.read("a/scores.csv") == folder.read("b/scores.csv"));
  CHECK(columns_of(succeed(folder, "propense predict b/model.propense - < plain.csv"))
            .at("p_positive") == columns_of(folder.read("a/scores.csv")).at("p_positive"));
}
