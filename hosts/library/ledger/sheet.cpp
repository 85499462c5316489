#include "ledger/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fitting/listed_cells.hpp"
#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/record_reader.hpp"

namespace propense::ledger {
namespace {

using Texts = std::vector<std::string>;
constexpr const char* answer_column = "verified";

std::string name_key(std::string_view name) { return tables::folded(tables::bare_id(name)); }

// A file's cells, by which a column is found even under another name.
struct Grid {
  Texts header;
  std::vector<Texts> rows{};

  explicit Grid(tables::RecordReader& reader, std::size_t most_rows = SIZE_MAX)
      : header(reader.header()) {
    for (Texts cells; rows.size() < most_rows && reader.next(cells);) rows.push_back(cells);
  }

  std::optional<std::size_t> named(std::string_view name) const {
    const auto found = std::ranges::find(header, name_key(name), name_key);
    return found == header.end() ? std::nullopt : std::optional(found - header.begin());
  }

  // The columns in which something is written, and at least this share of that fits.
  template <class Fits>
  std::vector<std::size_t> holding(double share, const Fits& fits) const {
    std::vector<std::size_t> found;
    for (std::size_t j = 0; j < header.size(); ++j) {
      double filled = 0;
      double fitting = 0;
      for (const Texts& row : rows) {
        filled += row[j].empty() ? 0 : 1;
        fitting += !row[j].empty() && fits(row[j]) ? 1 : 0;
      }
      if (filled > 0 && fitting >= share * filled) found.push_back(j);
    }
    return found;
  }

  std::optional<std::size_t> keys() const {
    const auto found = holding(0.5, [](const auto& cell) { return is_key(tables::folded(cell)); });
    return found.empty() ? std::nullopt : std::optional(found[0]);
  }
};

bool is_filled_in(const tables::DataSpec& sheet, runtime::ThreadPool& pool) {
  bool is_sheet = false;
  try {
    tables::RecordReader reader(sheet, pool);
    const auto place = tables::NameIndex(reader.header(), "the sheet").find(answer_column);
    // Under whatever name its answers stand, a table with keys may hold some.
    if (!place) return Grid(reader, 20).keys().has_value();
    is_sheet = true;
    for (Texts cells; reader.next(cells);) {
      if (!cells[*place].empty()) return true;
    }
    return false;
  } catch (const InputError&) {
    return is_sheet;  // only an edit can have broken it
  }
}

// Of a workbook's tabs, the one with the answers: people copy a tab before they work on it.
tables::DataSpec spec_of_sheet(const std::filesystem::path& file, runtime::ThreadPool& pool) {
  auto spec = tables::rereadable({.file = file, .id = "", .verified = answer_column}, pool);
  const tables::RecordReader reader(spec, pool);
  const tables::Layout& book = reader.layout();
  if (book.other_sheets.empty()) return spec;
  Texts filled{book.sheet};
  std::ranges::copy(book.other_sheets, std::back_inserter(filled));
  std::erase_if(filled, [&](const std::string& tab) {
    spec.dialect.sheet = tab;
    return !is_filled_in(spec, pool);
  });
  if (filled.size() > 1) {
    throw InputError(fmt::format("{}: the tabs {} and {} both hold answers; keep them on one",
                                 spec.source_name(), runtime::in_quotes(filled[0]),
                                 runtime::in_quotes(filled[1])));
  }
  spec.dialect.sheet = filled.empty() ? book.sheet : filled[0];
  return spec;
}

}  // namespace

std::optional<Sheet> Sheet::read(const std::filesystem::path& file, const Expected& expected,
                                 runtime::ThreadPool& pool, Notices& notices) {
  Sheet sheet{spec_of_sheet(file, pool)};
  const std::string source = sheet.spec.source_name();
  tables::RecordReader reader(sheet.spec, pool);
  for (const Notice& said : reader.layout().warnings) {
    if (said.code == "reader") notices.push_back(Notice{"message", said.values}.within(source));
  }
  const Grid grid(reader);
  const auto keys = grid.keys();
  const auto renamed = [&](const std::string& name, std::vector<std::size_t> found) {
    std::erase_if(found, [&](auto j) { return tables::lists(expected.of_table, grid.header[j]); });
    if (found.size() != 1) return std::optional<std::size_t>();
    notices.push_back({"renamed_column",
                       {{"sheet", source}, {"found", Notice::Name{grid.header[found[0]]}}},
                       name});
    return std::optional(found[0]);
  };

  auto ids = grid.named(expected.id_name);
  if (!ids) ids = grid.named(expected.id_name + "_id");
  if (!ids) ids = grid.named("row");
  sheet.by_position = ids && ids == grid.named("row");
  if (!ids && !keys) {
    ids = renamed(expected.id_name, grid.holding(1, [&](const auto& cell) {
      return expected.names.contains(tables::bare_id(cell));
    }));
  }
  auto answers = grid.named(answer_column);
  if (!answers && (keys || (ids && !expected.names.empty()))) {
    answers = renamed(answer_column, grid.holding(1, [](const auto& cell) {
      return tables::verdict_in(cell).has_value();
    }));
  }
  if (!answers && !keys) return std::nullopt;
  if (!answers || (!ids && !keys)) {
    throw InputError(fmt::format("{}: no column {}; if it was renamed, give it that name again",
                                 source,
                                 runtime::in_quotes(answers ? expected.id_name : answer_column)));
  }
  if (grid.rows.empty()) return sheet;

  // The reader of tables names the line of a word that is no answer, and reads the chances.
  tables::DataSpec typed = sheet.spec;
  typed.verified = grid.header[*answers];
  typed.ignore = grid.header;
  const auto chances = tables::read_dataset(typed, pool).facts.verified_probability;
  // On a sheet without keys, these names are the table's own.
  const auto notes = keys ? grid.named("note") : std::nullopt;
  const auto reviewers = keys ? grid.named("reviewer") : std::nullopt;
  for (std::size_t i = 0; i < grid.rows.size(); ++i) {
    const auto cell = [&](std::optional<std::size_t> j) { return j ? grid.rows[i][*j] : ""; };
    sheet.lines.push_back({tables::folded(cell(keys)),
                           cell(ids),
                           chances.empty() ? std::nan("") : chances[i],
                           {tables::verdict_in(cell(answers)).value_or(Verdict::blank), cell(notes),
                            cell(reviewers), file.filename().string()}});
  }
  return sheet;
}

void Sheet::fail(const Line& line, std::string_view problem) const {
  throw InputError(
      fmt::format("{}: the {} {} {}", spec.source_name(), line.name.empty() ? "key" : "id",
                  runtime::in_quotes(line.name.empty() ? line.key : line.name), problem));
}

std::string sheet_text(const Placed& round, const fitting::Fit& fit, runtime::ThreadPool& pool) {
  fitting::ListedCells sheet{{fit.data.id_name, answer_column, "note", "reviewer", "key"}};
  for (const Pick* pick : round.picks)
    sheet.rows.push_back({pick->name, name_of(pick->verdict), "", "", pick->key});
  append_own_cells(sheet, fit, round.places, pool);
  return csv_text(sheet);
}

bool holds_answers(const std::filesystem::path& file, runtime::ThreadPool& pool) {
  std::error_code absent;
  return std::filesystem::is_regular_file(file, absent) &&
         is_filled_in({.file = file, .verified = answer_column}, pool);
}

}  // namespace propense::ledger
