#include "ledger/roll.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ledger/edits.hpp"
#include "propense/errors.hpp"
#include "runtime/call.hpp"

namespace propense::ledger {

using fitting::Draw;
using fitting::Standing;

fitting::Draws draws_of(std::span<const Placed> placed) {
  std::map<std::int64_t, const Pick*> second_looks;
  fitting::Draws draws;
  for (const Placed& own : placed) {
    if (!own.is_second_look) draws.push_back(own.draw);
    for (std::size_t k = 0; own.is_second_look && k < own.picks.size(); ++k) {
      if (own.draw.picks[k].row != Draw::gone && is_class(own.picks[k]->verdict))
        second_looks[own.draw.picks[k].row] = own.picks[k];
    }
  }
  for (Draw& draw : draws) {
    for (auto& pick : draw.picks) {
      const auto found = second_looks.find(pick.row);
      if (found == second_looks.end()) continue;
      pick.first = std::exchange(pick.verdict, found->second->verdict);
      pick.second = found->second->before_settling();
    }
  }
  return draws;
}

std::int64_t place_of(const tables::Dataset& data, std::int64_t row) {
  return data.sampling ? data.sampling->places[row] : row;
}

std::optional<std::int64_t> row_at(const tables::Dataset& data, std::int64_t place) {
  if (place == Draw::gone) return std::nullopt;
  if (!data.sampling) return place < data.rows ? std::optional(place) : std::nullopt;
  const auto found = std::ranges::equal_range(data.sampling->places, place);
  if (found.empty()) return std::nullopt;
  return found.begin() - data.sampling->places.begin();
}

struct Roll::Snapshot {
  std::shared_ptr<const std::vector<Standing>> standing;
  double rows_gone = 0;
  // Labels seldom go. If most have, these are other rows under the same ids, or it is another
  // label.
  double labeled = 0, labels_lost = 0;
  bool shares_a_row = false;
  bool is_of_another_table() const { return labels_lost >= 5 && 2 * labels_lost > labeled; }
};

const Roll::Keyed& Roll::keyed(const Ledger& ledger, const std::string& text) {
  if (const auto found = by_identity_.find(text); found != by_identity_.end())
    return *found->second;
  const auto recall = [&] {
    RowIndex::Recalled recalled;
    const Entry* latest = nullptr;
    for (const Entry& draw : ledger.draws()) {
      if (ledger.identity_of(draw.snapshot) != text) continue;
      latest = &draw;
      for (const Pick& pick : draw.picks) {
        if (is_class(pick.verdict))
          (pick.verdict == Verdict::yes ? recalled.yes : recalled.no).insert(pick.row);
      }
    }
    if (latest == nullptr) return recalled;
    ledger.visit_keys(latest->snapshot, [&](RowKey key) {
      if ((key & 1) != 0) recalled.labeled.insert(key - 1);
    });
    return recalled;
  };
  const Identity identity = Identity::from_text(text);
  RowIndex index(read_keys(identity, table_, *pool_), recall);
  return *(by_identity_[text] = std::make_shared<Keyed>(Keyed{text, identity, std::move(index)}));
}

// Null for a draw from elsewhere whose columns this table lacks: its answers are not only here.
const Roll::Keyed* Roll::keyed_for(const Ledger& ledger, const Entry& draw) {
  try {
    return &keyed(ledger, ledger.identity_of(draw.snapshot));
  } catch (const InputError& error) {
    if (draw.origin != Origin::review) return nullptr;
    throw InputError(
        fmt::format("{}\nThe review knows its rows by the columns that they had when they were "
                    "drawn. Keep those in the table, in {} if they are no longer wanted, or fit "
                    "into another folder",
                    error.what(), runtime::setting("data.ignore")));
  }
}

const Roll::Keyed& Roll::current(const Ledger& ledger, const tables::Dataset& data) {
  if (current_ != nullptr) return *current_;
  const Identity wanted = Identity::of(data, table_, *pool_);
  for (const auto& [text, known] : by_identity_) {
    if (known->identity.is_like(wanted)) return *(current_ = known.get());
  }
  return *(current_ = &keyed(ledger, wanted.text()));
}

double Roll::bytes() const {
  double sum = 0;
  for (const auto& entry : by_identity_)
    sum += 12 * static_cast<double>(entry.second->index.rows());
  return sum;
}

std::vector<std::int64_t> Roll::picked_places(const Ledger& ledger) {
  std::set<std::int64_t> places;
  for (const Entry& draw : ledger.draws()) {
    const Keyed* rule = keyed_for(ledger, draw);
    for (std::size_t k = 0; rule != nullptr && k < draw.picks.size(); ++k) {
      for (const auto place : rule->index.places_of(draw.picks[k].row)) places.insert(place);
    }
  }
  return {places.begin(), places.end()};
}

std::map<std::int64_t, const RowIndex*> Roll::indexes_of(const Ledger& ledger,
                                                         std::span<const Placed> placed) {
  std::map<std::int64_t, const RowIndex*> indexes;
  for (const Placed& own : placed) {
    const auto snapshot = ledger.draws()[own.entry].snapshot;
    indexes[snapshot] = &keyed(ledger, ledger.identity_of(snapshot)).index;
  }
  return indexes;
}

std::vector<std::uint32_t> Roll::cohorts(const Ledger& ledger, std::span<const Placed> placed) {
  std::vector<std::uint32_t> cohort;
  for (const auto& entry : indexes_of(ledger, placed)) {
    const auto snapshot = entry.first;
    const RowIndex& index = *entry.second;
    std::vector<bool> was_there(index.rows());
    ledger.visit_keys(snapshot, [&](RowKey key) {
      for (const auto place : index.places_of(key & ~RowKey{1})) was_there[place] = true;
    });
    cohort.resize(index.rows());
    for (std::size_t place = 0; place < cohort.size(); ++place)
      cohort[place] = 3 * cohort[place] + (was_there[place] ? 1 : 0);
  }
  return cohort;
}

// Both are in the order of their keys.
Roll::Snapshot Roll::compare(const Ledger& ledger, std::int64_t snapshot, const RowIndex& index,
                             const tables::Dataset& data) const {
  const auto rows = data.sampling ? data.sampling->table_rows : data.rows;
  if (data.sampling ? rows != index.rows() : rows < index.rows())
    throw InputError(table_.source_name() + ": changed while it was being read; try again");
  Snapshot found;
  std::vector<Standing> standing(data.rows, Standing::absent);
  // A separate table of positives is stacked below.
  if (!data.sampling) std::fill(standing.begin() + index.rows(), standing.end(), Standing::labeled);
  auto next = index.order().begin();
  const auto end = index.order().end();
  RowKey last = 1;
  ledger.visit_keys(snapshot, [&](RowKey stored) {
    if (std::exchange(last, stored) == stored) return;  // a further row of a case
    const RowKey key = stored & ~RowKey{1};
    const Standing then = stored != key ? Standing::labeled : Standing::unlabeled;
    while (next != end && index.key_at(*next) < key) ++next;
    const bool is_there = next != end && index.key_at(*next) == key;
    found.shares_a_row = found.shares_a_row || is_there;
    found.rows_gone += !is_there && stored == key ? 1 : 0;
    std::optional<bool> is_labeled;
    for (auto place = next; place != end && index.key_at(*place) == key; ++place) {
      const auto row = row_at(data, *place);
      if (!row) continue;
      standing[*row] = std::max(standing[*row], then);
      is_labeled = is_labeled.value_or(false) || data.facts.label[*row] == 1;
    }
    if (then != Standing::labeled || !is_labeled) return;
    ++found.labeled;
    found.labels_lost += *is_labeled ? 0 : 1;
  });
  found.standing = std::make_shared<std::vector<Standing>>(std::move(standing));
  return found;
}

std::vector<Placed> Roll::place(const Ledger& ledger, const tables::Dataset& data) {
  const fitting::Draws columns = fitting::draws_in(data);
  std::map<std::int64_t, Snapshot> snapshots;
  std::vector<Placed> all;
  for (std::size_t k = 0; k < ledger.draws().size(); ++k) {
    const Entry& entry = ledger.draws()[k];
    if (entry.picks.empty() && entry.is_on_screen) continue;  // it only set a goal
    const bool is_column = entry.origin >= Origin::verified;
    const Draw* column =
        columns.empty() ? nullptr : &columns[entry.origin == Origin::known ? 0 : 1];
    if (is_column &&
        (column == nullptr || column->picks.empty() || column->chances != entry.chances))
      continue;
    const Keyed* rule = keyed_for(ledger, entry);
    if (rule == nullptr) continue;
    if (!snapshots.contains(entry.snapshot))
      snapshots[entry.snapshot] = compare(ledger, entry.snapshot, rule->index, data);
    const Snapshot& snapshot = snapshots[entry.snapshot];
    if (snapshot.is_of_another_table() && entry.origin != Origin::review) continue;
    if (snapshot.is_of_another_table()) {
      throw InputError(fmt::format(
          "{}: {} of the {} rows that were labeled in round {} of the review are not labeled now, "
          "so its answers seem to be of other rows, or of another label; fit into another folder",
          table_.source_name(), snapshot.labels_lost, snapshot.labeled, entry.round));
    }

    Placed& placed = all.emplace_back(Placed{
        k, {entry.chances, !is_column, {}, snapshot.standing, snapshot.rows_gone, entry.goal}});
    placed.draw.least_chance = entry.least_chance;
    placed.draw.recall = entry.recall;
    placed.is_second_look = entry.goal == second_look;
    const auto is_marked = [&](std::int64_t row, double chance) {
      const auto found = std::ranges::equal_range(column->picks, row, {}, &Draw::Pick::row);
      return !found.empty() && found[0].chance == chance;
    };
    for (const Pick& pick : entry.picks) {
      // Of a case, the row that was shown.
      std::int64_t place = Draw::gone;
      int best = -1;
      for (const auto candidate : rule->index.places_of(pick.row)) {
        const auto row = row_at(data, candidate);
        const int fit = !row ? 0
                             : (is_column && is_marked(*row, pick.chance) ? 4 : 0) +
                                   (data.id(*row) == pick.name ? 2 : 0) +
                                   (data.facts.label[*row] == 0 ? 1 : 0);
        if (fit > best) std::tie(best, place) = std::pair(fit, candidate);
      }
      const auto row = row_at(data, place);
      if (is_column && place != Draw::gone && !(row && is_marked(*row, pick.chance))) continue;
      placed.draw.picks.push_back({.row = row.value_or(Draw::gone),
                                   .chance = pick.chance,
                                   .verdict = pick.verdict,
                                   .least_chance = pick.least_chance});
      placed.picks.push_back(&pick);
      placed.places.push_back(place);
    }
  }
  const auto is_round = [&](const Placed& own) {
    return ledger.draws()[own.entry].origin == Origin::review;
  };
  if (std::ranges::any_of(all, is_round) &&
      std::ranges::none_of(snapshots, [](const auto& one) { return one.second.shares_a_row; })) {
    throw InputError(fmt::format(
        "{}: has none of the rows that the review drew from; if their ids have changed, write them "
        "as before, and otherwise fit into another folder",
        table_.source_name()));
  }
  return all;
}

void Roll::add_draw(Ledger& ledger, const tables::Dataset& data, Entry draw,
                    std::span<const std::int64_t> places, const Then& then) {
  const auto& [text, identity, index] = current(ledger, data);
  for (std::size_t k = 0; k < places.size(); ++k) {
    Pick& pick = draw.picks[k];
    pick.row = places[k] != Draw::gone ? index.key_at(places[k]) : identity.key_of(pick.name);
  }
  draw.snapshot = add_snapshot(ledger, data, then);
  ledger.add(std::move(draw));
}

std::int64_t Roll::add_snapshot(Ledger& ledger, const tables::Dataset& data, const Then& then) {
  const auto& [text, identity, index] = current(ledger, data);
  // Where rows are known by their cells, an edit makes a new row.
  const bool has_cells = identity.is_enough && !data.sampling;
  const auto cells = has_cells ? digest_of_cells(index, data) : 0;
  const auto snapshot = ledger.add_snapshot(text, cells, [&, &index = index](const auto& visit) {
    for (const auto place : index.order()) {
      // Only a table that is held whole can have its labels from elsewhere.
      const bool is_labeled =
          data.sampling ? index.is_labeled(place) : data.facts.label.at(place) == 1;
      Standing standing = is_labeled ? Standing::labeled : Standing::unlabeled;
      if (then) standing = then(place, standing);
      if (standing != Standing::absent)
        visit(index.key_at(place) | (standing == Standing::labeled ? 1 : 0));
    }
  });
  if (has_cells) remember_cells(ledger, snapshot, index, data);
  return snapshot;
}

std::set<std::string> Roll::edited_columns(const Ledger& ledger, std::span<const Placed> placed,
                                           const tables::Dataset& data) {
  return edited_after_checks(ledger, placed, indexes_of(ledger, placed), data);
}

}  // namespace propense::ledger
