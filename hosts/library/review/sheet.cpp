#include "review/sheet.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "propense/errors.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/csv_output.hpp"
#include "tables/readers/reader_plugin.hpp"
#include "tables/record_reader.hpp"

namespace propense::review {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

const Texts unsure_words{"unsure",  "not sure",   "unclear", "uncertain",
                         "unknown", "don't know", "?"};

bool is_there(const fs::path& file) {
  std::error_code absent;
  return fs::is_regular_file(file, absent);
}

std::string name_key(std::string_view name) { return tables::folded(tables::bare_id(name)); }

bool is_filled_in(const tables::DataSpec& sheet, runtime::ThreadPool& pool) {
  bool is_sheet = false;
  try {
    tables::RecordReader reader(sheet, pool);
    const auto place = tables::NameIndex(reader.header(), "the sheet").find(answer_column);
    if (!place) return false;
    is_sheet = true;
    for (std::vector<std::string> cells; reader.next(cells);) {
      if (!cells[*place].empty()) return true;
    }
    return false;
  } catch (const InputError&) {
    return is_sheet;  // only an edit can have broken it
  }
}

// Of a workbook's tabs, the one with the answers: people copy a tab before they work on it.
tables::DataSpec spec_of_sheet(const fs::path& file, runtime::ThreadPool& pool) {
  auto spec = tables::rereadable({.file = file, .id = "", .verified = answer_column}, pool);
  const tables::RecordReader reader(spec, pool);
  const auto* book = reader.description();
  if (book == nullptr || book->other_sheets.empty()) return spec;
  Texts filled{book->sheet};
  std::ranges::copy(book->other_sheets, std::back_inserter(filled));
  std::erase_if(filled, [&](const std::string& tab) {
    spec.dialect.sheet = tab;
    return !is_filled_in(spec, pool);
  });
  if (filled.size() > 1) {
    throw InputError(fmt::format("{}: the tabs {} and {} both hold answers; keep them on one",
                                 spec.source_name(), runtime::in_quotes(filled[0]),
                                 runtime::in_quotes(filled[1])));
  }
  spec.dialect.sheet = filled.empty() ? book->sheet : filled[0];
  return spec;
}

// A sheet as it was saved. Whatever else stands on it, such as notes, is not read.
class SavedSheet {
 public:
  SavedSheet(const fs::path& file, runtime::ThreadPool& pool, Notices& warnings)
      : spec_(spec_of_sheet(file, pool)), pool_(pool) {
    tables::RecordReader reader(spec_, pool);
    for (const auto& warning :
         reader.description() != nullptr ? reader.description()->warnings : Texts())
      warnings.push_back(spec_.source_name() + ": " + warning);
    header_ = reader.header();
    for (Texts cells; reader.next(cells);) rows_.push_back(cells);
  }

  std::optional<std::size_t> column(std::string_view name) const {
    const auto found = std::ranges::find(header_, name_key(name), name_key);
    return found == header_.end() ? std::nullopt : std::optional(found - header_.begin());
  }

  // A renamed id still stands out by holding the ids that were drawn.
  std::optional<std::size_t> column_with_ids(const Round& round) const {
    std::set<std::string_view> drawn;
    for (const auto& entry : round.entries) drawn.insert(tables::bare_id(entry.id));
    return only_new_column(
        round, [&](const std::string& cell) { return drawn.contains(tables::bare_id(cell)); });
  }

  std::optional<std::size_t> column_with_answers(const Round& round, std::size_t of_ids) const {
    static const Texts words{"",  "yes",  "no",    "y",        "n",       "1",
                             "0", "true", "false", "positive", "negative"};
    return only_new_column(
        round,
        [](const std::string& cell) {
          return tables::lists(words, cell) || tables::lists(unsure_words, cell);
        },
        of_ids);
  }

  const std::string& name(std::size_t column) const { return header_[column]; }

  std::vector<Round::Entry> entries(std::size_t of_ids, std::size_t of_answers) const {
    std::vector<Round::Entry> found;
    if (rows_.empty()) return found;
    tables::DataSpec spec = spec_;
    spec.verified = header_[of_answers];
    spec.ignore = header_;
    spec.missing = unsure_words;
    const tables::RowFacts facts = tables::read_dataset(spec, pool_).facts;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Round::Entry& entry = found.emplace_back(Round::Entry{rows_[i][of_ids]});
      if (!facts.verified_probability.empty()) entry.chance = facts.verified_probability[i];
      if (tables::lists(unsure_words, rows_[i][of_answers])) entry.answer = Answer::unsure;
      if (!std::isnan(facts.verified[i]))
        entry.answer = facts.verified[i] == 1 ? Answer::yes : Answer::no;
    }
    return found;
  }

