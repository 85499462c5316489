#include "ledger/intake.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"
#include "tables/cells/words.hpp"

namespace propense::ledger {
namespace {

namespace fs = std::filesystem;
using fitting::Draw;
using fitting::Standing;

bool is_news(const Pick& pick, const Answer& answer) {
  const Answer* before = pick.latest_from(answer.source);
  if (answer.verdict == Verdict::blank && answer.note.empty()) return false;
  return before == nullptr || *before != answer;
}

// The picks of a ledger's reviews, by what a line of a sheet says of them.
class PickFinder {
 public:
  explicit PickFinder(const Ledger& ledger) : ledger_(ledger) {
    for (const Entry& draw : ledger.draws()) {
      for (std::size_t k = 0; draw.origin == Origin::review && k < draw.picks.size(); ++k)
        by_name_.emplace(tables::bare_id(draw.picks[k].name),
                         std::pair(&draw.picks[k], draw.round));
    }
  }

  std::set<std::string_view> names() const {
    std::set<std::string_view> all;
    for (const auto& entry : by_name_) all.insert(entry.first);
    return all;
  }

  // Null for a line that says nothing, and fits no pick.
  const Pick* find(const Sheet& sheet, const Sheet::Line& line) const {
    const auto [first, last] = by_name_.equal_range(tables::bare_id(line.name));
    const Pick* pick = ledger_.find(line.key);
    const bool is_blank = line.answer.verdict == Verdict::blank;
    if (pick != nullptr) {
      // A spreadsheet may spoil an id, but hardly into another that was drawn.
      if (!is_blank && first != last && tables::bare_id(pick->name) != first->first)
        sheet.fail(line, "stands beside the key of another row; were only some columns sorted?");
      return pick;
    }
    if (is_key(line.key) && !is_blank)
      sheet.fail(line,
                 "has a key that this review's ledger lacks; restore review/ledger.sqlite, or move "
                 "the sheet away");
    // Of several, the one that is spelt so, and then the one of the round in the file's name.
    std::multimap<int, const Pick*, std::greater<>> fitting;
    const std::string file = sheet.spec.file.filename();
    for (auto found = first; found != last; ++found) {
      const auto& [candidate, round] = found->second;
      const std::string start = fmt::format("round-{}", round);
      const bool is_of_round = file.starts_with(start) && std::isdigit(file[start.size()]) == 0;
      fitting.emplace((candidate->name == line.name ? 2 : 0) + (is_of_round ? 1 : 0), candidate);
    }
    if (!fitting.empty() && fitting.count(fitting.begin()->first) == 1)
      return fitting.begin()->second;
    if (is_blank) return nullptr;
    sheet.fail(line,
               !fitting.empty()
                   ? "fits several drawn rows; keep the column 'key' on the sheet"
                   : "is not one that was drawn; keep the column 'key' on the sheet, and give "
                     "rows that you chose yourself in " +
                         runtime::setting("data.known"));
  }

 private:
  const Ledger& ledger_;
  std::multimap<std::string_view, std::pair<const Pick*, std::int64_t>> by_name_;
};

}  // namespace

void enter(Ledger& ledger, const Pick& pick, const Answer& answer, Notices& notices) {
  if (!is_news(pick, answer)) return;
  // A new note beside an old answer must not bring that answer back.
  const Answer* before = pick.latest_from(answer.source);
  if (before != nullptr && before->verdict == answer.verdict && answer.verdict != pick.verdict)
    return;
  if (pick.verdict != Verdict::blank && answer.verdict != Verdict::blank &&
      answer.verdict != pick.verdict) {
    notices.push_back({"answer_changed",
                       {{"row", Notice::Cell{pick.name}},
                        {"before", name_of(pick.verdict)},
                        {"now", name_of(answer.verdict)}}});
  }
  ledger.add(pick.key, answer);
}

std::set<fs::path> possible_sheets_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file(absent) && !name.starts_with('.') && !name.starts_with("~$") &&
        !name.starts_with("ledger.sqlite"))
      files.insert(entry.path());
  }
  return files;
}

