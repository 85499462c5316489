#include "fitting/review_traces.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "fitting/study_design.hpp"
#include "tables/leaks.hpp"

namespace propense::fitting {
namespace {

// Some of a table's rows. A pick's weight is how many rows it stands for, by its chance.
struct Tally {
  double rows = 0;
  double drawable = 0;  // unlabeled, now or at the first draw
  double drawn = 0, found = 0;
  double weight = 0, squared_weight = 0;

  void add(const Tally& part, double sign = 1) {
    for (const auto field : {&Tally::rows, &Tally::drawable, &Tally::drawn, &Tally::found,
                             &Tally::weight, &Tally::squared_weight})
      this->*field += sign * part.*field;
  }
};

std::vector<Tally> tally_of_each_row(const tables::Dataset& data, const StudyDesign& design,
                                     const Draws& draws) {
  const auto is_by_chance = [](const Draw::Pick& pick) { return pick.chance < 1; };
  const auto has_chances = [](const Draw& draw) {
    return draw.chances == Draw::Chances::stated || draw.chances == Draw::Chances::in_turn;
  };
  double by_chance = 0;
  for (const Draw& draw : draws) {
    if (has_chances(draw))
      by_chance += static_cast<double>(std::ranges::count_if(draw.picks, is_by_chance));
  }
  std::vector<Tally> rows(data.rows);
  for (const Draw& draw : draws) {
    // Each draw stands for the table once, and has a say by its number of picks.
    const auto picks = draw.chances == Draw::Chances::in_turn
                           ? 1
                           : std::ranges::count_if(draw.picks, is_by_chance);
    for (const Draw::Pick& pick : draw.picks) {
      if (pick.row == Draw::gone) continue;
      Tally& of_case = rows[design.unit_of(pick.row)];
      of_case.drawn = 1;
      if (pick.verdict == Verdict::yes) of_case.found = 1;
      if (!has_chances(draw) || !is_by_chance(pick)) continue;
      rows[pick.row].weight = static_cast<double>(picks) / by_chance / pick.chance;
    }
  }
  for (std::int64_t row = 0; row < data.rows; ++row) {
    const Tally& of_case = rows[design.unit_of(row)];
    const double count = data.sampling ? data.sampling->counts[row] : 1;
    const bool is_drawable =
        data.facts.label[row] == 0 || of_case.drawn > 0 || draws.front().reaches(row);
    const double weight = rows[row].weight;
    rows[row] = {count,  is_drawable ? count : 0, of_case.drawn, of_case.found,
                 weight, weight * weight};
  }
  return rows;
}

// Each word, the blanks, the numbers beyond those of the undrawn rows on either side, and each of a
// few values. Of many values: the zeros and the rest.
std::vector<Tally> parts_of(const tables::Column& column, std::span<const Tally> rows) {
  constexpr std::size_t few = 20;
  std::set<double> values;
  statistics::Interval undrawn{HUGE_VAL, -HUGE_VAL};
  for (std::size_t row = 0; row < column.numbers.size(); ++row) {
    const double value = column.numbers[row];
    if (rows[row].drawn > 0 || std::isnan(value)) continue;
    undrawn = {std::min(undrawn.low, value), std::max(undrawn.high, value)};
    if (values.size() <= few) values.insert(value);
  }
  std::vector<Tally> parts(column.levels.size() + 1);
  std::map<double, Tally> of_numbers;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto code = column.codes.empty() ? tables::Column::missing_code : column.codes[row];
    const double value = code >= 0 || column.numbers.empty() ? std::nan("") : column.numbers[row];
    Tally& part = std::isnan(value)                    ? parts[code + 1]
                  : value > undrawn.high               ? of_numbers[HUGE_VAL]
                  : value < undrawn.low                ? of_numbers[-HUGE_VAL]
                  : values.size() <= few || value == 0 ? of_numbers[value]
                                                       : of_numbers[1];
    part.add(rows[row]);
  }
  for (const auto& [value, part] : of_numbers) parts.push_back(part);
  return parts;
}

// Each test bounds the logarithm of the chance that a draw would leave such a part.
bool is_trace(const Tally& part, const Tally& all) {
  constexpr double too_unlikely = -14;
  if (part.drawn < 5) return false;
  // The picks stand for far more such rows than there are. Chernoff's bound, with Kish's count.
  const double excess = part.weight * std::min(1.0, all.drawable / all.weight) / part.drawable;
  const double picks = part.weight * part.weight / part.squared_weight;
  if (excess > 2 && picks * (1 - 1 / excess - std::log(excess)) < too_unlikely) return true;
  // Rank may take all the unlabeled rows of a kind, but then that kind has labeled rows too.
  return part.drawn == part.rows && 2 * part.found >= all.found &&
         part.drawn * std::log(all.drawn / all.rows) < too_unlikely;
}

}  // namespace

void leave_out_as_traces(tables::Dataset& data, const tables::DataSpec& spec,
                         const std::set<std::string>& names) {
  for (tables::Column& column : data.features.columns) {
    if (!names.contains(column.name) || tables::is_wanted(spec, column.name)) continue;
    column.why_left_out = "it follows from being checked";
    data.features.leaks.push_back(column.name);
    data.warnings.push_back({"follows_review", {}, column.name});
  }
  data.features.set_aside_left_out();
}

void leave_out_review_traces(tables::Dataset& data, const tables::DataSpec& spec,
                             const Draws& draws) {
  if (draws.empty()) return;
  const auto rows = tally_of_each_row(data, StudyDesign(data.facts, spec.design), draws);
  Tally all;
  for (const Tally& row : rows) all.add(row);
  std::set<std::string> traces;
  for (const tables::Column& column : data.features.columns) {
    if (column.is_text) continue;
    auto parts = parts_of(column, rows);
    Tally unusual = all;
    unusual.add(
        std::ranges::max(parts, {}, [](const Tally& own) { return own.drawable - own.drawn; }), -1);
    parts.push_back(unusual);
    if (std::ranges::any_of(parts, [&](const Tally& part) { return is_trace(part, all); }))
      traces.insert(column.name);
  }
  leave_out_as_traces(data, spec, traces);
}

}  // namespace propense::fitting
