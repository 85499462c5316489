// A simulated population whose classes are known, and tables of it.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <nlohmann/json.hpp>

#include "propense/random.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

namespace propense::testing {

struct Person {
  int number;
  double a, b, c;
  bool y, s;

  std::string features() const { return fmt::format("{:.4f},{:.4f},{:.4f}", a, b, c); }
};
using People = std::vector<Person>;

// About 35% are positive, and half of those are labeled.
inline People people(int count, std::uint64_t seed = 1, double offset = -1.5) {
  Random random(seed);
  People all;
  for (int number = 1; number <= count; ++number) {
    Person& one = all.emplace_back(
        Person{number, random.normal(), random.normal(), random.normal(), false, false});
    one.y = random.bernoulli(sigmoid(3 * one.a + 2 * one.b + offset));
    one.s = random.bernoulli(0.5) && one.y;
  }
  return all;
}

inline double share_of(const People& all) {
  return static_cast<double>(std::ranges::count(all, true, &Person::y)) /
         static_cast<double>(all.size());
}

// The columns id, a, b, c and s, and then `more`.
inline std::string table_of(const People& all, const std::string& more = "",
                            const std::function<std::string(const Person&)>& cells = {}) {
  std::string csv = "id,a,b,c,s" + more + "\n";
  for (const Person& one : all)
    csv +=
        fmt::format("P{},{},{:d}{}\n", one.number, one.features(), one.s, cells ? cells(one) : "");
  return csv;
}

// Only the columns a, b and c.
inline std::string features_of(const People& all) {
  std::string csv = "a,b,c\n";
  for (const Person& one : all) csv += one.features() + "\n";
  return csv;
}

inline double prevalence_of(const nlohmann::json& summary) {
  return summary.at("prevalence").at("estimate");
}

inline bool holds(const nlohmann::json& interval, double truth) {
  return interval.at(0) <= truth && truth <= interval.at(1);
}

inline std::string warnings_of(const nlohmann::json& result) {
  return result.at("warnings").dump();
}

}  // namespace propense::testing
