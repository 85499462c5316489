// Random sequences of all that can happen to a review, played on a folder and in memory at once,
// against a plain list of what the reviewer has said.
#include <fmt/format.h>

#include "reviewer.hpp"
#include "runtime/yaml.hpp"
#include "study/study.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"

using namespace propense;
using namespace propense::testing;
using nlohmann::json;

namespace {

class Life : Reviewer {
 public:
  explicit Life(std::uint64_t seed) : random_(seed), has_ids_(seed % 2 == 0) {
    all = people(400, seed);
    everyone_ = all;
    refit();
  }

  void play(int steps) {
    draw();
    const std::vector<std::pair<const char*, void (Life::*)()>> events{
        {"draw", &Life::draw},     {"answer", &Life::answer},   {"answer", &Life::answer},
        {"change", &Life::change}, {"sort", &Life::sort},       {"append", &Life::append},
        {"remove", &Life::remove}, {"relabel", &Life::relabel}, {"refit", &Life::refit},
        {"copy", &Life::copy},     {"race", &Life::race},       {"kill", &Life::kill}};
    std::string story;
    for (int step = 0; step < steps; ++step) {
      const auto& [name, event] = events[random_.below(events.size())];
      story += std::string(" ") + name;
      CAPTURE(story);
      (this->*event)();
      check();
    }
  }

 private:
  static constexpr int round_size = 25;

  // As a folder does, it keeps its model where it may, and else fits.
  void follow_in_memory(bool may_keep = true) {
    const auto config =
        runtime::parse_yaml(fmt::format("{{method: tm_simple, report: false, "
                                        "data: {{file: {}, label: s, {}: id}}}}",
                                        (*this / "t.csv").string(), has_ids_ ? "id" : "ignore"),
                            "test");
    write("pipeline.yaml", runtime::to_yaml(config));
    const auto spec = study::located_spec(engine().registry(), config, {});
    const study::Home home{.ledger = memory_ ? memory_->ledger_text() : ""};
    try {
      if (may_keep) memory_ = study::Study::restore(engine(), spec, memory_->fitted().model, home);
    } catch (const InputError&) {
      may_keep = false;
    }
    if (!may_keep) memory_ = study::Study::fit(engine(), spec, home);
  }
  void table_changed() {
    write_table();
    follow_in_memory();
  }

  // Both must pick the same rows, in the same order.
  void follow_draws() {
    for (; std::filesystem::exists(*this / sheet(rounds_ + 1)); ++rounds_) {
      const auto drawn = memory_->draw({round_size, rounds_ % 3 == 2 ? "find" : "estimate"});
      const auto on_sheet = columns_of(read(sheet(rounds_ + 1)));
      REQUIRE(drawn.size() == on_sheet.at("a").size());
      for (std::size_t k = 0; k < drawn.size(); ++k) {
        const Person& one = all[drawn[k].place];
        REQUIRE(fmt::format("{:.4f}", one.a) == on_sheet.at("a")[k]);
        REQUIRE(key_of_.emplace(one.number, drawn[k].key).second);  // no row is drawn twice
      }
    }
  }
  std::string next_round(int later = 0) const {
    return fmt::format("propense review out --quiet --rows {} --goal {}", round_size,
                       (rounds_ + later) % 3 == 2 ? "find" : "estimate");
  }

  void draw() {
    succeed(*this, next_round());
    follow_draws();
  }
  void race() {
    refit();  // so that it makes no difference whether the other process fits first
    const std::string other =
        rounds_ % 3 == 0 ? next_round(1) : "propense run pipeline.yaml --out out";
    succeed(*this, next_round() + " & " + other + " && wait $!");
    follow_draws();
  }
  void kill() {
    shell(*this, fmt::format("timeout -s KILL {} {}", random_.uniform(0.01, 0.12), next_round()));
    review();
    follow_draws();
  }

  template <class Say>
  void say(const Say& verdict) {
    std::vector<study::Reply> replies;
    std::swap(all, everyone_);  // a sheet may show rows that have left
    write_in(1 + static_cast<int>(random_.below(rounds_)),
             [&](const Person& one, std::size_t line) {
               std::string& said = said_[one.number];
               said = verdict(one, line, said);
               replies.push_back({key_of_.at(one.number), {}, said});
               return said;
             });
    std::swap(all, everyone_);
    memory_->answer(replies);
  }
  void answer() {
    const std::size_t lines = 5 + random_.below(round_size);
    say([&](const Person& one, std::size_t line, const std::string& before) -> std::string {
      if (!before.empty() || line >= lines || random_.bernoulli(0.05)) return before;
      return random_.bernoulli(0.05) ? "unsure" : one.y ? "yes" : "no";
    });
  }
  void change() {
    say([&](const Person&, std::size_t, const std::string& before) -> std::string {
      return before.empty() || random_.bernoulli(0.8) ? before : before == "yes" ? "no" : "yes";
    });
  }

  void sort() {
    random_.shuffle(all);
    table_changed();
  }
  void append() {
    for (Person one : people(60, random_.bits())) {
      one.number = 1 + static_cast<int>(everyone_.size());
      all.push_back(everyone_.emplace_back(one));
    }
    table_changed();
  }
  void remove() {
    std::erase_if(all, [&](const Person&) { return random_.bernoulli(0.08); });
    table_changed();
  }
  void relabel() {
    for (Person& one : all) one.s = one.s || (one.y && random_.bernoulli(0.15));
    table_changed();
  }
  void refit() {
    write_table();
    follow_in_memory(false);
    run("propense run pipeline.yaml --out out");
  }
  void copy() { succeed(*this, "cp -r out copy && rm -r out && mv copy out"); }

  void check() {
    const json on_disk = review();
    const auto scores = columns_of(read("out/scores.csv")).at("p_hidden");
    for (std::size_t row = 0; row < all.size(); ++row) {
      if (all[row].s) continue;
      const std::string& said = said_[all[row].number];
      const auto shown = [](double p) { return p == 1 ? "yes" : p == 0 ? "no" : ""; };
      REQUIRE(shown(std::stod(scores[row])) == (said == "unsure" ? "" : said));
      REQUIRE(shown(memory_->fitted().scores.p_hidden[row]) == (said == "unsure" ? "" : said));
    }
    const auto count = [&](std::string_view word) {
      return std::ranges::count_if(said_, [&](const auto& entry) { return entry.second == word; });
    };
    REQUIRE(on_disk["review"]["found"] == count("yes"));
    REQUIRE(on_disk["review"]["checked"] == count("yes") + count("no"));

    const json in_memory = memory_->summary();
    for (const char* key : {"checked", "found", "open", "unreached", "conflicts", "history"})
      REQUIRE(in_memory["review"][key] == on_disk["review"][key]);
    for (const char* key :
         {"/prevalence/estimate", "/review/remaining/interval/0", "/review/remaining/interval/1"}) {
      const json::json_pointer figure(key);
      REQUIRE(in_memory[figure].get<double>() ==
              Approx(on_disk[figure].get<double>()).epsilon(1e-5).margin(1e-6));
    }
  }

  Random random_;
  bool has_ids_;
  People everyone_;
  std::optional<study::Study> memory_;
  int rounds_ = 0;
  std::map<int, std::string> key_of_, said_;  // by a person's number
};

}  // namespace

TEST_CASE("no answer is ever lost or moved, and folder and memory agree") {
  const auto seed = GENERATE(range(1, 9));
  CAPTURE(seed);
  Life(seed).play(25);
}
