#include "tables/positives.hpp"

#include <fmt/format.h>

#include <map>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/encoding/matching.hpp"
#include "tables/record_reader.hpp"
#include "tables/sparse_columns.hpp"
#include "tables/table_reader.hpp"

namespace propense::tables {
namespace {

// False if none of the ids is in the table.
bool label_by_id(Dataset& data, const Dataset& listed, const std::string& source) {
  const auto matches = rows_with(listed.ids, data);
  const auto is_absent = [](const auto& rows) { return rows.empty(); };
  const auto absent = std::ranges::count_if(matches, is_absent);
  if (absent == listed.rows) return false;
  if (absent > 0) {
    const auto first = std::ranges::find_if(matches, is_absent) - matches.begin();
    fail_in(source,
            fmt::format(
                "{} of its {} ids are not in the table, such as {} in its row {}, and the others "
                "are; correct or remove them, or give {} if the two files are separate samples",
                absent, listed.rows, runtime::in_quotes(listed.ids[first]), first + 1,
                runtime::setting("data.design", "case-control")));
  }
  data.facts.label.resize(data.rows);
  for (const auto& rows : matches) {
    for (const auto row : rows) data.facts.label[row] = 1;
  }
  return true;
}

// Two databases may spell a title differently, and a list of known papers may have only their DOIs.
TextList references_by_doi(const DataSpec& table, const DataSpec& listed,
                           runtime::ThreadPool& pool) {
  std::map<std::string, std::string> name_of;
  TextList names;
  for (const DataSpec* spec : {&table, &listed}) {
    RecordReader records(*spec, pool);
    const NameIndex index(records.header(), spec->source_name());
    const auto id = index.find(table.id);
    const auto doi = index.find("doi");
    for (std::vector<std::string> cells; records.next(cells);) {
      std::string key = doi ? folded(cells[*doi]) : "";
      key.erase(0, key.find("10."));
      const std::string& own = cells[id.value_or(doi.value_or(0))];
      // One that several papers have names none.
      if (spec == &table && name_of.try_emplace(key, own).first->second != own) name_of[key] = "";
      if (spec == &listed)
        names.push_back(key.empty() || name_of[key].empty() ? own : name_of[key]);
    }
  }
  return names;
}

void pass_on_warnings(const Dataset& positives, Dataset& data) {
  for (const auto& warning : positives.warnings)
    data.warnings.push_back(warning.within("the positives"));
}

void append_column(Column& column, const Column& more, bool match_case, DecimalMark decimal) {
  std::ranges::copy(more.numbers, std::back_inserter(column.numbers));
  if (column.kind != ColumnKind::category) {
    if (column.levels.empty() && more.levels.empty()) return;
    column.codes.resize(column.numbers.size() - more.codes.size(), Column::missing_code);
  }
  const auto places = match_levels({.levels = column.levels}, more, match_case, decimal);
  // Such a column would tell the two files apart, and no row of the table would look positive.
  if (column.kind == ColumnKind::category && !column.is_text && !more.levels.empty() &&
      !column.levels.empty() && std::ranges::count(places, new_level) == std::ssize(places)) {
    throw InputError(fmt::format(
        "column {}: the positives have values such as {}, and the table has none of them, only the "
        "likes of {}; spell them alike, or name the column in {}",
        runtime::in_quotes(column.name), runtime::in_quotes(more.levels[0]),
        runtime::in_quotes(column.levels[0]), runtime::setting("data.ignore")));
  }
  // Levels stay sorted, and keep the table's spelling.
  std::map<std::pair<std::string, std::string>, std::vector<std::int32_t>> merged;
  const auto own = static_cast<std::int32_t>(column.levels.size());
  for (std::int32_t code = 0; code < own + std::ssize(places); ++code) {
    const auto place = code < own ? code : places[code - own];
    const std::string& level = place >= 0 ? column.levels[place] : more.levels[code - own];
    const std::string key = folded(level, match_case);
    const auto alike = merged.lower_bound({key, ""});
    const bool is_known = place < 0 && alike != merged.end() && alike->first.first == key;
    (is_known ? alike->second : merged[{key, level}]).push_back(code);
  }
  for (const auto code : more.codes) column.codes.push_back(code < 0 ? code : own + code);
  std::vector<std::int32_t> level_of(own + places.size());
  column.levels.clear();
  for (const auto& [level, codes] : merged) {
    for (const auto code : codes) level_of[code] = static_cast<std::int32_t>(column.levels.size());
    column.levels.push_back(level.second);
  }
  for (auto& code : column.codes) code = code < 0 ? code : level_of[code];
}

void append_features(Table& table, const Table& more, const Encoder& encoder) {
  if (table.sparse.has_value() != more.sparse.has_value()) {
    throw InputError("the positives and the table must both be sparse, or neither");
  }
  if (table.sparse) {
    runtime::Matrix& x = table.sparse->matrix;
    runtime::Matrix below = more.sparse->matrix;
    if (table.named && !more.named && below.columns == x.columns + 1) {
      clear_columns(below, {x.columns});  // see drop_unused_columns
      below.columns = x.columns;
    }
    if (table.named && more.named && table.sparse->names != more.sparse->names)
      throw InputError("the sparse positives must have the table's columns, in its order");
    append_sparse_rows(x, below);
  } else {
    const MatchedColumns matched(encoder.sources(), encoder.is_named() ? 0 : encoder.table_width(),
                                 more);
    for (std::size_t k = 0; k < table.columns.size(); ++k) {
      append_column(table.columns[k], matched[k], table.match_case, more.decimal);
    }
  }
  table.rows += more.rows;
  table.left_out.clear();
  for (Column& column : table.for_groups) {
    if (column.kind == ColumnKind::category) column.codes.resize(table.rows, Column::missing_code);
    if (column.kind != ColumnKind::category) column.numbers.resize(table.rows, blank_cell);
  }
}

// `positives` has the features that `encoder` was fitted to, which are those of `data`.
void stack_positives(Dataset& data, DataSpec& spec, Dataset positives, const Encoder& encoder) {
  if (spec.design == Design::unstated) spec.design = Design::case_control;
  RowFacts& facts = positives.facts;
  for (const Role& role : roles) {
    const bool is_needed =
        objection(role, blank_cell) != nullptr && spec.design == Design::one_sample;
    if (!is_needed || (data.facts.*role.values).empty() || !(facts.*role.values).empty()) continue;
    throw InputError(fmt::format(
        "the positives have no column for {}, which they need to be one sample with the table",
        role.setting()));
  }
  facts.label.assign(positives.rows, 1);
  for (auto fact : {&RowFacts::truth, &RowFacts::weight, &RowFacts::frequency}) {
    if (!(data.facts.*fact).empty()) (facts.*fact).resize(positives.rows, 1);
  }
  append_features(data.features, positives.features, encoder);
  data.facts.label.resize(data.rows);
  data.facts.append(data.rows, facts, positives.rows);
  for (std::int64_t row = 0; row < positives.rows && !data.ids.empty(); ++row) {
    data.ids.push_back(positives.ids.empty() ? "positive " + positives.id(row) : positives.id(row));
  }
  data.rows += positives.rows;
  pass_on_warnings(positives, data);
}

}  // namespace

void add_positives(Dataset& data, DataSpec& spec, const std::filesystem::path& file,
                   runtime::ThreadPool& pool) {
  DataSpec own = rereadable({.file = file.empty() ? "the positives" : file,
                             .id = spec.id,
                             .dialect = {.sheet = spec.positives_sheet},
                             .is_of_positives = true,
                             .frames = spec.frames_of_positives},
                            pool);
  const auto [header, format] = [&] {
    const RecordReader records(own, pool);
    return std::pair(records.header(), records.format());
  }();
  const bool has_dois = spec.id == "reference" && lists(header, "doi") && is_stored(spec.file);
  const bool has_ids = has_dois || (!spec.id.empty() && lists(header, spec.id));
  if (has_ids && spec.design != Design::case_control) {
    const Encoder no_features;
    Dataset listed = TableReader(own, &no_features, pool).read_all();
    if (has_dois) listed.ids = references_by_doi(spec, own, pool);
    if (label_by_id(data, listed, own.source_name())) return pass_on_warnings(listed, data);
    if (header.size() == 1) {
      fail_in(
          own.source_name(),
          fmt::format("none of its ids is in the table: it has the likes of {}, and the table {}",
                      runtime::in_quotes(listed.ids[0]), runtime::in_quotes(data.id(0))));
    }
    if (spec.design == Design::unstated)
      data.warnings.push_back({"positives_apart", {}, data.id_name});
  }
  if (!has_ids && header.size() == 1 && format != Format::libsvm && data.features.width() > 1) {
    throw InputError(fmt::format(
        "{}: has only the column {}; if it holds ids, it must have the name that {} gives",
        own.source_name(), runtime::in_quotes(header[0]), runtime::setting("data.id")));
  }
  DataSpec whole = spec;
  whole.file = own.file;
  whole.frames = own.frames;
  whole.content = own.content;
  whole.is_of_positives = true;
  whole.dialect = {.sheet = own.dialect.sheet,
                   .decimal = spec.dialect.decimal,
                   .date_order = spec.dialect.date_order};
  whole.truth = whole.verified = whole.known = "";
  const Encoder encoder = Encoder::fit(data.features, pool);
  Dataset positives = TableReader(whole, &encoder, pool).read_all();
  if (const auto others = std::ranges::count(positives.facts.label, 0.0); others > 0) {
    throw InputError(
        fmt::format("{}: column {} does not mark {} as positive; expected positives alone",
                    own.source_name(), runtime::in_quotes(spec.label), counted(others, "row")));
  }
  stack_positives(data, spec, std::move(positives), encoder);
}

}  // namespace propense::tables
