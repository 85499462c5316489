#include "ledger/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"

namespace propense::ledger {
namespace {

// docs/formats.md describes these tables.
constexpr std::int64_t ledger_version = 1;
constexpr const char* schema = R"(
  PRAGMA user_version = 1;
  CREATE TABLE snapshots(id INTEGER PRIMARY KEY, identity TEXT NOT NULL);
  CREATE TABLE snapshot_keys(snapshot INTEGER, part INTEGER, keys BLOB NOT NULL,
                             PRIMARY KEY (snapshot, part));
  CREATE TABLE draws(number INTEGER PRIMARY KEY, id INTEGER UNIQUE, origin TEXT, chances TEXT,
                     round INTEGER, goal TEXT, snapshot INTEGER, least_chance REAL, recall REAL,
                     on_screen INTEGER, time TEXT DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')));
  CREATE TABLE picks(draw INTEGER, place INTEGER, key TEXT, row INTEGER, name TEXT, chance REAL,
                     least_chance REAL, handed_to TEXT, PRIMARY KEY (draw, place)) WITHOUT ROWID;
  CREATE TABLE answers(number INTEGER PRIMARY KEY, key TEXT, verdict TEXT, note TEXT, reviewer TEXT,
                       source TEXT, time TEXT DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')));
  CREATE TABLE criteria(time TEXT PRIMARY KEY DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')), text TEXT);
  CREATE TABLE fits(id INTEGER PRIMARY KEY, findings TEXT);
)";

// A ledger may lack this one.
std::string table_of_cells(std::string_view database) {
  return fmt::format(
      "CREATE TABLE IF NOT EXISTS {}.snapshot_cells(snapshot INTEGER, name TEXT, "
      "checksums BLOB NOT NULL, PRIMARY KEY (snapshot, name))",
      database);
}

constexpr const char* merging = R"(
  INSERT OR IGNORE INTO snapshots SELECT * FROM other.snapshots;
  INSERT OR IGNORE INTO snapshot_keys SELECT * FROM other.snapshot_keys;
  INSERT OR IGNORE INTO snapshot_cells SELECT * FROM other.snapshot_cells;
  INSERT OR IGNORE INTO draws
    SELECT NULL, id, origin, chances, round, goal, snapshot, least_chance, recall, on_screen, time
    FROM other.draws ORDER BY number;
  INSERT OR IGNORE INTO picks SELECT * FROM other.picks;
  INSERT INTO answers(key, verdict, note, reviewer, source, time)
    SELECT key, verdict, note, reviewer, source, time FROM other.answers
    WHERE (key, verdict, note, reviewer, source, time) NOT IN
      (SELECT key, verdict, note, reviewer, source, time FROM main.answers) ORDER BY number;
  INSERT OR IGNORE INTO criteria SELECT * FROM other.criteria;
  INSERT OR REPLACE INTO fits SELECT * FROM other.fits;
)";

constexpr const char* new_answer =
    "INSERT INTO main.answers(key, verdict, note, reviewer, source) VALUES (?, ?, ?, ?, ?)";

// Each in the order of its enumeration.
const std::vector<std::string> verdicts{"", "no", "yes", "unsure"};
const std::vector<std::string> origins{"review", "sheet", "verified", "known"};
const std::vector<std::string> kinds_of_chance{"stated", "equal", "none", "in_turn"};
// In the place of a verdict.
constexpr std::string_view withdrawn = "withdrawn";

template <class Enum>
Enum named(const std::vector<std::string>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw InputError("the record of a review has the unknown word " + runtime::in_quotes(name));
}

// Without vowels, a key spells no word, and no spreadsheet takes it for a month or corrects it.
constexpr std::string_view key_letters = "bcdfghjklmnpqrstvwxz";
constexpr std::size_t key_length = 11;

std::string key_from(std::uint64_t bits) {
  std::string key = "k";
  for (; key.size() < key_length; bits /= key_letters.size())
    key += key_letters[bits % key_letters.size()];
  return key;
}

std::int64_t stored(std::uint64_t bits) { return std::bit_cast<std::int64_t>(bits); }

}  // namespace

const std::string& name_of(Verdict verdict) { return verdicts[static_cast<int>(verdict)]; }
Verdict verdict_named(std::string_view name) { return named<Verdict>(verdicts, name); }

bool is_key(std::string_view text) {
  return text.size() == key_length && text[0] == 'k' &&
         text.find_first_not_of(key_letters) == std::string_view::npos;
}

const Said* Pick::latest_from(std::string_view source) const {
  const auto found = std::ranges::find(said.rbegin(), said.rend(), source, &Said::source);
  return found == said.rend() ? nullptr : &*found;
}

Verdict Pick::before_settling() const {
  Verdict own = verdict;
  for (const Said& answer : said) {
    if (answer.source != settlement && answer.verdict != Verdict::blank) own = answer.verdict;
  }
  return own;
}

Ledger::Ledger(const std::filesystem::path& file) : database_(file) {
  database_.run_script("ATTACH ':memory:' AS other; BEGIN IMMEDIATE");
  if (!database_.query("SELECT 1 FROM sqlite_schema").next()) database_.run_script(schema);
  require_version("PRAGMA main.user_version");
  database_.run_script(table_of_cells("main").c_str());
  load();
}

void Ledger::require_version(const char* query) const {
  auto version = database_.query(query);
  if (version.next() && version.integer(0) == ledger_version) return;
  throw InputError(database_.name() + (version.integer(0) > ledger_version
                                           ? ": is from a newer Propense"
                                           : ": is not the ledger of a review"));
}

void Ledger::commit() { database_.run_script("COMMIT"); }

bool Ledger::resume(std::chrono::milliseconds patience) {
  if (!database_.begin(patience) || data_version() == data_version_) return false;
  load();
  return true;
}

void Ledger::roll_back() {
  database_.roll_back();
  data_version_ = -1;  // if this fails too, resume() tries again
  load();
}

std::int64_t Ledger::data_version() const {
  auto row = database_.query("PRAGMA main.data_version");
  row.next();
  return row.integer(0);
}

void Ledger::merge(std::string_view image) {
  database_.run_script("COMMIT");
  database_.load_image("other", image);
  database_.run_script("BEGIN IMMEDIATE");
  require_version("PRAGMA other.user_version");
  database_.run_script(table_of_cells("other").c_str());
  database_.run_script(merging);
  load();
}

void Ledger::follow(std::vector<Entry> draws) {
  draws_.clear();
  for (Entry& draw : draws) list(std::move(draw));
}

void Ledger::load() {
  draws_.clear();
  place_of_.clear();
  const auto require_share = [&](double share, double least) {
    if (share < least || share > 1)
      throw InputError(database_.name() + ": is damaged: a chance is not a probability");
    return share;
  };
  for (auto row = database_.query(
           "SELECT origin, chances, round, goal, snapshot, least_chance, recall, on_screen, id "
           "FROM main.draws ORDER BY number");
       row.next();) {
    Entry draw{named<Origin>(origins, row.text(0)),
               named<fitting::Draw::Chances>(kinds_of_chance, row.text(1)),
               row.integer(2),
               row.text(3),
               {},
               row.integer(4),
               require_share(row.number(5), 0),
               require_share(row.number(6), 0),
               row.integer(7) != 0,
               row.integer(8)};
    for (auto pick = database_.query("SELECT row, name, chance, least_chance, handed_to, key "
                                     "FROM main.picks WHERE draw = ? ORDER BY place",
                                     {draw.id});
         pick.next();) {
      draw.picks.push_back({std::bit_cast<RowKey>(pick.integer(0)), pick.text(1),
                            require_share(pick.number(2), std::numeric_limits<double>::min()),
                            require_share(pick.number(3), 0), pick.text(4), pick.text(5)});
    }
    list(std::move(draw));
  }
  last_answer_ = 0;
  list_new_answers();
  data_version_ = data_version();
}

void Ledger::list(Entry draw) {
  for (std::size_t k = 0; k < draw.picks.size(); ++k)
    place_of_[draw.picks[k].key] = {draws_.size(), k};
  draws_.push_back(std::move(draw));
}

void Ledger::list_new_answers() {
  for (auto row = database_.query("SELECT number, key, verdict, note, reviewer, source, time "
                                  "FROM main.answers WHERE number > ? ORDER BY number",
                                  {last_answer_});
       row.next();) {
    last_answer_ = row.integer(0);
    const auto found = place_of_.find(row.text(1));
    if (found == place_of_.end()) continue;
    Pick& pick = draws_[found->second.first].picks[found->second.second];
    if (row.text(2) != withdrawn) {
      pick.said.push_back({{verdict_named(row.text(2)), row.text(3), row.text(4), row.text(5)},
                           last_answer_,
                           row.text(6)});
    } else {
      const auto last = std::find_if(pick.said.rbegin(), pick.said.rend(), [&](const Said& own) {
        return own.reviewer == row.text(4) && own.verdict != Verdict::blank;
      });
      if (last != pick.said.rend()) pick.said.erase(std::prev(last.base()));
    }
    pick.verdict = Verdict::blank;
    for (const Said& answer : pick.said) {
      if (answer.verdict != Verdict::blank) pick.verdict = answer.verdict;
    }
  }
}

std::int64_t Ledger::next_round() const {
  std::int64_t last = 0;
  for (const Entry& draw : draws_) last = draw.picks.empty() ? last : std::max(last, draw.round);
  return last + 1;
}

const Pick* Ledger::find(const std::string& key) const {
  const auto found = place_of_.find(key);
  return found == place_of_.end() ? nullptr
                                  : &draws_[found->second.first].picks[found->second.second];
}

// A draw's id follows from its content, so that two copies of a ledger can be merged. One that is
// made in turn has none as yet.
void Ledger::add(Entry draw) {
  const std::string& origin = origins[static_cast<int>(draw.origin)];
  const std::string& chances = kinds_of_chance[static_cast<int>(draw.chances)];
  std::uint64_t id = derive_seed(draw.snapshot, origin + chances, draws_.size());
  for (const Pick& pick : draw.picks) id = mix_bits(id ^ pick.row);
  if (draw.chances == fitting::Draw::Chances::in_turn) id ^= mix_bits(std::random_device()());
  draw.id = stored(id);
  database_.run(
      "INSERT INTO main.draws(id, origin, chances, round, goal, snapshot, least_chance, recall, "
      "on_screen) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {draw.id, origin, chances, draw.round, draw.goal, draw.snapshot, draw.least_chance,
       draw.recall, std::int64_t{draw.is_on_screen ? 1 : 0}});
  auto picks = std::exchange(draw.picks, {});
  draws_.push_back(std::move(draw));
  for (Pick& pick : picks) add_to_last_draw(std::move(pick));
}

const Pick& Ledger::add_to_last_draw(Pick pick) {
  Entry& draw = draws_.back();
  const std::int64_t place = std::ssize(draw.picks);
  pick.key = key_from(derive_seed(std::bit_cast<std::uint64_t>(draw.id), "key", place));
  database_.run("INSERT INTO main.picks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                {draw.id, place, pick.key, stored(pick.row), pick.name, pick.chance,
                 pick.least_chance, pick.handed_to});
  place_of_[pick.key] = {draws_.size() - 1, place};
  return draw.picks.emplace_back(std::move(pick));
}

