#include "review/round.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "fitting/checks.hpp"
#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"

namespace propense::review {
namespace {

constexpr int record_version = 1;
const std::vector<std::string> goal_names{"estimate", "find"};
const std::vector<std::string> answer_names{"", "no", "yes", "unsure"};

Answer answer_named(const std::string& name) {
  const auto found = std::ranges::find(answer_names, name);
  if (found == answer_names.end())
    throw InputError("it has the answer " + runtime::in_quotes(name));
  return static_cast<Answer>(found - answer_names.begin());
}

bool is_answered(const Round::Entry& entry) {
  return entry.answer == Answer::yes || entry.answer == Answer::no;
}

// The entries that were drawn by chance, and how many of those have an answer.
struct Response {
  double drawn = 0, answered = 0;

  explicit Response(const Round& round) {
    for (const auto& entry : round.entries) {
      drawn += entry.chance < 1 ? 1 : 0;
      answered += entry.chance < 1 && is_answered(entry) ? 1 : 0;
    }
  }
};

}  // namespace

const char* name_of(Goal goal) { return goal_names[static_cast<int>(goal)].c_str(); }
const char* name_of(Answer answer) { return answer_names[static_cast<int>(answer)].c_str(); }

Goal goal_named(std::string_view name) {
  const auto found = std::ranges::find(goal_names, runtime::lower_case(name));
  if (found != goal_names.end()) return static_cast<Goal>(found - goal_names.begin());
  throw InputError("there is no goal " + runtime::in_quotes(name) +
                   runtime::suggestion(name, goal_names));
}

std::string Round::Entry::set(Answer given) {
  const Answer before = std::exchange(answer, given);
  if (before == Answer::blank || before == given) return "";
  earlier.push_back(before);
  return fmt::format("changed from {} to {}", name_of(before), name_of(given));
}

nlohmann::json Round::to_json() const {
  nlohmann::json rows = nlohmann::json::array();
  for (const auto& [id, chance, answer, earlier] : entries) {
    rows.push_back({{"id", id}, {"chance", chance}, {"answer", name_of(answer)}});
    for (const Answer before : earlier) rows.back()["earlier"].push_back(name_of(before));
  }
  return {{"version", record_version},  {"goal", name_of(goal)}, {"table", std::to_string(table)},
          {"by_position", by_position}, {"header", header},      {"rows", rows}};
}

Round Round::from_json(const nlohmann::json& stored, const std::string& source) {
  try {
    if (stored.at("version") != record_version) throw InputError("it is from a newer Propense");
    Round round{source,
                goal_named(stored.at("goal").get<std::string>()),
                std::stoull(stored.at("table").get<std::string>()),
                stored.at("by_position"),
                {},
                stored.at("header")};
    for (const auto& row : stored.at("rows")) {
      const double chance = row.at("chance").is_null() ? std::nan("") : row["chance"].get<double>();
      if (chance <= 0 || chance > 1) throw InputError("a chance is not a probability");
      Entry& entry =
          round.entries.emplace_back(Entry{row.at("id"), chance, answer_named(row.at("answer"))});
      for (const auto& before : row.value("earlier", nlohmann::json::array()))
        entry.earlier.push_back(answer_named(before));
    }
    return round;
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("{}: the record of its draw cannot be read: {}", source, error.what()));
  }
}

Cases::Cases(const tables::Dataset& data, tables::Design design)
    : data_(data), study_(data.facts, design), by_position_(data.ids.empty()) {
  std::map<std::string_view, std::int64_t> leader_of;
  for (std::int64_t row = 0; row < data.ids.size() && !by_position_; ++row) {
    const bool is_blank = runtime::trimmed(data.ids[row]).empty();
    if (!is_blank && data.facts.group.empty()) continue;  // a repeated id would have made groups
    by_position_ =
        is_blank || leader_of.try_emplace(data.ids[row], leader(row)).first->second != leader(row);
  }
}

std::uint64_t Cases::digest() const {
  std::uint64_t sum = 1;
  for (std::int64_t row = 0; row < data_.rows; ++row) {
    sum += derive_seed(data_.facts.label[row] == 1 ? 1 : 0, tables::bare_id(id(row)));
  }
  return sum;
}

std::vector<std::vector<std::int64_t>> Cases::rows_of(const Round& round) const {
  tables::TextList ids;
  for (const auto& entry : round.entries) ids.push_back(entry.id);
  auto matches = tables::rows_with(ids, round.by_position ? tables::Dataset{data_.rows} : data_);
  std::map<std::int64_t, std::vector<std::int64_t>> members;
  for (std::size_t k = 0; k < matches.size(); ++k) {
    if (matches[k].empty()) continue;
    members[leader(matches[k][0])];
    if (std::ranges::all_of(matches[k],
                            [&](auto row) { return leader(row) == leader(matches[k][0]); }))
      continue;
    throw InputError(
        fmt::format("{}: {} {} fits several rows of the table; --id must tell rows apart",
                    round.source, runtime::printable(data_.id_name), runtime::in_quotes(ids[k])));
  }
  for (std::int64_t row = 0; row < data_.rows; ++row) {
    if (const auto found = members.find(leader(row)); found != members.end())
      found->second.push_back(row);
  }
  for (auto& rows : matches) {
    if (!rows.empty()) rows = members.at(leader(rows[0]));
  }
  return matches;
}

