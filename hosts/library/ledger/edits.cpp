#include "ledger/edits.hpp"

#include <algorithm>
#include <cmath>

#include "propense/random.hpp"

namespace propense::ledger {
namespace {

// A row or a case of the snapshot.
struct Unit {
  RowKey key = 0;
  bool was_labeled = false;
  std::size_t position = 0;              // among the snapshot's distinct keys
  std::span<const std::int64_t> rows{};  // that are held now

  // Two bits, which show three changes in four. The key makes each row miss other changes.
  unsigned checksum(std::uint64_t cell) const { return mix_bits(key ^ cell) & 3; }
  std::size_t byte() const { return position / 4; }
  std::size_t shift() const { return 2 * (position % 4); }
};

// The units that the table still has.
struct Units {
  std::vector<std::int64_t> rows;  // by key
  std::vector<Unit> all;
  std::size_t bytes = 0;  // of a column's checksums

  Units(const Ledger& ledger, std::int64_t snapshot, const RowIndex& index,
        const tables::Dataset& data) {
    for (const auto place : index.order()) {
      if (const auto row = row_at(data, place)) rows.push_back(*row);
    }
    const auto key_at = [&](auto row) { return index.key_at(place_of(data, *row)); };
    auto next = rows.begin();
    std::size_t count = 0;
    RowKey last = 1;
    ledger.visit_keys(snapshot, [&](RowKey stored) {
      const RowKey key = stored & ~RowKey{1};
      if (std::exchange(last, key) == key) return;
      while (next != rows.end() && key_at(next) < key) ++next;
      const auto first = next;
      while (next != rows.end() && key_at(next) == key) ++next;
      if (next != first) all.push_back({key, stored != key, count, {first, next}});
      ++count;
    });
    bytes = (count + 3) / 4;
  }
};

struct Changes {
  double units = 0;
  std::map<std::uint64_t, double> by_new_cell;

  // Corrections and new measurements are few, or scatter over many values. Chernoff's bound.
  bool is_beyond(double usual) const {
    constexpr double least_share = 0.1, too_unlikely = 14;
    double share = 0;
    for (const auto& [cell, count] : by_new_cell) share = std::max(share, count / units);
    if (share < least_share || share <= 2 * usual) return false;
    const double of_rest = share < 1 ? (1 - share) * std::log((1 - share) / (1 - usual)) : 0;
    return units * (share * std::log(share / usual) + of_rest) > too_unlikely;
  }
};

std::vector<std::uint64_t> prints_of(const tables::Column& column, std::int64_t rows) {
  std::vector<std::uint64_t> prints(rows);
  add_fingerprints(column, prints);
  return prints;
}

struct Check {
  Verdict verdict = Verdict::blank;
  std::int64_t snapshot = 0;  // of its draw
};

// A snapshot's units, less those that were drawn from another snapshot.
struct Groups {
  std::vector<Unit> found, cleared, labeled, unlabeled;

  Groups(std::int64_t snapshot, const Units& units, std::span<const Check> checks) {
    for (const Unit& unit : units.all) {
      Check check;
      for (const auto row : unit.rows) check = is_class(checks[row].verdict) ? checks[row] : check;
      if (!is_class(check.verdict)) {
        (unit.was_labeled ? labeled : unlabeled).push_back(unit);
      } else if (check.snapshot == snapshot) {
        (check.verdict == Verdict::yes ? found : cleared).push_back(unit);
      }
    }
  }
};

// One column's changes, over all snapshots.
struct Edits {
  Changes found, cleared;
  double usual = 0;  // the highest rate among rows that nobody checked

  void add(const Groups& groups, std::string_view checksums, std::span<const std::uint64_t> cells) {
    const auto is_changed = [&](const Unit& unit) {
      const unsigned then = static_cast<unsigned char>(checksums[unit.byte()]) >> unit.shift() & 3;
      return std::ranges::none_of(unit.rows,
                                  [&](auto row) { return unit.checksum(cells[row]) == then; });
    };
    bool has_changed = false;
    const auto count = [&](std::span<const Unit> group, Changes& changes) {
      changes.units += static_cast<double>(group.size());
      for (const Unit& unit : group) {
        if (!is_changed(unit)) continue;
        ++changes.by_new_cell[cells[unit.rows.front()]];
        has_changed = true;
      }
    };
    count(groups.found, found);
    count(groups.cleared, cleared);
    if (!has_changed) return;
    // Positives may change more often by nature, but then the labeled ones do too.
    double others = 1;
    for (const auto* group : {&groups.labeled, &groups.unlabeled}) {
      const auto size = static_cast<double>(group->size());
      const auto changed = static_cast<double>(std::ranges::count_if(*group, is_changed));
      usual = std::max(usual, changed / std::max(size, 1.0));
      others += size;
    }
    usual = std::max(usual, 1 / others);
  }
};

}  // namespace

std::uint64_t digest_of_cells(const RowIndex& index, const tables::Dataset& data) {
  std::vector<std::uint64_t> prints(data.rows);
  for (const tables::Column& column : data.features.columns) add_fingerprints(column, prints);
  std::uint64_t digest = 0;
  for (const auto place : index.order()) digest += mix_bits(index.key_at(place) ^ prints.at(place));
  return digest;
}

void remember_cells(Ledger& ledger, std::int64_t snapshot, const RowIndex& index,
                    const tables::Dataset& data) {
  std::optional<Units> units;
  for (const tables::Column& column : data.features.columns) {
    if (ledger.checksums_of(snapshot, column.name)) continue;
    if (!units) units.emplace(ledger, snapshot, index, data);
    const auto cells = prints_of(column, data.rows);
    std::string checksums(units->bytes, '\0');
    for (const Unit& unit : units->all) {
      char& byte = checksums[unit.byte()];
      byte = static_cast<char>(byte | unit.checksum(cells[unit.rows.front()]) << unit.shift());
    }
    ledger.add_checksums(snapshot, column.name, checksums);
  }
}

std::set<std::string> edited_after_checks(const Ledger& ledger, std::span<const Placed> placed,
                                          const std::map<std::int64_t, const RowIndex*>& indexes,
                                          const tables::Dataset& data) {
  if (placed.empty()) return {};
  std::vector<Check> checks(data.rows);
  for (const Placed& own : placed) {
    for (const auto& pick : own.draw.picks) {
      if (pick.row == fitting::Draw::gone || !is_class(pick.verdict)) continue;
      if (!is_class(checks[pick.row].verdict))
        checks[pick.row].snapshot = ledger.draws()[own.entry].snapshot;
      checks[pick.row].verdict = pick.verdict;
    }
  }
  std::map<std::string, Edits> by_column;
  for (const auto& [snapshot, index] : indexes) {
    std::optional<Units> units;
    std::optional<Groups> groups;
    for (const tables::Column& column : data.features.columns) {
      const auto checksums = ledger.checksums_of(snapshot, column.name);
      if (!checksums) continue;
      if (!groups) groups.emplace(snapshot, units.emplace(ledger, snapshot, *index, data), checks);
      if (checksums->size() != units->bytes)
        throw InputError("the ledger is damaged: its checksums do not match its rows");
      by_column[column.name].add(*groups, *checksums, prints_of(column, data.rows));
    }
  }
  std::set<std::string> edited;
  for (const auto& [name, edits] : by_column) {
    if (edits.found.is_beyond(edits.usual) || edits.cleared.is_beyond(edits.usual))
      edited.insert(name);
  }
  return edited;
}

}  // namespace propense::ledger
