// What each release promised still works.
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "runtime/files.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

std::vector<fs::path> entries(const fs::path& folder) {
  const std::set<fs::path> sorted(fs::directory_iterator(folder), {});
  return {sorted.begin(), sorted.end()};
}

std::vector<fs::path> releases() {
  auto folders = entries(source_dir() / "tests/release");
  std::erase_if(folders, [](const fs::path& entry) { return !fs::is_directory(entry); });
  return folders;
}

std::string word(const fs::path& path) { return " '" + path.string() + "' "; }

// `rows` is "train" or "new".
fs::path table_for(const fs::path& release, const std::string& rows, const fs::path& model) {
  if (model.stem() == "embeddings") return release / (rows + ".embeddings.csv");
  return release / (rows + (model.stem() == "sparse" ? ".svm" : ".csv"));
}

// XGBoost is optional at build time.
bool is_built(const fs::path& file) {
  return file.stem() != "boosted" || engine().registry().find("boosted") != nullptr;
}

// Every kept column is there. Numbers may differ in the digits that another processor rounds
// otherwise.
void check_columns(const TextColumns& now, const TextColumns& kept, double tolerance) {
  for (const auto& [name, cells] : kept) {
    CAPTURE(name);
    REQUIRE(now.at(name).size() == cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto number = runtime::parse_number(cells[i]);
      if (number && name != "id") {
        CHECK(std::stod(now.at(name)[i]) == Approx(*number).margin(tolerance));
      } else {
        CHECK(now.at(name)[i] == cells[i]);
      }
    }
  }
}

}  // namespace

TEST_CASE("released models give their predictions") {
  const fs::path release = GENERATE(from_range(releases()));
  for (const auto& model : entries(release / "models")) {
    if (!is_built(model)) continue;
    CAPTURE(model);
    const auto table = table_for(release, "new", model);
    const auto kept = (release / "predictions" / model.stem()).concat(".csv");
    check_columns(columns_of(succeed(Scratch(), "propense predict" + word(model) + word(table))),
                  columns_of(runtime::read_file(kept)), 1e-7);
  }
}

TEST_CASE("released models give the scores of their own training rows") {
  const fs::path release = GENERATE(from_range(releases()));
  for (const auto& kept : entries(release / "training_scores")) {
    if (!is_built(kept)) continue;
    CAPTURE(kept);
    const auto model = (release / "models" / kept.stem()).concat(".propense");
    const auto table = table_for(release, "train", kept);
    check_columns(columns_of(succeed(Scratch(), "propense predict" + word(model) + word(table))),
                  columns_of(runtime::read_file(kept)), 1e-7);
  }
}

TEST_CASE("released pipelines run, and write the released files") {
  const fs::path release = GENERATE(from_range(releases()));
  for (const auto& pipeline : entries(release / "pipelines")) {
    if (!is_built(pipeline)) continue;
    CAPTURE(pipeline);
    const Scratch folder;
    const auto summary =
        nlohmann::json::parse(succeed(folder, "propense run --json" + word(pipeline)));
    for (const char* key :
         {"/rows", "/labeled", "/method", "/prevalence/estimate", "/prevalence/interval",
          "/prevalence/range", "/label_frequency", "/bias_test/p_value", "/warnings",
          "/timing/read", "/timing/fit", "/timing/total"}) {
      CHECK(summary.contains(nlohmann::json::json_pointer(key)));
    }
    CHECK_THAT(folder.read("propense-out/scores.csv"),
               Contains(",labeled,p_positive,propensity,p_hidden,rank"));
  }
}

TEST_CASE("a released experiment's folder can be run again, and keeps its cells") {
  const fs::path release = GENERATE(from_range(releases()));
  const Scratch folder;
  fs::copy(release / "experiment", folder / "out", fs::copy_options::recursive);
  succeed(folder, "propense run --out out" + word(release / "experiment.yaml"));
  const auto untimed = [&](const fs::path& results) {
    return columns_of(succeed(folder, "grep -v ,seconds," + word(results)));
  };
  check_columns(untimed("out/results.csv"), untimed(release / "experiment/results.csv"), 1e-4);
  for (const auto& cell : entries(release / "experiment/cells")) {
    CHECK(runtime::read_file(folder / "out/cells" / cell.filename()) == runtime::read_file(cell));
  }
}