std::set<std::string> read_sheets_in(const fs::path& folder, Ledger& ledger,
                                     Sheet::Expected expected, runtime::ThreadPool& pool,
                                     Notices& notices) {
  const PickFinder finder(ledger);
  expected.names = finder.names();
  std::set<std::string> seen;
  std::vector<std::pair<const Pick*, Answer>> news;
  std::map<const Pick*, Answer> newly_said;
  for (const fs::path& file : possible_sheets_in(folder)) {
    const std::string source = runtime::printable(file.string());
    std::optional<Sheet> sheet;
    try {
      sheet = Sheet::read(file, expected, pool, notices);
    } catch (const InputError&) {
      const std::vector<std::string> readable{".csv", ".tsv", ".xlsx", ".xlsm"};
      if (tables::lists(readable, file.extension().string())) throw;
    }
    if (!sheet) {
      notices.push_back({"sheet_not_read", {{"file", source}}});
      continue;
    }
    std::int64_t erased = 0;
    std::map<const Pick*, Verdict> said;
    for (const Sheet::Line& line : sheet->lines) {
      const Pick* pick = finder.find(*sheet, line);
      if (pick == nullptr) continue;
      seen.insert(pick->key);
      const Verdict verdict = line.answer.verdict;
      if (is_news(*pick, line.answer)) news.emplace_back(pick, line.answer);
      if (verdict == Verdict::blank) {
        erased +=
            pick->verdict != Verdict::blank && pick->latest_from(line.answer.source) != nullptr ? 1
                                                                                                : 0;
        continue;
      }
      if (said.try_emplace(pick, verdict).first->second != verdict)
        sheet->fail(line, "is there twice, with two answers");
      if (!is_news(*pick, line.answer)) continue;
      const Answer& other = newly_said.try_emplace(pick, line.answer).first->second;
      if (other.verdict != verdict)
        sheet->fail(line, "has another answer in " + runtime::printable(other.source));
    }
    if (erased > 0) notices.push_back({"answers_erased", {{"sheet", source}, {"answers", erased}}});
  }
  for (const auto& [pick, answer] : news) enter(ledger, *pick, answer, notices);
  return seen;
}

void Intake::take_columns() {
  for (Origin origin = Origin::known; const Draw& column : fitting::draws_in(data_)) {
    const std::string& name = origin == Origin::known ? table_.known : table_.verified;
    std::vector<Sheet::Line> lines;
    std::vector<std::int64_t> places;
    for (const auto& pick : column.picks) {
      lines.push_back(
          {"", data_.id(pick.row), pick.chance, {pick.verdict, "", "", "column " + name}});
      places.push_back(place_of(data_, pick.row));
    }
    take({std::exchange(origin, Origin::verified), column.chances}, lines, places);
  }
}

// A row's number is trusted only while the row there has the cells that the sheet shows.
std::vector<std::int64_t> Intake::places_of(const Sheet& sheet) {
  const auto& [text, identity, index] = roll_.current(ledger_, data_);
  std::vector<RowKey> keys;
  if (!identity.is_enough || sheet.by_position) {
    tables::DataSpec cells = table_;
    std::tie(cells.file, cells.content) = std::tie(sheet.spec.file, sheet.spec.content);
    cells.dialect = {.sheet = sheet.spec.dialect.sheet};
    try {
      keys = read_keys(identity, cells, pool_);
    } catch (const InputError&) {
      keys.clear();  // it shows no cells
    }
  }
  std::vector<std::int64_t> places;
  std::set<std::int64_t> taken;
  for (std::size_t i = 0; i < sheet.lines.size(); ++i) {
    const std::string& name = sheet.lines[i].name;
    std::vector<std::int64_t> fitting;
    const RowKey key = keys.empty() ? identity.key_of(name) : keys[i] & ~RowKey{1};
    for (std::uint64_t twin = 0; !index.places_of(key_of_twin(key, twin)).empty(); ++twin)
      fitting.push_back(index.places_of(key_of_twin(key, twin))[0]);
    if (const auto place = runtime::parse_integer(name).value_or(0) - 1; sheet.by_position) {
      if (keys.empty()) fitting.clear();
      const bool is_there = keys.empty() ? place >= 0 && place < index.rows()
                                         : std::ranges::count(fitting, place) > 0;
      if (is_there) fitting = {place};
    } else if (keys.empty() && !identity.is_enough) {
      sheet.fail(sheet.lines[i], "may fit several rows of the table; the ids must tell rows apart");
    }
    const auto free =
        std::ranges::find_if(fitting, [&](auto place) { return !taken.contains(place); });
    places.push_back(fitting.empty() ? Draw::gone : free == fitting.end() ? fitting[0] : *free);
    taken.insert(places.back());
  }
  return places;
}

void Intake::take_sheet(const fs::path& file) {
  const auto sheet = Sheet::read(file, {data_.id_name}, pool_, notices_);
  if (!sheet) throw InputError(runtime::printable(file.string()) + ": no column 'verified'");
  for (const char* extension : {".csv", ".xlsx", ".xlsm"}) {
    const fs::path twin = fs::path(file).replace_extension(extension);
    if (twin == file || !holds_answers(twin, pool_)) continue;
    notices_.push_back({"twin_sheet", {{"twin", twin.string()}, {"sheet", file.string()}}});
  }
  const auto all_places = places_of(*sheet);
  const bool has_chances =
      std::ranges::any_of(sheet->lines, [](const auto& line) { return line.chance > 0; });
  std::vector<Sheet::Line> lines;
  std::vector<std::int64_t> places;
  std::map<std::int64_t, Verdict> said;
  for (std::size_t i = 0; i < all_places.size(); ++i) {
    Sheet::Line line = sheet->lines[i];
    const Verdict verdict = line.answer.verdict;
    if (all_places[i] == Draw::gone) {
      if (verdict == Verdict::blank || is_entered(line)) continue;
      sheet->fail(line, "is not in the table");
    }
    const auto [earlier, is_first] = said.try_emplace(all_places[i], verdict);
    if (is_class(verdict) && is_class(earlier->second) && earlier->second != verdict)
      sheet->fail(line, "is verified twice, as yes and as no");
    // Without its chance, a row that has no answer is no part of a sample.
    if (!is_first || (!(line.chance > 0) && !is_class(verdict))) continue;
    line.chance = line.chance > 0 ? line.chance : 1;
    lines.push_back(std::move(line));
    places.push_back(all_places[i]);
  }
  take({Origin::sheet, has_chances ? Draw::Chances::stated : Draw::Chances::equal}, lines, places);
}

