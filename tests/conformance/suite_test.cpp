#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense::testing;
using Catch::Contains;

namespace {

std::string faulty() { return "'" + (build_dir() / "tests/conformance/faulty.so").string() + "'"; }

}  // namespace

TEST_CASE("each check catches its fault, and none objects to a sound component") {
  const std::map<std::string, std::string> caught_by{{"misspells", "declaration"},
                                                     {"overflows", "output_range"},
                                                     {"writes_to_input", "output_range"},
                                                     {"unseeded", "same_seed"},
                                                     {"unseeded_sampler", "same_seed"},
                                                     {"ignores_strides", "strides"},
                                                     {"inverted", "learns"},
                                                     {"remembers", "refit"},
                                                     {"mixes_rows", "row_independence"},
                                                     {"forgets_a_member", "save_and_reload"},
                                                     {"overlabels", "labels_follow_propensity"},
                                                     {"fails_on_one_row", "degenerate_input"},
                                                     {"floors_weights", "zero_weights"},
                                                     {"caps_weights", "integer_weights"},
                                                     {"random_and_unweighted", "integer_weights"},
                                                     {"misreads_sparse", "sparse_input"},
                                                     {"rounds_targets", "soft_targets"},
                                                     {"clips_targets", "targets_above_one"},
                                                     {"restarts", "warm_start"},
                                                     {"ignores_verified", "verified_rows"},
                                                     {"ignores_roles", "column_roles"},
                                                     {"ignores_prevalence", "known_prevalence"},
                                                     {"ignores_propensity", "needs_propensity"},
                                                     {"echoes_labels", "out_of_sample"},
                                                     {"ignores_answers", "follows_answers"},
                                                     {"only_estimates", "both_goals"},
                                                     {"weighs_below_zero", "output_range"},
                                                     {"memorises", "overfits"}};
  const Outcome outcome = shell(Scratch(), "propense plugins check --json " + faulty());
  REQUIRE(outcome.status == 1);

  const auto result = nlohmann::json::parse(outcome.out);
  std::set<std::string> ever_run;
  std::set<std::string> shown_to_fail;
  std::set<std::string> sound_kinds;
  for (const auto& component : result.at("components")) {
    const std::string name = component.at("name");
    std::set<std::string> failed;
    for (const auto& check : component.at("checks")) {
      const std::string check_name = check.at("name");
      ever_run.insert(check_name);
      if (!check.at("passed")) failed.insert(check_name);
    }
    INFO(component.dump());
    if (name.starts_with("sound")) {
      CHECK(failed.empty());
      sound_kinds.insert(component.at("kind").get<std::string>());
    } else {
      CHECK(failed.contains(caught_by.at(name)));
      shown_to_fail.insert(caught_by.at(name));
    }
  }
  CHECK(shown_to_fail == ever_run);
  CHECK(sound_kinds.size() == 7);
}

TEST_CASE("a crash is blamed on its component and check") {
  const Outcome outcome = shell(Scratch(), "FAULTY_CRASH=1 propense plugins check " + faulty());
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Contains("crashes crashed in the check output_range"));
}

TEST_CASE("a file that is no plugin is bad input") {
  const Scratch folder;
  folder.write("notes.so", "not a library");
  for (const std::string file : {"notes.so", "absent.so"}) {
    const Outcome outcome = shell(folder, "propense plugins check " + file);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains(file));
  }
}

TEST_CASE("plugins new names the component after its folder, and overwrites nothing") {
  const Scratch folder;
  succeed(folder, "propense plugins new My-Method/");
  CHECK_THAT(folder.read("My-Method/pipeline.yaml"), Contains("use: my_method"));

  folder.write("My-Method/my_method.cpp", "my work");
  CHECK(shell(folder, "propense plugins new My-Method").status == 2);
  CHECK(folder.read("My-Method/my_method.cpp") == "my work");

  for (const std::string name : {"logistic", "2fast", "a.b"}) {
    CHECK_THAT(shell(folder, "propense plugins new " + name).err, Contains("--name"));
    CHECK_FALSE(exists(folder / name));
  }
  succeed(folder, "propense plugins new logistic --name mine && test -f logistic/mine.cpp");
  CHECK_THAT(shell(folder, "propense plugins new other --kind choser").err, Contains("chooser"));
  CHECK_FALSE(exists(folder / "other"));
}
