#include "desk/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>

#include "fitting/listed_cells.hpp"
#include "tables/cells/words.hpp"
#include "tables/record_reader.hpp"

namespace propense::desk {
namespace {

std::string folded_line(const std::vector<std::string>& cells) {
  return tables::folded(fmt::to_string(fmt::join(cells, "\n")));
}

// A label tells a reviewer nothing, and a program's table brings its roles under names in brackets.
bool is_role(const tables::DataSpec& table, const std::string& column) {
  return column == table.label || tables::lists(tables::split_at_commas(table.label), column) ||
         (table.frames && tables::is_role_in_brackets(column));
}

}  // namespace

Query::Query(std::string_view text) {
  std::istringstream words(tables::folded(text));
  for (std::string word; words >> word;) words_.push_back(word);
}

bool Query::fits(std::string_view folded_text) const {
  return std::ranges::all_of(
      words_, [&](const auto& word) { return folded_text.find(word) != std::string_view::npos; });
}

Cases::Cases(const fitting::Fit& fit, std::shared_ptr<const ledger::RowIndex> index,
             runtime::ThreadPool& pool)
    : table_(fit.model.spec.data),
      pool_(pool),
      stamp_(table_),
      index_(std::move(index)),
      is_labeled_(rows()),
      is_one_class_(fit.design.cases_share_a_class()) {
  const tables::Dataset& data = fit.data;
  std::uint64_t digest = 0;
  for (std::int64_t place = 0; place < rows(); ++place) {
    is_labeled_[place] = data.sampling ? index_->is_labeled(place) : data.facts.label[place] == 1;
    digest = mix_bits(digest ^ key_at(place));
  }
  digest_ = fmt::format("{:x}", digest);
  std::vector<std::int64_t> held;
  // A separate table of positives is stacked below.
  for (std::int64_t row = 0; row < std::min(data.rows, rows()); ++row) {
    held.push_back(ledger::place_of(data, row));
    if (data.facts.group.empty()) continue;
    auto& group = groups_[ledger::place_of(data, fit.design.case_of(row))];
    if (!group) group = std::make_shared<std::vector<std::int64_t>>();
    group->push_back(held.back());
    groups_[held.back()] = group;
  }

  const auto header = tables::RecordReader(table_, pool).header();
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (!table_.id.empty() && tables::folded(header[j]) == tables::folded(table_.id))
      id_column_ = j;
    if (fitting::is_for_reviewers(fit, header[j]) && !is_role(table_, header[j]))
      shown_columns_.push_back(j);
  }
  hold(std::move(held));
  describe_columns(fit, header);
}

void Cases::describe_columns(const fitting::Fit& fit, const std::vector<std::string>& header) {
  constexpr std::size_t long_cell = 60;
  const auto width = std::ssize(shown_columns_) + 1;
  for (std::int64_t j = 1; j < width; ++j) {
    const std::string& name = header[shown_columns_[j - 1]];
    std::size_t filled = 0;
    std::size_t length = 0;
    for (std::int64_t cell = j; cell < cells_.size(); cell += width) {
      filled += cells_[cell].empty() ? 0 : 1;
      length += cells_[cell].size();
    }
    const bool is_text = std::ranges::any_of(fit.data.features.columns, [&](const auto& own) {
      return own.is_text && own.name == name;
    });
    columns_.push_back({{"name", name}, {"is_text", is_text || length > long_cell * filled}});
  }
}

void Cases::read(const std::vector<std::int64_t>* places, const Visit& visit) const {
  tables::RecordReader reader(table_, pool_);
  stamp_.require_unchanged();
  std::vector<std::string> record;
  for (std::int64_t place = 0, next = 0; places == nullptr || next < std::ssize(*places); ++place) {
    const bool is_wanted = places == nullptr || (*places)[next] == place;
    next += is_wanted ? 1 : 0;
    if (is_wanted ? !reader.next(record) || !visit(place, record) : !reader.skip()) return;
  }
}

std::vector<std::string> Cases::cells_in(std::int64_t place,
                                         const std::vector<std::string>& record) const {
  std::vector<std::string> cells{id_column_ ? record.at(*id_column_) : std::to_string(place + 1)};
  for (const auto j : shown_columns_) cells.push_back(j < record.size() ? record[j] : "");
  return cells;
}

