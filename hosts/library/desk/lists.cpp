#include "desk/lists.hpp"

#include "tables/cells/words.hpp"

namespace propense::desk {
namespace {

using ledger::Said;
using ledger::Verdict;

bool is_from_screen(const Said& answer) {
  return answer.source == ledger::on_screen || answer.source == ledger::settlement;
}

}  // namespace

Json line_of(const Books& books, const Dossier& dossier, const std::string& reviewer) {
  const Cases& cases = *books.cases;
  const bool is_veiled = dossier.awaits(reviewer);
  Json line{
      {"row", dossier.place},
      {"table", cases.digest()},
      {"id", cases.id(dossier.place)},
      {"headline", cases.headline(dossier.place)},
      {"is_labeled", cases.is_labeled(dossier.place)},
      {"is_veiled", is_veiled},
      {"verdict", is_veiled || dossier.looks.empty() ? "" : name_of(dossier.deciding().verdict)},
      {"is_conflict", !is_veiled && dossier.is_split() && !dossier.is_settled()},
      {"said", Json::array()}};
  const auto said = is_veiled ? std::vector<const Said*>() : dossier.said();
  for (const Said* answer : said) {
    // A note is saved as it is written, and again with its answer.
    const auto is_later = [&](const Said* other) {
      return other->number > answer->number && other->reviewer == answer->reviewer;
    };
    if (answer->verdict == Verdict::blank && std::ranges::any_of(said, is_later)) continue;
    line["said"].push_back({{"verdict", name_of(answer->verdict)},
                            {"note", answer->note},
                            {"by", answer->speaker()},
                            {"settles", answer->source == ledger::settlement},
                            {"time", answer->time}});
  }
  return line;
}

Json history_of(const Books& books, const std::string& reviewer, const Filter& filter) {
  const auto dossiers = books.dossiers();
  std::map<std::int64_t, const Dossier*, std::greater<>> by_time;
  for (const auto& [unit, dossier] : dossiers) {
    const auto said = dossier.said();
    if (said.empty() || dossier.awaits(reviewer)) continue;
    if (!filter.verdict.empty() && name_of(dossier.deciding().verdict) != filter.verdict) continue;
    if (filter.is_mine && std::ranges::count(said, reviewer, &Said::reviewer) == 0) continue;
    const auto fits = [&](const Said* answer) {
      return filter.query.fits(tables::folded(answer->note + "\n" + answer->reviewer));
    };
    if (books.cases->fits(dossier.place, filter.query) || std::ranges::any_of(said, fits))
      by_time[said.back()->number] = &dossier;
  }
  Json lines = Json::array();
  for (const auto& [number, dossier] : by_time) {
    if (lines.size() < filter.most) lines.push_back(line_of(books, *dossier, reviewer));
  }
  return {{"cases", lines}, {"has_more", by_time.size() > lines.size()}};
}

Json team_of(const Books& books, const std::string& reviewer) {
  std::map<std::string, std::map<Verdict, std::int64_t>> tallies;
  std::int64_t twice = 0;
  std::int64_t agreed = 0;
  Json conflicts = Json::array();
  for (const auto& [unit, dossier] : books.dossiers()) {
    const auto opinions = dossier.opinions();
    for (const Said* answer : opinions) ++tallies[answer->speaker()][answer->verdict];
    if (opinions.size() < 2) continue;
    ++twice;
    if (!dossier.is_split()) {
      ++agreed;
    } else if (!dossier.is_settled()) {
      conflicts.push_back(line_of(books, dossier, reviewer));
    }
  }
  Json reviewers = Json::array();
  for (auto& [name, tally] : tallies)
    reviewers.push_back({{"name", name}, {"yes", tally[Verdict::yes]}, {"no", tally[Verdict::no]}});
  return {{"reviewers", reviewers}, {"twice", twice}, {"agreed", agreed}, {"conflicts", conflicts}};
}

Json curve_of(const Books& books) {
  std::map<std::int64_t, bool> by_time;
  for (const auto& [unit, dossier] : books.dossiers()) {
    const Verdict verdict = dossier.deciding().verdict;
    if (ledger::is_class(verdict) && dossier.looks[0].draw->origin == ledger::Origin::review)
      by_time[dossier.said()[0]->number] = verdict == Verdict::yes;
  }
  Json finds = Json::array();
  std::int64_t read = 0;
  for (const auto& [number, is_found] : by_time) {
    if (++read; is_found) finds.push_back(read);
  }
  return {{"read", read}, {"finds", finds}};
}

std::pair<const ledger::Pick*, const Said*> last_answer(const Books& books,
                                                        const std::string& reviewer) {
  std::pair<const ledger::Pick*, const Said*> last{};
  for (const ledger::Entry& draw : books.ledger.draws()) {
    for (const ledger::Pick& pick : draw.picks) {
      for (const Said& answer : pick.said) {
        if ((last.second == nullptr || answer.number > last.second->number) &&
            answer.verdict != Verdict::blank && answer.reviewer == reviewer &&
            is_from_screen(answer))
          last = {&pick, &answer};
      }
    }
  }
  return last;
}

}  // namespace propense::desk