std::vector<Candidate> Cases::candidates(std::span<const double> p_hidden,
                                         std::span<const Round> rounds) const {
  std::vector<bool> is_taken(data_.rows);
  for (const Round& round : rounds) {
    for (const auto& rows : rows_of(round)) {
      if (!rows.empty()) is_taken[leader(rows[0])] = true;
    }
  }
  const tables::RowFacts& facts = data_.facts;
  std::vector<Candidate> all;
  std::vector<std::int64_t> place(data_.rows, -1);
  for (std::int64_t row = 0; row < data_.rows; ++row) {
    const auto has = [&](const auto& answers) {
      return !answers.empty() && !std::isnan(answers[row]);
    };
    const double count = study_.counts()[row];
    if (facts.label[row] == 1 || count == 0 || has(facts.verified) || has(facts.known) ||
        is_taken[leader(row)])
      continue;
    if (place[leader(row)] < 0) {
      place[leader(row)] = std::ssize(all);
      all.push_back({row, 0, 0});
    }
    Candidate& whole = all[place[leader(row)]];
    whole.count += count;
    whole.p_hidden += (p_hidden[row] - whole.p_hidden) * count / whole.count;
  }
  return all;
}

Round Cases::round_of(const std::vector<Pick>& picks, Goal goal) const {
  Round round{.goal = goal, .table = digest(), .by_position = by_position_};
  for (const auto& [row, chance] : picks) round.entries.push_back({id(row), chance});
  return round;
}

// Each round alone gives an unbiased count (Des Raj 1956): what was found before it, and its own
// answers over their chances. The rounds are pooled by how many rows chance gave them, which their
// answers have no say in. So an answer counts part / chance times in its own round, and once in
// each later one.
void add_rounds(tables::Dataset& data, tables::Design design, std::span<const Round> rounds) {
  if (rounds.empty()) return;
  const Cases cases(data, design);
  const std::uint64_t digest = cases.digest();
  const auto is_stale = [&](const Round& round) {
    return round.table != 0 && round.table != digest;
  };
  double drawn = 0;
  double answered = 0;
  for (const Round& round : rounds) {
    const Response response(round);
    if (is_stale(round) || response.answered == 0) continue;
    drawn += response.drawn;
    answered += response.answered;
  }
  if (answered < drawn)
    data.warnings.push_back(fitting::unanswered_warning(drawn - answered, drawn));

  std::vector<double>& verified = data.facts.verified;
  std::vector<double>& reach = data.facts.verified_reach;
  verified.resize(data.rows, std::nan(""));
  reach.resize(data.rows, std::nan(""));
  double earlier_parts = 0;
  for (const Round& round : rounds) {
    if (is_stale(round)) {
      const std::string problem =
          round.source + ": was drawn from a table with other rows or labels";
      if (round.by_position)
        throw InputError(problem + ", and names its rows by position; restore that table");
      data.warnings.push_back(
          problem + ", so its answers count only for themselves, where their ids are still there");
    }
    const Response response(round);
    const double part = is_stale(round) ? 0 : response.answered / std::max(answered, 1.0);
    const auto matches = cases.rows_of(round);
    for (std::size_t k = 0; k < matches.size(); ++k) {
      const Round::Entry& entry = round.entries[k];
      const auto fail = [&](std::string_view problem) {
        throw InputError(fmt::format("{}: {} {} {}", round.source,
                                     runtime::printable(cases.id_name()),
                                     runtime::in_quotes(entry.id), problem));
      };
      if (matches[k].empty() && !is_stale(round)) fail("is not in the table that is being read");
      if (!is_answered(entry)) continue;
      const double chance =
          entry.chance < 1 ? entry.chance * response.answered / response.drawn : 1;
      const double own =
          part * (1 / chance - 1) - (round.table != 0 && !is_stale(round) ? earlier_parts : 0);
      for (const auto row : matches[k]) {
        const double answer = entry.answer == Answer::yes ? 1 : 0;
        if (verified[row] + answer == 1) fail("is verified twice, as yes and as no");
        verified[row] = answer;
        if (std::isnan(entry.chance) && round.table == 0) continue;
        reach[row] = (std::isnan(reach[row]) ? 0 : reach[row]) + own;
      }
    }
    earlier_parts += part;
  }
}

}  // namespace propense::review