bool Intake::is_entered(const Sheet::Line& line) const {
  return std::ranges::any_of(ledger_.draws(), [&](const Entry& draw) {
    return std::ranges::any_of(draw.picks, [&](const Pick& pick) {
      return pick.name == line.name && pick.latest_from(line.answer.source) != nullptr;
    });
  });
}

void Intake::take(Entry draw, std::span<const Sheet::Line> lines,
                  std::span<const std::int64_t> places) {
  if (lines.empty()) return;
  std::map<std::int64_t, const Pick*> picked;
  for (const Placed& placed : roll_.place(ledger_, data_)) {
    for (std::size_t k = 0; k < placed.picks.size() && !placed.is_second_look; ++k)
      picked[placed.places[k]] = placed.picks[k];
  }
  std::vector<std::int64_t> new_places;
  std::vector<const Answer*> answers;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (const auto found = picked.find(places[i]); found != picked.end()) {
      enter(ledger_, *found->second, lines[i].answer, notices_);
      continue;
    }
    draw.picks.push_back({0, lines[i].name, lines[i].chance});
    new_places.push_back(places[i]);
    answers.push_back(&lines[i].answer);
  }
  if (answers.empty()) return;
  const auto then =
      draw.chances == Draw::Chances::stated ? likely_reach(draw, new_places) : nullptr;
  roll_.add_draw(ledger_, data_, std::move(draw), new_places, then);
  for (std::size_t k = 0; k < answers.size(); ++k)
    enter(ledger_, ledger_.draws().back().picks[k], *answers[k], notices_);
}

// The picks' inverse chances add up to the rows that they were drawn from. If the table has more,
// and a long stretch at its start or end holds no pick, that stretch came later.
Roll::Then Intake::likely_reach(Entry& draw, std::span<const std::int64_t> places) {
  const fitting::StudyDesign design(data_.facts, table_.design);
  std::set<std::int64_t> picked(places.begin(), places.end());
  picked.erase(Draw::gone);
  if (picked.empty()) return {};
  std::vector<bool> is_taken(data_.rows);
  for (const Placed& placed : roll_.place(ledger_, data_)) {
    for (const auto& pick : placed.draw.picks) {
      if (pick.row != Draw::gone) is_taken[design.unit_of(pick.row)] = true;
    }
  }
  std::array<double, 3> open{};  // before the first pick, among the picks, and after the last
  for (std::int64_t row = 0; row < data_.rows; ++row) {
    const std::int64_t place = place_of(data_, row);
    if (design.unit_of(row) != row || is_taken[row] || data_.facts.label[row] == 1) continue;
    open[place < *picked.begin()    ? 0
         : place > *picked.rbegin() ? 2
                                    : 1] += data_.sampling ? data_.sampling->counts[row] : 1;
  }
  std::vector<double> stood_for;
  stood_for.reserve(draw.picks.size());
  for (const Pick& pick : draw.picks) stood_for.push_back(1 / pick.chance);
  const auto count = static_cast<double>(stood_for.size());
  const double drawn_from = statistics::sum(stood_for);
  const double error = std::sqrt(std::max(
      0.0, drawn_from * statistics::mean(stood_for, stood_for) - drawn_from * drawn_from / count));
  const auto came_later = [&](double stretch) {
    const double all = statistics::sum(open);
    return count * stretch / all > 10 && all - drawn_from > stretch / 2 - 2 * error;
  };
  const std::int64_t first = came_later(open[0]) ? *picked.begin() : 0;
  const std::int64_t last = came_later(open[2]) ? *picked.rbegin() : INT64_MAX;
  const double reach = open[1] + (first > 0 ? 0 : open[0]) + (last < INT64_MAX ? 0 : open[2]);
  // A column came with its table. A sheet may be of fewer rows, and nothing says which.
  const bool is_column = draw.origin >= Origin::verified;
  if (!is_column && reach > 1.05 * drawn_from + 4 * error) {
    draw.chances = Draw::Chances::none;
    notices_.push_back({"reach_unknown", {{"drawn_from", drawn_from}, {"rows", reach}}});
  }
  return [=](std::int64_t place, Standing now) {
    if (picked.contains(place) && !is_column) return Standing::unlabeled;
    return place < first || place > last ? Standing::absent : now;
  };
}

}  // namespace propense::ledger