 private:
  template <class Fits>
  std::optional<std::size_t> only_new_column(const Round& round, const Fits& fits,
                                             std::optional<std::size_t> but = {}) const {
    std::vector<std::size_t> found;
    for (std::size_t j = 0; j < header_.size(); ++j) {
      if (j == but || std::ranges::count(round.header, name_key(header_[j]), name_key) > 0)
        continue;
      if (std::ranges::all_of(rows_, [&](const Texts& row) { return fits(row[j]); }))
        found.push_back(j);
    }
    if (found.size() > 1) {  // an empty column beside it is no rival
      std::erase_if(found, [&](auto j) {
        return std::ranges::all_of(rows_, [&](const Texts& row) { return row[j].empty(); });
      });
    }
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
  }

  tables::DataSpec spec_;
  runtime::ThreadPool& pool_;
  Texts header_;
  std::vector<Texts> rows_;
};

std::size_t found_column(const SavedSheet& sheet, const std::string& name, const Round& round,
                         const std::function<std::optional<std::size_t>()>& by_content,
                         Notices& warnings) {
  if (const auto named = sheet.column(name)) return *named;
  const auto guessed = round.header.empty() ? std::nullopt : by_content();
  if (!guessed) {
    throw InputError(fmt::format("{}: no column {}; if it was renamed, give it that name again",
                                 round.source, runtime::in_quotes(name)));
  }
  warnings.push_back(fmt::format("{}: has no column {}, so {} was read in its place", round.source,
                                 runtime::in_quotes(name),
                                 runtime::in_quotes(sheet.name(*guessed))));
  return *guessed;
}

// A sheet may have been saved as a workbook, beside the file that was handed out or in its place.
std::vector<fs::path> forms_of(const fs::path& sheet) {
  std::set<fs::path> forms{sheet};
  for (const char* extension : {".csv", ".xlsx", ".xlsm"})
    forms.insert(fs::path(sheet).replace_extension(extension));
  std::erase_if(forms, [](const fs::path& form) { return !is_there(form); });
  return {forms.begin(), forms.end()};
}

void warn_of_unread_forms(const fs::path& sheet, Notices& warnings) {
  for (const char* extension : {".xls", ".xlsb", ".ods", ".numbers"}) {
    const fs::path form = fs::path(sheet).replace_extension(extension);
    if (!is_there(form)) continue;
    warnings.push_back(runtime::printable(form.string()) +
                       ": is not read; if it holds answers, save it as .xlsx or CSV");
  }
}

std::vector<Round::Entry> entries_in(const fs::path& file, Round& round, const std::string& id_name,
                                     runtime::ThreadPool& pool, Notices& warnings) {
  const SavedSheet saved(file, pool, warnings);
  const bool has_record = !round.entries.empty();
  // A sheet names rows by position where the table's ids cannot.
  if (!has_record) round.by_position = !saved.column(id_name) && saved.column("row");
  const std::string name = !round.header.empty() ? round.header[0]
                           : round.by_position   ? "row"
                                                 : id_name;
  const auto ids = found_column(
      saved, name, round, [&] { return saved.column_with_ids(round); }, warnings);
  const auto answers = found_column(
      saved, answer_column, round, [&] { return saved.column_with_answers(round, ids); }, warnings);
  return saved.entries(ids, answers);
}

void lay_over(Round& round, const std::vector<Round::Entry>& written, const Texts& sources,
              Notices& warnings) {
  tables::Dataset drawn{std::ssize(round.entries)};
  for (const auto& entry : round.entries) drawn.ids.push_back(entry.id);
  tables::TextList ids;
  for (const auto& entry : written) ids.push_back(entry.id);
  const auto matches = tables::rows_with(ids, drawn);
  std::vector<Answer> now(round.entries.size(), Answer::blank);
  for (std::size_t i = 0; i < written.size(); ++i) {
    const auto fail = [&](std::string_view problem) {
      throw InputError(fmt::format("{}: the id {} {}", runtime::joined(sources, " and "),
                                   runtime::in_quotes(written[i].id), problem));
    };
    if (written[i].answer == Answer::blank) continue;
    if (matches[i].size() != 1) {
      fail(
          "is not one that this round drew; if a spreadsheet changed it, write it as it was, and "
          "give "
          "rows that you chose yourself in --known");
    }
    Answer& answer = now[matches[i][0]];
    if (answer != Answer::blank && answer != written[i].answer)
      fail("is there twice, with two answers");
    answer = written[i].answer;
  }
  std::int64_t gone = 0;
  for (std::size_t k = 0; k < now.size(); ++k) {
    Round::Entry& entry = round.entries[k];
    gone += now[k] == Answer::blank && entry.answer != Answer::blank ? 1 : 0;
    if (now[k] == Answer::blank) continue;
    if (const auto change = entry.set(now[k]); !change.empty()) {
      warnings.push_back(fmt::format("{}: the answer for {} {}", round.source,
                                     runtime::in_quotes(entry.id), change));
    }
  }
  if (gone == 0) return;
  warnings.push_back(fmt::format(
      "{}: {} that it once held {} gone from it, and still counted; write unsure to withdraw one",
      round.source, tables::counted(gone, "answer"), gone == 1 ? "is" : "are"));
}

}  // namespace

