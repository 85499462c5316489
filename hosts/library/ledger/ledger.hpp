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

  const std::string& speaker() const { return reviewer.empty() ? source : reviewer; }
  bool operator==(const Answer&) const = default;
};

// An answer as the ledger has it.
struct Said : Answer {
  std::int64_t number = 0;  // among all its answers, from 1
  std::string time{};
};

// The sources of answers from the screen: a reviewer's own, and one that settles a conflict.
inline constexpr const char* on_screen = "the screen";
inline constexpr const char* settlement = "a settlement";

struct Pick {
  RowKey row = 0;
  std::string name{};  // its id, or else its number, when it was drawn
  double chance = 1;
  double least_chance = 0;           // as in fitting::Draw::Pick
  std::string handed_to{};           // on the screen, at first
  std::string key{};                 // of this pick, on sheets; the ledger gives it
  Verdict verdict = Verdict::blank;  // the latest
  std::vector<Said> said{};          // in order, less what was taken back

  const Said* latest_from(std::string_view source) const;  // null if it said nothing
  Verdict before_settling() const;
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
  bool is_on_screen = false;            // and so on no sheet
  std::int64_t id = 0;                  // the ledger gives it
};

// Whether the text has the form of a pick's key: letters that no spreadsheet takes for a number.
bool is_key(std::string_view text);

class Ledger {
 public:
  // Opens or makes the file; in memory if the path is empty. Nothing is on disk until commit(), and
  // until then no other program can write to it.
  explicit Ledger(const std::filesystem::path& file = {});
  void commit();
  // Before any further change. Returns whether another program has written since the commit, which
  // is then read. Throws Database::Busy if one still does after so long.
  bool resume(std::chrono::milliseconds patience);
  // Undoes all since the commit.
  void roll_back();

  std::string image() const { return database_.image(); }
  // Adds all that the ledger with this image has, and this one lacks.
  void merge(std::string_view image);
  // For a copy in memory: goes by the original's later draws and answers, without storing them.
  void follow(std::vector<Entry> draws);

  const std::vector<Entry>& draws() const { return draws_; }
  std::int64_t next_round() const;
  const Pick* find(const std::string& key) const;  // null if there is none
  void add(Entry draw);
  const Pick& add_to_last_draw(Pick pick);
  void add(const std::string& key, const Answer& answer);
  // Takes back that reviewer's latest answer to the pick.
  void withdraw(const std::string& key, const std::string& reviewer);

  // What makes a case positive, in the words that were last given for it.
  std::string criteria() const;
  void set_criteria(const std::string& text);

  // A snapshot is the rule that gives rows their keys, and all the keys in ascending order. Another
  // digest of the cells makes another snapshot.
  using Keys = std::function<void(const std::function<void(RowKey)>& visit)>;
  std::int64_t add_snapshot(const std::string& identity, std::uint64_t cells, const Keys& keys);
  std::string identity_of(std::int64_t snapshot) const;
  void visit_keys(std::int64_t snapshot, const std::function<void(RowKey)>& visit) const;

  // Of a column's cells when the snapshot was made.
  void add_checksums(std::int64_t snapshot, const std::string& column, std::string_view checksums);
  std::optional<std::string> checksums_of(std::int64_t snapshot, const std::string& column) const;

  // What the fit with this digest found from the labels alone, which a review does not repeat.
  void add_findings(std::uint64_t fit, const std::string& findings);
  std::optional<std::string> findings_of(std::uint64_t fit) const;

 private:
  void require_version(const char* query) const;
  void load();
  void list(Entry draw);
  void list_new_answers();
  std::int64_t data_version() const;

  Database database_;
  std::int64_t data_version_ = 0, last_answer_ = 0;
  std::vector<Entry> draws_;
  std::unordered_map<std::string, std::pair<std::size_t, std::size_t>> place_of_;  // by key
};

}  // namespace propense::ledger
