#if PROPENSE_CATCH_VERSION < 3
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#else
#include <catch2/catch_session.hpp>
#endif

#include "support/places.hpp"

// CTest counts the status 4 as a skip, which Catch2 3 insists on. A failure outranks a skip.
int main(int count, char** words) {
  if (Catch::Session().run(count, words) != 0) return 1;
  return propense::testing::has_skipped() ? 4 : 0;
}
