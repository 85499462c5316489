// Input past a stated limit is refused by a program that has little memory and little time.
#include <iostream>

#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense::testing;
using Catch::Contains;

namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool can_cap_memory = false;
#else
constexpr bool can_cap_memory = true;
#endif

struct Excess {
  std::string input;  // shell commands
  std::string command;
  std::string message;
};

const std::string endless_line = "yes x | tr -d '\\n'";
const std::string many_rows = "echo x,s; seq 100000 | awk '{ print $1 / 7 \",\" $1 % 2 }'";
const std::string alias_bomb =
    "echo 'k0: &k0 [x, x]'; for k in $(seq 40); do echo \"k$k: &k$k [*k$((k-1)), *k$((k-1))]\"; "
    "done";

}  // namespace

TEST_CASE("input past a limit is refused within 1 GB of address space") {
  if (!can_cap_memory) {
    skip("a sanitizer needs more address space than the cap");
    return;
  }
  const auto [input, command, message] = GENERATE(values<Excess>({
      {endless_line, "inspect -", "the line is longer"},
      {"echo a,b; printf '1,\"'; yes", "inspect -", "the record is longer"},
      {endless_line + " | gzip -1", "inspect -", "the line is longer"},
      {"seq -s, -f 'c%.0f' 100001; echo 1", "inspect -", "limit of 100000 columns"},
      {"echo 1 3000000000:1", "inspect -", "past the limit"},
      {"echo a; seq -f 'k%.0f' 100001", "inspect - --categorical a", "the limit is 100000"},
      {"echo a,b,c,d; yes 1,2,3,4", "inspect -", "standard input: the table"},
      {many_rows,
       "fit - --label s --no-report --method naive --set 'learner.model={use: gp, inducing: all}'",
       "GB of memory"},
      {"yes '# comment'", "run /dev/stdin", "limit of 4 MB"},
      {"yes '[' | head -n 100000", "run /dev/stdin", "limit of 64 levels"},
      {alias_bomb, "run /dev/stdin", "expands past the limit"},
      {"true", "predict large.bin t.csv", "not a Propense model"},
  }));
  const Scratch folder;
  folder.write("t.csv", "x\n1\n");
  std::filesystem::resize_file(folder.write("large.bin", ""), 4'000'000'000);  // takes no space
  // The cap on processor time only ends a run that would never stop; it measures nothing.
  const Outcome outcome = shell(
      folder, "(" + input + ") | (ulimit -v 1000000 -t 120; propense " + command + " --threads 2)");
  CAPTURE(input, command, outcome.err);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(message));
  CHECK_FALSE(std::filesystem::exists(folder / "propense-out/scores.csv"));
}

TEST_CASE("a fit ends, with the same scores or a refusal, whatever its address space and threads") {
  if (!can_cap_memory) {
    skip("a sanitizer needs more address space than the cap");
    return;
  }
  const Scratch folder;
  folder.write("t.csv", patients_csv(1000));
  const std::string fit = "propense fit t.csv --label diagnosed --id id --ignore y --no-report";
  succeed(folder, fit + " --out free");
  for (const char* start : {"ulimit -v 400000", "ulimit -v 900000", "true"}) {
    CAPTURE(start);
    succeed(folder, std::string(start) + "; ulimit -t 120; " + fit + " --threads 256");
    CHECK(folder.read("propense-out/scores.csv") == folder.read("free/scores.csv"));
  }
  const Outcome starved = shell(folder, "ulimit -v 170000 -t 120; " + fit + " --threads 1");
  CHECK(starved.status == 2);
  CHECK_THAT(starved.err, Contains("ulimit -v"));
}

TEST_CASE("an output that is a mounted file is written over") {
  const Scratch folder;
  if (shell(folder, "unshare -rm mount --bind . .").status != 0) {
    skip("this process may not mount a file");
    return;
  }
  folder.write("t.csv", patients_csv(200));
  folder.write("outside.csv", std::string(100'000, 'x'));
  folder.write("inside.csv", "");
  succeed(folder,
          "propense fit t.csv --label diagnosed --id id --ignore y --no-report --method naive");
  succeed(folder,
          "unshare -rm sh -c 'mount --bind outside.csv inside.csv && propense predict propense-out "
          "t.csv --out inside.csv'");
  CHECK(folder.read("outside.csv") == succeed(folder, "propense predict propense-out t.csv"));
  CHECK(succeed(folder, "find . -name '*.part'").empty());
}