void Ledger::add(const std::string& key, const Answer& answer) {
  database_.run(new_answer,
                {key, name_of(answer.verdict), answer.note, answer.reviewer, answer.source});
  list_new_answers();
}

void Ledger::withdraw(const std::string& key, const std::string& reviewer) {
  database_.run(new_answer, {key, withdrawn, "", reviewer, on_screen});
  list_new_answers();
}

std::string Ledger::criteria() const {
  auto row = database_.query("SELECT text FROM main.criteria ORDER BY time DESC");
  return row.next() ? row.text(0) : "";
}

void Ledger::set_criteria(const std::string& text) {
  if (text != criteria()) database_.run("REPLACE INTO main.criteria(text) VALUES (?)", {text});
}

std::int64_t Ledger::add_snapshot(const std::string& identity, std::uint64_t cells,
                                  const Keys& keys) {
  std::uint64_t digest = derive_seed(0, identity) + cells;
  keys([&](RowKey key) { digest += mix_bits(key); });
  const std::int64_t id = stored(digest);
  if (database_.query("SELECT 1 FROM main.snapshots WHERE id = ?", {id}).next()) return id;
  database_.run("INSERT INTO main.snapshots VALUES (?, ?)", {id, identity});
  constexpr std::size_t part_bytes = 1 << 20;
  std::string bytes;
  std::int64_t part = 0;
  const auto write = [&] {
    database_.run("INSERT INTO main.snapshot_keys VALUES (?, ?, ?)",
                  {id, part++, Database::Blob{bytes}});
    bytes.clear();
  };
  keys([&](RowKey key) {
    if (bytes.size() == part_bytes) write();
    bytes.append(reinterpret_cast<const char*>(&key), sizeof key);
  });
  write();
  return id;
}