void Cases::keep(std::int64_t place, const std::vector<std::string>& record) {
  const auto cells = cells_in(place, record);
  const std::lock_guard lock(mutex_);
  if (!line_of_.try_emplace(place, folded_.size()).second) return;
  for (const std::string& cell : cells) cells_.push_back(cell);
  folded_.push_back(folded_line(cells));
}

void Cases::hold(std::vector<std::int64_t> places) {
  std::unique_lock lock(mutex_);
  if (std::ssize(line_of_) == rows()) return;
  lock.unlock();
  std::set<std::int64_t> wanted;
  for (const auto place : places) {
    const std::lock_guard each(mutex_);
    if (line_of_.contains(place) || wanted.contains(place)) continue;
    for (const auto row : rows_of_case(place)) wanted.insert(row);
  }
  places.assign(wanted.begin(), wanted.end());
  if (places.empty()) return;
  read(&places, [&](std::int64_t place, const auto& record) {
    keep(place, record);
    return true;
  });
}

std::vector<std::int64_t> Cases::rows_of_case(std::int64_t place) const {
  if (const auto group = groups_.find(place); group != groups_.end()) return *group->second;
  const auto same = index_->places_of(key_at(place));
  return {same.begin(), same.end()};
}

std::int64_t Cases::unit_of(std::int64_t place) const {
  return is_one_class_ ? std::ranges::min(rows_of_case(place)) : place;
}

bool Cases::is_labeled(std::int64_t place) const { return is_labeled_[place]; }

std::vector<std::string> Cases::cells_at(std::int64_t place) const {
  std::vector<std::string> cells(shown_columns_.size() + 1);
  const std::lock_guard lock(mutex_);
  const auto line = line_of_.find(place);
  for (std::int64_t j = 0; line != line_of_.end() && j < std::ssize(cells); ++j)
    cells[j] = cells_[line->second * std::ssize(cells) + j];
  return cells;
}

std::string Cases::id(std::int64_t place) const { return cells_at(place)[0]; }

Json Cases::shown(std::int64_t place) const {
  Json shown{{"row", place},
             {"id", id(place)},
             {"columns", columns_},
             {"rows", Json::array()},
             {"asked", nullptr}};
  const auto members = rows_of_case(place);
  for (const auto member : members) {
    if (member == place && !is_one_class_ && members.size() > 1)
      shown["asked"] = shown["rows"].size();
    const auto cells = cells_at(member);
    shown["rows"].push_back({{"id", cells[0]}, {"cells", std::span(cells).subspan(1)}});
  }
  return shown;
}

std::string Cases::headline(std::int64_t place) const {
  constexpr std::size_t most_cells = 6;
  const auto cells = cells_at(place);
  std::vector<std::string> parts;
  for (std::size_t j = 1; j < cells.size(); ++j) {
    if (cells[j].empty()) continue;
    if (columns_[j - 1]["is_text"] == true) return cells[j];
    if (parts.size() < most_cells)
      parts.push_back(columns_[j - 1]["name"].get<std::string>() + ": " + cells[j]);
  }
  return fmt::to_string(fmt::join(parts, " · "));
}

bool Cases::fits(std::int64_t place, const Query& query) const {
  const std::lock_guard lock(mutex_);
  const auto line = line_of_.find(place);
  return line != line_of_.end() && query.fits(folded_[line->second]);
}

std::vector<std::int64_t> Cases::search(const Query& query, std::size_t most) {
  std::vector<std::int64_t> found;
  std::set<std::int64_t> units;
  const auto take = [&](std::int64_t place) {
    if (units.insert(unit_of(place)).second) found.push_back(place);
  };
  if (const std::lock_guard lock(mutex_); std::ssize(line_of_) == rows()) {
    for (std::int64_t place = 0; place < rows() && found.size() < most; ++place) {
      if (query.fits(folded_[line_of_.at(place)])) take(place);
    }
    return found;
  }
  read(nullptr, [&](std::int64_t place, const auto& record) {
    if (query.fits(folded_line(cells_in(place, record)))) take(place);
    return found.size() < most;
  });
  hold(found);
  return found;
}

}  // namespace propense::desk