TEST_CASE("a review from before the ledger opens whole, and goes on") {
  const fs::path release = source_dir() / "tests/release/2";
  const Workplace folder;
  fs::copy(release / "reviewed", folder / "out", fs::copy_options::recursive);
  fs::copy(release / "train.csv", folder.path());
  const auto kept = nlohmann::json::parse(folder.read("out/summary.json"));
  const auto now = folder.run("propense review out");
  for (const auto& change : nlohmann::json::diff(kept, now)) {
    const std::string key = change["path"];
    if (!std::isdigit(key.back())) CHECK(change["op"] != "remove");  // a list may get shorter
  }
  for (const char* count : {"rounds", "checked", "found"})
    CHECK(now["review"][count] == kept["review"][count]);
  check_columns(columns_of(folder.read("out/scores.csv")),
                columns_of(runtime::read_file(release / "reviewed/scores.csv")), 1e-7);
  // The last eight columns of the released list are ignored ones, which are written nowhere.
  CHECK(succeed(folder, "head -n 1 out/hidden.csv") ==
        succeed(folder, "head -n 1" + word(release / "reviewed/hidden.csv") + " | cut -d, -f-11"));
  succeed(folder, "sed -i 's/,,/,no,/' out/review/round-2.csv");
  CHECK(folder.run("propense review out")["review"]["checked"] == 30);
}

TEST_CASE("a released plugin and client program compile and work") {
  const fs::path release = GENERATE(from_range(releases()));
  const fs::path plugin = build_dir() / "tests/release" / release.filename();
  succeed(Scratch(), "PROPENSE_PLUGIN_PATH='" + plugin.string() + ":" + release.string() +
                         "' release_" + release.filename().string() + "_client" + word(release));
}

TEST_CASE("a plugin that was compiled against the first ABI is fitted, stored and opened") {
  const Scratch folder;
  const std::string plugin = "--plugin-dir" + word(build_dir() / "tests/release/first_abi");
  // Without a penalty, h is each side's labeled share: 1/4 and 1/2.
  folder.write("t.csv", "x,s\n0,1\n0,0\n0,0\n0,0\n1,1\n1,0\n");
  folder.write("p.yaml", "{data: {file: t.csv, label: s}, propensity: {use: first_abi, e: 0.8}}");
  const auto scores = columns_of(succeed(folder, "propense run p.yaml --quiet --out out " + plugin +
                                                     "\npropense predict out t.csv " + plugin));
  CHECK(max_difference(numbers_of(scores.at("p_positive")),
                       {0.3125, 0.3125, 0.3125, 0.3125, 0.625, 0.625}) < 1e-5);
  CHECK(numbers_of(scores.at("propensity")).front() == 0.8);
}

TEST_CASE("the first release's plugin has a working component of every kind") {
  const Scratch folder;
  const std::string plugin = "--plugin-dir" + word(build_dir() / "tests/release/1");
  folder.write("own.yaml",
               "experiment: {data: [{name: line, sampler: line}], labels: [coin], repeats: 1,\n"
               "  methods: [{name: own, propensity: {use: mean_score, posterior: halves},\n"
               "             learner: mean_ratio}]}\n");
  CHECK_THAT(
      succeed(folder, "propense run own.yaml --quiet " + plugin + "\ncat propense-out/results.csv"),
      Contains("line,coin,own,") && Contains("propensity_mae"));

  // Two labels in three rows on one side and none in two on the other, with one row of prior each.
  folder.write("five.csv", "x,s\n1,1\n1,1\n1,0\n-1,0\n-1,0\n");
  const auto scores = columns_of(
      succeed(folder,
              "propense fit five.csv --label s --method naive --set learner.model=halves --quiet "
              "--no-report --out five " +
                  plugin + "\npropense predict five five.csv " + plugin));
  CHECK(max_difference(numbers_of(scores.at("p_positive")),
                       {2.5 / 4, 2.5 / 4, 2.5 / 4, 0.5 / 3, 0.5 / 3}) < 1e-8);

  // What the host cannot do for a plugin is refused by name.
  folder.write("weighted.csv", "x,s,w\n1,1,2\n1,0,3\n-1,0,1\n");
  CHECK_THAT(shell(folder,
                   "propense fit weighted.csv --label s --weight w --method pg --set "
                   "propensity=mean_score " +
                       plugin)
                 .err,
             Contains("mean_score") && Contains("cannot honour --weight"));
}

TEST_CASE("released flags are still there, but for those that the changelog withdraws") {
  const std::set<std::string> withdrawn_from_predict{"--weight", "--strata", "--cluster",
                                                     "--group",  "--design", "--known"};
  const fs::path release = GENERATE(from_range(releases()));
  const Scratch folder;
  std::istringstream commands(runtime::read_file(release / "commands.txt"));
  for (std::string words, flags;
       std::getline(commands, words, ':') && std::getline(commands, flags);) {
    if (words == "audit") continue;
    const std::string help = succeed(folder, "propense " + words + " --help");
    std::istringstream each(flags);
    for (std::string flag; each >> flag;) {
      if (words == "predict" && withdrawn_from_predict.contains(flag)) continue;
      CHECK_THAT(help, Contains("  " + flag + " "));
    }
  }
}