std::string Ledger::identity_of(std::int64_t snapshot) const {
  auto row = database_.query("SELECT identity FROM main.snapshots WHERE id = ?", {snapshot});
  if (!row.next()) throw InputError(database_.name() + ": is damaged: a draw has no snapshot");
  return row.text(0);
}

void Ledger::visit_keys(std::int64_t snapshot, const std::function<void(RowKey)>& visit) const {
  for (auto row = database_.query(
           "SELECT keys FROM main.snapshot_keys WHERE snapshot = ? ORDER BY part", {snapshot});
       row.next();) {
    const std::string bytes = row.text(0);
    for (std::size_t at = 0; at + sizeof(RowKey) <= bytes.size(); at += sizeof(RowKey)) {
      RowKey key = 0;
      std::memcpy(&key, &bytes[at], sizeof key);
      visit(key);
    }
  }
}

void Ledger::add_checksums(std::int64_t snapshot, const std::string& column,
                           std::string_view checksums) {
  database_.run("INSERT INTO main.snapshot_cells VALUES (?, ?, ?)",
                {snapshot, column, Database::Blob{checksums}});
}

std::optional<std::string> Ledger::checksums_of(std::int64_t snapshot,
                                                const std::string& column) const {
  auto row =
      database_.query("SELECT checksums FROM main.snapshot_cells WHERE snapshot = ? AND name = ?",
                      {snapshot, column});
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

void Ledger::add_findings(std::uint64_t fit, const std::string& findings) {
  database_.run("INSERT OR REPLACE INTO main.fits VALUES (?, ?)", {stored(fit), findings});
}

std::optional<std::string> Ledger::findings_of(std::uint64_t fit) const {
  auto row = database_.query("SELECT findings FROM main.fits WHERE id = ?", {stored(fit)});
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

}  // namespace propense::ledger
