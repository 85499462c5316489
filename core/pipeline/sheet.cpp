#include "pipeline/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "table/cells/words.hpp"
#include "table/record_reader.hpp"

namespace propense::pipeline {
namespace {

constexpr double blank = std::numeric_limits<double>::quiet_NaN();

std::string_view bare(std::string_view id) {
  id = runtime::trimmed(id);
  if (id.starts_with('\'')) id.remove_prefix(1);
  while (id.size() > 1 && id.starts_with('0')) id.remove_prefix(1);
  return id;
}

// Whatever else stands on the sheet, such as notes, is not read.
table::Dataset read_sheet(const std::filesystem::path& file, const std::string& id_name,
                          runtime::ThreadPool& pool) {
  auto spec =
      table::rereadable({.file = file, .id = id_name, .verified = sheet_answer_column}, pool);
  spec.ignore = table::RecordReader(spec, pool).header();
  return table::read_dataset(spec, pool);
}

// Rows that were drawn by chance, and answered.
double sample_size(const table::Dataset& sheet) {
  double size = 0;
  for (std::size_t i = 0; i < sheet.verified_probability.size(); ++i) {
    if (sheet.verified_probability[i] < 1 && !std::isnan(sheet.verified[i])) ++size;
  }
  return size;
}

// Each sheet alone stands for all unchecked rows, so among several it gets its `part` of them.
void add_sheet(table::Dataset& data, const table::Dataset& sheet, const std::string& source,
               double part) {
  const auto matches = rows_with(sheet.ids, data);
  for (std::int64_t i = 0; i < sheet.rows; ++i) {
    const auto fail = [&](std::string_view problem) {
      throw InputError(fmt::format("{}: {} {} {}", source, runtime::printable(data.id_name),
                                   runtime::in_quotes(sheet.id(i)), problem));
    };
    if (matches[i].empty()) fail("is not in the table that is being read");
    if (matches[i].size() > 1) fail("fits several rows of the table; --id must tell rows apart");
    double& answer = data.verified[matches[i][0]];
    if (answer + sheet.verified[i] == 1) fail("is verified twice, as yes and as no");
    if (std::isnan(answer)) answer = sheet.verified[i];

    if (sheet.verified_probability.empty() || std::isnan(sheet.verified_probability[i])) continue;
    if (part == 0 && sheet.verified_probability[i] < 1) continue;
    double& probability = data.verified_probability[matches[i][0]];
    const double earlier = std::isnan(probability) ? 1 : 1 / probability;
    probability = 1 / (earlier + part * (1 / sheet.verified_probability[i] - 1));
  }
}

}  // namespace

std::vector<std::vector<std::int64_t>> rows_with(const table::TextList& ids,
                                                 const table::Dataset& data) {
  std::unordered_map<std::string_view, std::vector<std::int64_t>> alike;
  for (std::int64_t i = 0; i < ids.size(); ++i) alike[bare(ids[i])];
  for (std::int64_t row = 0; row < data.rows; ++row) {
    const auto found = alike.find(bare(data.id(row)));
    if (found != alike.end()) found->second.push_back(row);
  }
  std::vector<std::vector<std::int64_t>> matches;
  for (std::int64_t i = 0; i < ids.size(); ++i) {
    const auto& candidates = alike.at(bare(ids[i]));
    auto exact = candidates;
    std::erase_if(exact, [&](std::int64_t row) { return data.id(row) != ids[i]; });
    matches.push_back(exact.empty() ? candidates : exact);
  }
  return matches;
}

bool holds_answers(const std::filesystem::path& file, runtime::ThreadPool& pool) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) return false;
  bool is_sheet = false;
  try {
    table::RecordReader reader({.file = file}, pool);
    const auto place = table::NameIndex(reader.header(), "the sheet").find(sheet_answer_column);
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

void add_sheets(table::Dataset& data, const std::vector<std::filesystem::path>& sheets,
                runtime::ThreadPool& pool) {
  if (sheets.empty()) return;
  std::vector<table::Dataset> read;
  double total = 0;
  for (const auto& file : sheets) {
    total += sample_size(read.emplace_back(read_sheet(file, data.id_name, pool)));
  }
  data.verified.resize(data.rows, blank);
  data.verified_probability.resize(data.rows, blank);
  for (std::size_t k = 0; k < sheets.size(); ++k) {
    add_sheet(data, read[k], runtime::printable(sheets[k].string()),
              sample_size(read[k]) / std::max(total, 1.0));
  }
}

}  // namespace propense::pipeline
