#include <clocale>
#include <cstdlib>
#include <iostream>
#include <locale>

#include "propense/jobs.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

struct GermanMarks : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

// Makes German the locale of both the C and the C++ library, as a desktop program would. The second
// is put together here because glibc's newlocale leaks under LOCPATH.
class GermanLocale {
 public:
  explicit GermanLocale(const Scratch& compiled) {
    setenv("LOCPATH", compiled.path().c_str(), 1);
    std::locale::global(std::locale(std::locale::classic(), new GermanMarks));
    std::setlocale(LC_ALL, "de_DE.UTF-8");
    unsetenv("LOCPATH");
  }
  ~GermanLocale() { std::locale::global(std::locale::classic()); }
  GermanLocale(const GermanLocale&) = delete;
  GermanLocale& operator=(const GermanLocale&) = delete;
};

}  // namespace

TEST_CASE("a program that runs under a German locale writes the same files") {
  const Scratch folder;
  if (shell(folder, "localedef -i de_DE -f UTF-8 ./de_DE.UTF-8").status != 0) {
    skip("needs the locale sources (Debian's package locales)");
    return;
  }
  folder.write("t.csv", patients_csv(1200));
  folder.write(
      "job.yaml",
      "data: {file: t.csv, label: diagnosed, id: id, ignore: y}\nmethod: pg\nreport: false\n"
      "propensity: {posterior: {use: logistic, l2: 0.25}}\n");
  succeed(folder, "propense run job.yaml --out plain");
  {
    const GermanLocale locale(folder);
    REQUIRE(std::to_string(0.5) == "0,500000");
    const Session session;
    fit_file(session, Pipeline::from_file(folder / "job.yaml"), folder / "out");
    predict_file(session, folder / "plain",
                 Pipeline().set("data.file", (folder / "t.csv").string()),
                 folder / "predicted.csv");
  }
  const std::string predicted = succeed(folder, "propense predict plain t.csv");
  CHECK(folder.read("out/scores.csv") == folder.read("plain/scores.csv"));
  CHECK(folder.read("predicted.csv") == predicted);
  CHECK(succeed(folder, "propense predict out t.csv") == predicted);
}
