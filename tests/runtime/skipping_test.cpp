#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense::testing;

TEST_CASE("skips only", "[.]") { skip("on purpose"); }

TEST_CASE("skips and then fails", "[.]") {
  skip("on purpose");
  FAIL();
}

TEST_CASE("a test that skips and then fails is a failure") {
  CHECK(shell(Scratch(), "runtime_tests 'skips only'").status == 4);
  CHECK(shell(Scratch(), "runtime_tests 'skips and then fails'").status == 1);
}
