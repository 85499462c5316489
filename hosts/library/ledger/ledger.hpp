// Every draw and every answer of a study. It only grows: a change is a new entry. It knows rows by
// their keys, never by their places, so it outlasts any change to the table.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "fitting/draws.hpp"
#include "ledger/database.hpp"

namespace propense::ledger {

using fitting::is_class;
using fitting::Verdict;
const std::string& name_of(Verdict verdict);
// Throws InputError for another name.
Verdict verdict_named(std::string_view name);

// What tells a row from the others. The lowest bit is free, and set where a row is labeled.
using RowKey = std::uint64_t;

struct Answer {
  Verdict verdict = Verdict::blank;  // blank for a note alone
  std::string note{}, reviewer{};
  std::string source{};  // the name of its sheet or column
  bool operator==(const Answer&) const = default;
};

struct Pick {
  RowKey row = 0;
  std::string name{};  // its id, or else its number, when it was drawn
  double chance = 1;
  std::string key{};                          // of this pick, on sheets; the ledger gives it
  Verdict verdict = Verdict::blank;           // the latest
  std::map<std::string, Answer> by_source{};  // the latest from each
};

// Who made a draw: a review here, or someone else, whose answers came on a sheet or in a column.
enum class Origin : std::uint8_t { review, sheet, verified, known };

// The goal of a round whose rows were answered before.
inline constexpr const char* second_look = "second_look";

struct Entry {
  Origin origin = Origin::review;
  fitting::Draw::Chances chances = fitting::Draw::Chances::stated;
  std::int64_t round = 0;  // of a review, from 1
  std::string goal = "estimate";
  std::vector<Pick> picks{};
  std::int64_t snapshot = 0;            // of the table when it was made
  double least_chance = 0, recall = 0;  // as in fitting::Draw
};

// Whether the text has the form of a pick's key: letters that no spreadsheet takes for a number.
bool is_key(std::string_view text);

class Ledger {
 public:
  // Opens or makes the file; in memory if the path is empty. Nothing is on disk until commit().
  explicit Ledger(const std::filesystem::path& file = {});
  void commit();

  std::string image() const { return database_.image(); }
  // Adds all that the ledger with this image has, and this one lacks.
  void merge(std::string_view image);

  const std::vector<Entry>& draws() const { return draws_; }
  std::int64_t next_round() const;
  const Pick* find(const std::string& key) const;  // null if there is none
  void add(Entry draw);
  void add(const std::string& key, const Answer& answer);

  // A snapshot is the rule that gives rows their keys, and all the keys in ascending order.
  using Keys = std::function<void(const std::function<void(RowKey)>& visit)>;
  std::int64_t add_snapshot(const std::string& identity, const Keys& keys);
  std::string identity_of(std::int64_t snapshot) const;
  void visit_keys(std::int64_t snapshot, const std::function<void(RowKey)>& visit) const;

  // What the fit with this digest found from the labels alone, which a review does not repeat.
  void add_findings(std::uint64_t fit, const std::string& findings);
  std::optional<std::string> findings_of(std::uint64_t fit) const;

 private:
  void require_version(const char* query) const;
  void load();
  void list(Entry draw);
  void list(const std::string& key, const Answer& answer);

  Database database_;
  std::vector<Entry> draws_;
  std::unordered_map<std::string, std::pair<std::size_t, std::size_t>> place_of_;  // by key
};

}  // namespace propense::ledger
