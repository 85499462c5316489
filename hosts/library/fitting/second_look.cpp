#include "fitting/second_look.hpp"

#include <array>

namespace propense::fitting {
namespace {

// The rows with one first answer: those of one draw, which all have one chance of a second look; or
// those of all draws.
struct Looked {
  double rows = 0, again = 0;
  double positive = 0, second_yes = 0;  // of those: in the end, and by the second reviewer
};

int first_answer(const Draw::Pick& pick) {
  return (pick.first != Verdict::blank ? pick.first : pick.verdict) == Verdict::yes ? 1 : 0;
}

}  // namespace

std::optional<SecondLook> second_look_at(const Draws& draws) {
  std::vector<std::array<Looked, 2>> cells(draws.size());
  std::array<Looked, 2> all{};
  const auto for_each_answer = [&](const auto& visit) {
    for (std::size_t r = 0; r < draws.size(); ++r) {
      for (const Draw::Pick& pick : draws[r].picks) {
        if (pick.row != Draw::gone && is_class(pick.verdict))
          visit(pick, cells[r][first_answer(pick)]);
      }
    }
  };
  for_each_answer([&](const Draw::Pick& pick, Looked& cell) {
    for (Looked* tally : {&cell, &all[first_answer(pick)]}) {
      ++tally->rows;
      tally->again += is_class(pick.first) ? 1 : 0;
      tally->second_yes += pick.second == Verdict::yes ? 1 : 0;
      tally->positive += is_class(pick.first) && pick.verdict == Verdict::yes ? 1 : 0;
    }
  });
  if (all[0].again + all[1].again == 0) return std::nullopt;

  SecondLook look{.answered_twice = static_cast<std::int64_t>(all[0].again + all[1].again)};
  std::array<double, 2> positives{};  // by the second reviewer, behind each first answer
  for_each_answer([&](const Draw::Pick& pick, const Looked& cell) {
    const int first = first_answer(pick);
    const Looked& like = all[first];
    // Half an error is allowed for, since a rare one may not have turned up.
    const double rate = (like.positive + 0.5) / (like.again + 1);
    const double others =
        cell.again > 0 ? cell.rows / cell.again - 1 : 1 + like.rows / (like.again + 1);
    const auto estimate = [&](double yes, Verdict verdict) {
      const double guess = like.again > 0 ? yes / like.again : first;
      const double error = (verdict == Verdict::yes ? 1 : 0) - guess;
      return guess + (is_class(pick.first) ? error * (1 + others) : 0);
    };
    look.rows.push_back(
        {pick.row, estimate(like.positive, pick.verdict), rate * (1 - rate) * others, first == 1});
    positives[first] += estimate(like.second_yes, pick.second);
  });
  const double rows = all[0].rows + all[1].rows;
  const double agreeing = (all[0].rows - positives[0] + positives[1]) / rows;
  const double first_yes = all[1].rows / rows;
  const double second_yes = (positives[0] + positives[1]) / rows;
  const double by_chance = first_yes * second_yes + (1 - first_yes) * (1 - second_yes);
  look.kappa = (agreeing - by_chance) / (1 - by_chance);
  return look;
}

}  // namespace propense::fitting
