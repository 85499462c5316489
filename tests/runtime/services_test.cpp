// Threads, random streams, the model container and whole-or-nothing files.
#include <zlib.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/files.hpp"
#include "runtime/model_file.hpp"
#include "runtime/text.hpp"
#include "runtime/thread_pool.hpp"
#include "support/catch.hpp"
#include "support/places.hpp"

using namespace propense;
using namespace propense::runtime;
using Catch::Contains;
using testing::Scratch;

namespace {

std::string small_model() {
  State state;
  State& child = state.children.emplace_back();
  child.key = "learner";
  child.seed = ~0ULL;
  child.arrays["beta"] = {2, 1, {0.1, -std::numeric_limits<double>::infinity()}};
  child.results = {{"stopped", "converged"}, {"k", 0.5}, {"list", std::vector{1.0}}};
  return pack_model({{"note", "x"}}, state);
}

State unpacked(const std::string& bytes) {
  nlohmann::json content;
  return unpack_model(bytes, content);
}

}  // namespace

TEST_CASE("nested loops run every task once") {
  ThreadPool pool(GENERATE(1, 2, 5));
  std::vector<int> runs(40 * 50);
  pool.parallel_for(40,
                    [&](auto i) { pool.parallel_for(50, [&](auto j) { ++runs[50 * i + j]; }); });
  CHECK(runs == std::vector<int>(2000, 1));
}

TEST_CASE("a loop reports its first failure, and stops when cancelled") {
  ThreadPool pool(GENERATE(1, 4));
  const auto fail_from_seven = [](auto i) {
    if (i >= 7) throw InputError(std::to_string(i));
  };
  CHECK_THROWS_WITH(pool.parallel_for(1000, fail_from_seven), "7");

  std::atomic<int> started = 0;
  const auto cancel = [&](auto) {
    ++started;
    pool.set_cancelled(true);
  };
  CHECK_THROWS_AS(pool.parallel_for(1000, cancel), Cancelled);
  CHECK(started <= pool.threads());
}

TEST_CASE("random streams have the right moments, and differ by name") {
  CHECK(mix_bits(0) == 0xe220a8397b1dcdaf);  // SplitMix64's first output from the seed 0
  CHECK(derive_seed(1, "a") != derive_seed(1, "b"));
  CHECK(derive_seed(1, "a", 0) != derive_seed(1, "a", 1));
  Random random(5);
  constexpr int draws = 100'000;
  double uniform = 0;
  double normal = 0;
  double squared = 0;
  for (int i = 0; i < draws; ++i) {
    uniform += random.uniform() / draws;
    const double z = random.normal();
    normal += z / draws;
    squared += z * z / draws;
  }
  CHECK(uniform == Approx(0.5).margin(0.004));
  CHECK(normal == Approx(0).margin(0.013));
  CHECK(squared == Approx(1).margin(0.018));
}

TEST_CASE("a model container returns what went in") {
  const State child = unpacked(small_model()).children.at(0);
  CHECK(child.seed == ~0ULL);
  CHECK(child.arrays.at("beta").values ==
        std::vector{0.1, -std::numeric_limits<double>::infinity()});
  CHECK(child.results == Results{{"stopped", "converged"}, {"k", 0.5}, {"list", std::vector{1.0}}});
}

TEST_CASE("every truncation and every flipped bit of a model is refused") {
  const std::string whole = small_model();
  int accepted = 0;
  const auto attempt = [&](const std::string& bytes) {
    try {
      unpacked(bytes);
      ++accepted;
    } catch (const InputError&) {
      return;
    }
  };
  for (std::size_t length = 0; length < whole.size(); ++length) attempt(whole.substr(0, length));
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string flipped = whole;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
    attempt(flipped);
  }
  attempt(whole + "more");
  CHECK(accepted == 0);

  std::string newer = whole;
  newer[8] = static_cast<char>(model_format_version + 1);
  CHECK_THROWS_WITH(unpacked(newer), Contains("use a newer one"));
  CHECK_THROWS_WITH(unpacked(""), Contains("empty"));
  CHECK_THROWS_WITH(unpacked("id,age\n1,2\n"), Contains("not a Propense model"));
}

TEST_CASE("a model with a valid checksum and a senseless header is refused") {
  using Edit = std::pair<std::string, std::string>;
  const auto [from, to] =
      GENERATE(Edit{"[0,2,1]", "[1e9,2]"}, Edit{"[0,2,1]", "[0,9,9]"}, Edit{"[0,2,1]", "[0,4,1]"},
               Edit{"18446744073709551615", "6.5221400000000e+144"});
  std::string bytes = small_model();
  bytes.replace(bytes.find(from), from.size(), to);
  const std::uint32_t checksum =
      crc32_z(0, reinterpret_cast<Bytef*>(&bytes[16]), bytes.size() - 16);
  std::memcpy(&bytes[12], &checksum, sizeof checksum);
  CHECK_THROWS_WITH(unpacked(bytes), Contains("damaged") && !Contains("checksum"));
}

TEST_CASE("files appear together on commit, or not at all") {
  const Scratch folder;
  folder.write("a.txt", "old");
  const auto files = [&] {
    return std::distance(std::filesystem::directory_iterator(folder.path()), {});
  };
  const bool commit = GENERATE(false, true);
  {
    OutputFolder out(folder.path(), {});
    out.add("a.txt").write("new");
    out.add("b.txt").write("new");
    CHECK(folder.read("a.txt") == "old");
    if (commit) out.commit();
  }
  CHECK(folder.read("a.txt") == (commit ? "new" : "old"));
  CHECK(files() == (commit ? 2 : 1));
}

TEST_CASE("an output may not be an input under another name") {
  const Scratch folder;
  const auto input = folder.write("data.csv", "x");
  std::filesystem::create_symlink(input, folder / "soft.csv");
  std::filesystem::create_hard_link(input, folder / "hard.csv");
  const char* name = GENERATE("data.csv", "./data.csv", "soft.csv", "hard.csv");
  CHECK_THROWS_WITH(check_output(folder / name, {input}), Contains("would overwrite an input"));
  CHECK_NOTHROW(check_output(folder / "other.csv", {input}));
}

TEST_CASE("users' text is made safe for a terminal") {
  CHECK(printable("a\x1b[31m\n\xc2\x9b\xff caf\xc3\xa9") ==
        "a\\x1b[31m\\x0a\\xc2\\x9b\\xff caf\xc3\xa9");
}
