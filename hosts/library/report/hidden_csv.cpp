#include "report/hidden_csv.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "fitting/scores_csv.hpp"
#include "inference/grouping.hpp"
#include "propense/errors.hpp"
#include "report/report.hpp"
#include "tables/cells/words.hpp"
#include "tables/csv_output.hpp"
#include "tables/record_reader.hpp"

namespace propense::report {
namespace {

struct ListedCells {
  std::vector<std::string> header{};
  std::vector<std::vector<std::string>> rows{};
};

ListedCells cells_as_written(const tables::DataSpec& table, std::span<const std::int64_t> rows,
                             runtime::ThreadPool& pool) {
  tables::RecordReader reader(table, pool);
  if (reader.format() == tables::Format::libsvm) return {};
  std::map<std::int64_t, std::size_t> places;
  for (std::size_t k = 0; k < rows.size(); ++k) places[rows[k]] = k;
  ListedCells listed{reader.header(), std::vector<std::vector<std::string>>(rows.size())};
  std::int64_t row = 0;
  for (const auto& [wanted, k] : places) {
    while (row++ < wanted && reader.skip()) {
    }
    reader.next(listed.rows[k]);
  }
  return listed;
}

ListedCells cells_of_features(const tables::Table& table, std::span<const std::int64_t> rows) {
  ListedCells listed{{}, std::vector<std::vector<std::string>>(rows.size())};
  for (const tables::Column& column : table.columns) {
    listed.header.push_back(column.name);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const bool is_number =
          column.kind == tables::ColumnKind::number && !std::isnan(column.numbers[rows[k]]);
      listed.rows[k].push_back(is_number ? fmt::format("{}", column.numbers[rows[k]])
                                         : inference::cell_text(column, rows[k]));
    }
  }
  return listed;
}

ListedCells cells_of(const fitting::Fit& fit, std::span<const std::int64_t> rows,
                     runtime::ThreadPool& pool) {
  const tables::DataSpec& table = fit.model.spec.data;
  try {
    if (table.content || is_on_disk(table.file)) return cells_as_written(table, rows, pool);
  } catch (const InputError&) {
    // The file has changed since it was read, which is no reason to lose the fit.
    if (fit.data.sampling) return {};
  }
  return cells_of_features(fit.data.features, rows);
}

}  // namespace

std::string reason_header(std::size_t count) {
  std::string text;
  for (std::size_t k = 1; k <= count; ++k) text += fmt::format(",reason_{}", k);
  return text;
}

std::string reason_cells(const inference::Reasons& reasons, std::size_t count) {
  std::string text;
  for (std::size_t k = 0; k < count; ++k) {
    text += ',';
    if (k < reasons.size()) tables::append_cell(text, reasons[k].text());
  }
  return text;
}

std::string hidden_csv(const fitting::Fit& fit, const inference::HiddenList& list,
                       runtime::ThreadPool& pool) {
  constexpr std::size_t count = inference::HiddenList::reasons_in_a_row;
  const tables::DataSpec& table = fit.model.spec.data;
  std::vector<std::int64_t> rows(list.rows.size());
  std::ranges::transform(list.rows, rows.begin(), &inference::HiddenList::Row::place);
  ListedCells listed = cells_of(fit, rows, pool);

  std::set<std::string> taken{"rank", "p_hidden"};
  for (std::size_t k = 1; k <= count; ++k) taken.insert(fmt::format("reason_{}", k));
  const auto unique = [&](std::string name, const char* suffix) {
    while (!taken.insert(tables::folded(name)).second) name += suffix;
    return name;
  };
  std::string text;
  tables::append_cell(text, unique(fit.data.id_name, "_id"));
  text += ",rank,p_hidden" + reason_header(count);
  // Whoever checks these rows must not be shown the answers.
  const std::vector<std::string> omitted{table.id, table.truth};
  std::vector<std::size_t> copied;
  for (std::size_t j = 0; j < listed.header.size(); ++j) {
    if (listed.header[j].empty() || tables::lists(omitted, listed.header[j])) continue;
    copied.push_back(j);
    tables::append_cell(text += ',', unique(listed.header[j], "_in_table"));
  }
  text += '\n';
  listed.rows.resize(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    tables::append_cell(text, list.rows[k].id);
    text += fmt::format(",{},", list.rows[k].rank);
    fitting::append_score(text, list.rows[k].p_hidden);
    text += reason_cells(list.rows[k].reasons, count);
    listed.rows[k].resize(listed.header.size());
    for (const auto j : copied) tables::append_cell(text += ',', listed.rows[k][j]);
    text += '\n';
  }
  return text;
}

}  // namespace propense::report
