#if PROPENSE_CATCH_VERSION < 3
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#else
#include <catch2/catch_session.hpp>
#endif

#include "support/places.hpp"

// CTest counts the status 77 as a skip. A failure outranks a skip.
int main(int count, char** words) {
  const int status = Catch::Session().run(count, words);
  if (status != 0) return status == 77 ? 1 : status;
  return propense::testing::has_skipped() ? 77 : 0;
}
