#include "experiments/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using Words = std::vector<std::string>;

// "a, b and c"
std::string in_prose(const Words& words, std::string_view last = "and") {
  if (words.size() < 2) return runtime::joined(words);
  return fmt::format("{} {} {}", runtime::joined(std::span(words).first(words.size() - 1)), last,
                     words.back());
}

Verdict without_contest(const Comparison& table) {
  const auto ran = [](const Comparison::Row& row) {
    return std::ranges::any_of(row.entries, [](const auto& e) { return !std::isnan(e.mean); });
  };
  const char* reason =
      std::ranges::any_of(table.rows, ran)
          ? "A ranking needs two methods that have this metric and do not see the truth."
      : table.settings > 1 ? "No repeat has a result under every setting, so there is no average."
                           : "Every cell failed.";
  return {"There is no winner.", reason, "Nothing to compare"};
}

// What the repeats show of the winner, for when the data sets are too few to show anything.
std::string within_data_sets(const Comparison& table, std::size_t winner) {
  std::size_t tested = 0;
  std::size_t won = 0;
  for (const auto& row : table.rows) {
    const auto count = [&](Standing standing) {
      return std::ranges::count(row.entries, standing, &Comparison::Entry::standing);
    };
    if (count(Standing::worse) + count(Standing::undecided) == 0) continue;
    ++tested;
    const auto open = count(Standing::best) + count(Standing::undecided) + count(Standing::too_few);
    if (row.entries[winner].is_best() && open == 1) ++won;
  }
  if (tested == 0) return "";
  return fmt::format(
      " By the repeats within each, it significantly beats all others on {} of the {}.",
      won > 0 ? std::to_string(won) : "none", table.rows.size());
}

}  // namespace

Verdict verdict_of(const Comparison& table, const NameStyle& style) {
  const auto order = table.ranking();
  if (order.empty()) return without_contest(table);
  const auto named = [&](Standing standing) {
    Words names;
    for (const auto k : order) {
      if (table.deciding()[k].standing == standing) names.push_back(style(table.methods[k]));
    }
    return names;
  };
  const Words best = named(Standing::best);
  const Words worse = named(Standing::worse);
  const Words undecided = named(Standing::undecided);
  const Words too_few = named(Standing::too_few);
  const Words failed = named(Standing::failed);
  const bool is_tie = best.size() > 1;
  const bool is_overall = !table.overall.empty();
  const char* unit = is_overall ? "data sets" : "repeats";
  // The tests are against the first of those that tie.
  const std::string subject = is_tie ? best[0] : "It";

  Verdict verdict;
  verdict.winner =
      fmt::format("{} {}{}.", in_prose(best), is_tie ? "tie for first place" : "ranks first",
                  is_overall ? fmt::format(" over the {} data sets", table.rows.size()) : "");
  Words sentences;
  if (worse.size() + 1 == order.size()) {
    sentences.push_back(fmt::format("It is significantly better than {}.",
                                    worse.size() > 1 ? "every other ranked method" : worse[0]));
    verdict.brief = "Yes";
  } else if (!worse.empty()) {
    sentences.push_back(
        fmt::format("{} is significantly better than {}.", subject, in_prose(worse)));
    verdict.brief = fmt::format("Against {} of {}", worse.size(), order.size() - 1);
  }
  if (!undecided.empty()) {
    sentences.push_back(fmt::format("{} lead over {} is not significant: it could be chance.",
                                    is_tie ? "Their" : "Its", in_prose(undecided, "or")));
    if (verdict.brief.empty()) verdict.brief = "No";
  }
  if (!too_few.empty()) {
    const bool is_all = worse.empty() && undecided.empty();
    sentences.push_back(fmt::format(
        "{}: there are too few {} for any gap to be significant, which takes at least {}.{}",
        is_all ? "This is no evidence yet"
               : "Against " + in_prose(too_few) + " there is no evidence",
        unit, table.deciding()[order[0]].needed,
        is_overall && is_all && !is_tie ? within_data_sets(table, order[0]) : ""));
    if (is_all) verdict.brief = fmt::format("Too few {}", unit);
  }
  if (!failed.empty()) {
    sentences.push_back(fmt::format("{} failed more often, and so {} last without a test.",
                                    in_prose(failed), failed.size() > 1 ? "rank" : "ranks"));
    if (verdict.brief.empty()) verdict.brief = "Not tested: others failed";
  }
  if (sentences.empty()) sentences.emplace_back("Nothing sets them apart.");
  if (verdict.brief.empty()) verdict.brief = "No";
  verdict.evidence = runtime::joined(sentences, " ");
  return verdict;
}

}  // namespace propense::experiments