std::string sheet_text(Round& round, const Cases& cases, const tables::DataSpec& table,
                       runtime::ThreadPool& pool, std::span<const double> p_hidden) {
  round.header = {cases.id_name(), answer_column};
  if (!p_hidden.empty()) round.header.insert(round.header.end(), {chance_column, "p_hidden"});
  std::vector<Texts> lines;
  std::map<std::int64_t, std::size_t> line_of;
  const auto rows = cases.rows_of(round);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const auto& [id, chance, answer, earlier] = round.entries[k];
    Texts& line = lines.emplace_back(Texts{id, name_of(answer)});
    if (rows[k].empty()) continue;
    const auto own = std::ranges::find(rows[k], id, [&](auto row) { return cases.id(row); });
    const std::int64_t row = own != rows[k].end() ? *own : rows[k][0];
    line_of[row] = k;
    if (p_hidden.empty()) continue;
    line.insert(line.end(), {fmt::format("{:.9g}", chance), fmt::format("{:.7g}", p_hidden[row])});
  }

  tables::RecordReader reader(table, pool);
  std::set<std::string> taken;
  for (const std::string& name :
       {cases.id_name(), table.truth, table.verified, table.known, table.verified_probability,
        std::string("p_hidden"), std::string(answer_column), std::string(chance_column)}) {
    taken.insert(name_key(name));
  }
  std::vector<std::size_t> copied;
  for (std::size_t j = 0; j < reader.header().size() && reader.format() != tables::Format::libsvm;
       ++j) {
    if (!taken.insert(name_key(reader.header()[j])).second) continue;
    copied.push_back(j);
    round.header.push_back(reader.header()[j]);
  }
  Texts cells;
  for (std::int64_t row = 0; reader.next(cells); ++row) {
    if (!line_of.contains(row)) continue;
    for (const auto j : copied) lines[line_of[row]].push_back(cells[j]);
  }
  lines.insert(lines.begin(), round.header);
  std::string text;
  for (Texts& line : lines) {
    line.resize(round.header.size());
    text += tables::csv_line(line);
  }
  return text;
}

fs::path record_of(const fs::path& sheet) {
  return sheet.parent_path() / "records" / sheet.filename().replace_extension(".json");
}

Round read_sheet(const fs::path& sheet, const std::string& id_name, runtime::ThreadPool& pool,
                 Notices& warnings) {
  Round round{runtime::printable(sheet.string())};
  if (!is_there(record_of(sheet))) {
    round.entries = entries_in(sheet, round, id_name, pool, warnings);
    for (const fs::path& form : forms_of(sheet)) {
      if (form != sheet && holds_answers(form, pool)) {
        warnings.push_back(
            fmt::format("{}: holds answers too, and is read only if it is named in place of {}",
                        runtime::printable(form.string()), round.source));
      }
    }
    return round;
  }
  round = Round::from_json(
      nlohmann::json::parse(runtime::read_file(record_of(sheet)), nullptr, false), round.source);
  warn_of_unread_forms(sheet, warnings);
  std::vector<Round::Entry> written;
  Texts sources;
  for (const fs::path& form : forms_of(sheet)) {
    round.source = sources.emplace_back(runtime::printable(form.string()));
    std::ranges::move(entries_in(form, round, id_name, pool, warnings),
                      std::back_inserter(written));
  }
  if (!sources.empty()) lay_over(round, written, sources, warnings);
  return round;
}

bool is_gone(const fs::path& sheet) { return forms_of(sheet).empty(); }

bool holds_answers(const std::filesystem::path& file, runtime::ThreadPool& pool) {
  if (!is_there(file)) return false;
  return is_filled_in({.file = file, .verified = answer_column}, pool);
}

std::vector<Round> read_sheets(std::span<const std::filesystem::path> files,
                               const std::string& id_name, runtime::ThreadPool& pool,
                               Notices& warnings) {
  std::vector<Round> rounds;
  rounds.reserve(files.size());
  for (const auto& file : files) rounds.push_back(read_sheet(file, id_name, pool, warnings));
  return rounds;
}

}  // namespace propense::review
