#include "desk/books.hpp"

namespace propense::desk {

using ledger::is_class;
using ledger::Said;

const ledger::Pick& Dossier::deciding() const {
  const ledger::Pick* last = looks.at(0).pick;
  for (const Look& look : looks) last = is_class(look.pick->verdict) ? look.pick : last;
  return *last;
}

std::vector<const Said*> Dossier::said() const {
  std::vector<const Said*> all;
  for (const Look& look : looks) {
    for (const Said& answer : look.pick->said) all.push_back(&answer);
  }
  std::ranges::sort(all, {}, &Said::number);
  return all;
}

std::vector<const Said*> Dossier::opinions() const {
  std::vector<const Said*> all;
  for (const Look& look : looks) {
    std::map<std::string, const Said*> latest;
    for (const Said& answer : look.pick->said) {
      if (answer.verdict != ledger::Verdict::blank && answer.source != ledger::settlement)
        latest[answer.speaker()] = &answer;
    }
    for (const auto& [speaker, answer] : latest) {
      if (is_class(answer->verdict)) all.push_back(answer);
    }
  }
  return all;
}

bool Dossier::is_split() const {
  const auto all = opinions();
  return std::ranges::adjacent_find(all, std::not_equal_to(), &Said::verdict) != all.end();
}

bool Dossier::is_settled() const {
  bool is_settled = false;
  for (const Said* answer : said()) {
    if (answer->verdict != ledger::Verdict::blank)
      is_settled = answer->source == ledger::settlement;
  }
  return is_settled;
}

bool Dossier::awaits(const std::string& reviewer) const {
  bool is_open = false;
  for (const Look& look : looks) {
    if (look.is_second()) {
      is_open = look.pick->verdict == ledger::Verdict::blank;
    } else if (std::ranges::count(look.pick->said, reviewer, &Said::reviewer) > 0) {
      return false;
    }
  }
  return is_open;
}

std::map<std::int64_t, Dossier> Books::dossiers() const {
  std::map<std::int64_t, Dossier> all;
  for (const ledger::Entry& draw : ledger.draws()) {
    for (const ledger::Pick& pick : draw.picks) {
      const auto found = places.find(pick.key);
      if (found == places.end()) continue;
      all.try_emplace(cases->unit_of(found->second), Dossier{found->second})
          .first->second.looks.push_back({&draw, &pick});
    }
  }
  return all;
}

Dossier Books::dossier_of(std::int64_t place) const {
  auto all = dossiers();
  return std::move(all.try_emplace(cases->unit_of(place), Dossier{place}).first->second);
}

}  // namespace propense::desk
