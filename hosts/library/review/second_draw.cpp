// Rows with one first answer in one draw have one chance. By Neyman's rule it follows how many rows
// they stand for, and how far their class is in doubt.
#include "review/second_draw.hpp"

#include <algorithm>
#include <set>

#include "propense/random.hpp"

namespace propense::review {

void draw_second_look(const Pool& pool, std::span<const ledger::Placed> draws, std::int64_t rows,
                      bool is_on_screen, std::uint64_t seed, Notices& notices) {
  const fitting::Fit& fit = pool.fit;
  using fitting::Draw;
  // A first yes is wrong more often than a first no, as positives are the fewer.
  constexpr std::array<double, 2> doubt{1, 2};
  std::set<std::int64_t> taken{Draw::gone};
  for (const ledger::Placed& placed : draws) {
    for (std::size_t k = 0; placed.is_second_look && k < placed.picks.size(); ++k)
      taken.insert(placed.draw.picks[k].row);
  }
  struct Cell {
    std::vector<std::int64_t> rows{};
    double worth = 0;
    std::size_t drawn = 0;
  };
  Random random(derive_seed(seed, "second look", pool.ledger.next_round()));
  std::vector<Cell> cells;
  for (const Draw& draw : fit.draws) {
    cells.resize(cells.size() + 2);
    for (const auto& pick : draw.picks) {
      if (!fitting::is_class(pick.verdict) || !fit.checks || !taken.insert(pick.row).second ||
          fit.data.facts.label[pick.row] == 1)
        continue;
      const int first = pick.verdict == fitting::Verdict::yes ? 1 : 0;
      Cell& cell = cells[cells.size() - 2 + first];
      cell.rows.push_back(pick.row);
      cell.worth += doubt[first] * fit.design.counts()[pick.row] *
                    (1 + std::max(0.0, fit.checks->reach[pick.row]));
    }
  }
  for (Cell& cell : cells) random.shuffle(cell.rows);

  // Each further row goes where it takes most from the variance, which is the sum of worth^2 /
  // drawn.
  const auto gain = [](const Cell& cell) {
    const auto drawn = static_cast<double>(cell.drawn);
    return cell.drawn == cell.rows.size() ? -1
                                          : cell.worth * cell.worth / ((drawn + 0.1) * (drawn + 1));
  };
  std::vector<std::pair<std::int64_t, const Cell*>> picked;
  while (std::ssize(picked) < rows && !cells.empty()) {
    Cell& cell = *std::ranges::max_element(cells, {}, gain);
    if (gain(cell) < 0) break;
    picked.emplace_back(cell.rows[cell.drawn++], &cell);
  }
  if (picked.empty()) return notices.push_back({"no_answers_left", {}});
  random.shuffle(picked);
  ledger::Entry round{
      .round = pool.ledger.next_round(), .goal = ledger::second_look, .is_on_screen = is_on_screen};
  std::vector<std::int64_t> places;
  for (const auto& [row, cell] : picked) {
    const double chance = static_cast<double>(cell->drawn) / static_cast<double>(cell->rows.size());
    round.picks.push_back({0, fit.data.id(row), chance});
    places.push_back(ledger::place_of(fit.data, row));
  }
  pool.roll.add_draw(pool.ledger, fit.data, std::move(round), places);
}

}  // namespace propense::review
