// Someone who fits a table of people in a folder, and fills in its review's sheets.
#pragma once

#include <sstream>

#include "people.hpp"

namespace propense::testing {

struct Reviewer : Workplace {
  People all = people(1500);

  void write_table() const {
    write("t.csv",
          table_of(all, ",side", [](const Person& one) { return one.c > 0 ? ",east" : ",west"; }));
  }
  nlohmann::json fit(const std::string& flags = "--id id") const {
    write_table();
    return run("propense fit t.csv --label s --out out " + flags);
  }
  nlohmann::json review(const std::string& flags = "") const {
    return run("propense review out " + flags);
  }

  static std::string sheet(int round) { return fmt::format("out/review/round-{}.csv", round); }
  std::vector<std::string> ids(int round) const { return columns_of(read(sheet(round))).at("id"); }
  const Person& person(const std::string& id) const {
    return *std::ranges::find(all, std::stoi(id.substr(1)), &Person::number);
  }
  bool is_positive(const std::string& id) const { return person(id).y; }

  // Answers the first rows truly, on a sheet that keeps only the ids. Returns how many are
  // positive.
  int fill(int round, std::size_t rows = 1000, const std::string& header = "id,verified",
           char mark = ',') const {
    std::string text = header + "\n";
    int found = 0;
    std::size_t line = 0;
    for (const auto& id : ids(round)) {
      const bool is_answered = line++ < rows;
      text += id + mark + (!is_answered ? "" : is_positive(id) ? "yes" : "no") + "\n";
      found += is_answered && is_positive(id) ? 1 : 0;
    }
    write(sheet(round), text);
    return found;
  }

  // Writes what `say` gives each line's person under `verified`, and leaves all else as it is.
  template <class Say>
  void write_in(int round, const Say& say) const {
    const auto columns = columns_of(read(sheet(round)));
    std::istringstream lines(read(sheet(round)));
    std::string text;
    std::string line;
    std::getline(lines, text);
    for (std::size_t k = 0; std::getline(lines, line); ++k) {
      const auto start = line.find(',') + 1;
      const auto features =
          columns.at("a")[k] + "," + columns.at("b")[k] + "," + columns.at("c")[k];
      const Person& one = *std::ranges::find(all, features, &Person::features);
      text += "\n" + line.replace(start, line.find(',', start) - start, say(one, k));
    }
    write(sheet(round), text + "\n");
  }
  void answer_all(int round) const {
    write_in(round, [](const Person& one, auto) { return one.y ? "yes" : "no"; });
  }

  double hidden() const {
    return static_cast<double>(
        std::ranges::count_if(all, [](const Person& one) { return one.y && !one.s; }));
  }
};

inline bool has_notice(const nlohmann::json& result, std::string_view code) {
  return std::ranges::any_of(result.at("notices"),
                             [&](const nlohmann::json& notice) { return notice["code"] == code; });
}

inline double width_of(const nlohmann::json& summary) {
  const auto& interval = summary.at("prevalence").at("interval");
  return interval.at(1).get<double>() - interval.at(0).get<double>();
}

}  // namespace propense::testing
