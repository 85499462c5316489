#include "review/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/record_reader.hpp"

namespace propense::review {
namespace {

constexpr double blank = std::numeric_limits<double>::quiet_NaN();

std::string_view bare(std::string_view id) {
  id = runtime::trimmed(id);
  if (id.starts_with('\'')) id.remove_prefix(1);
  while (id.size() > 1 && id.starts_with('0')) id.remove_prefix(1);
  return id;
}

// Whatever else stands on the sheet, such as notes, is not read.
tables::Dataset read_sheet(const std::filesystem::path& file, const std::string& id_name,
                           runtime::ThreadPool& pool) {
  auto spec =
      tables::rereadable({.file = file, .id = id_name, .verified = sheet_answer_column}, pool);
  spec.ignore = tables::RecordReader(spec, pool).header();
  return tables::read_dataset(spec, pool);
}

// Rows that were drawn by chance, and answered.
double sample_size(const tables::Dataset& sheet) {
  double size = 0;
  for (std::size_t i = 0; i < sheet.facts.verified_probability.size(); ++i) {
    if (sheet.facts.verified_probability[i] < 1 && !std::isnan(sheet.facts.verified[i])) ++size;
  }
  return size;
}

// Each sheet alone stands for all unchecked rows, so among several it gets its `part` of them.
void add_sheet(tables::Dataset& data, const tables::Dataset& sheet, const std::string& source,
               double part) {
  const auto matches = rows_with(sheet.ids, data);
  for (std::int64_t i = 0; i < sheet.rows; ++i) {
    const auto fail = [&](std::string_view problem) {
      throw InputError(fmt::format("{}: {} {} {}", source, runtime::printable(data.id_name),
                                   runtime::in_quotes(sheet.id(i)), problem));
    };
    if (matches[i].empty()) fail("is not in the table that is being read");
    if (matches[i].size() > 1) fail("fits several rows of the table; --id must tell rows apart");
    double& answer = data.facts.verified[matches[i][0]];
    if (answer + sheet.facts.verified[i] == 1) fail("is verified twice, as yes and as no");
    if (std::isnan(answer)) answer = sheet.facts.verified[i];

    if (sheet.facts.verified_probability.empty() || std::isnan(sheet.facts.verified_probability[i]))
      continue;
    if (part == 0 && sheet.facts.verified_probability[i] < 1) continue;
    double& probability = data.facts.verified_probability[matches[i][0]];
    const double earlier = std::isnan(probability) ? 1 : 1 / probability;
    probability = 1 / (earlier + part * (1 / sheet.facts.verified_probability[i] - 1));
  }
}

}  // namespace

std::vector<std::vector<std::int64_t>> rows_with(const tables::TextList& ids,
                                                 const tables::Dataset& data) {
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
    tables::RecordReader reader({.file = file}, pool);
    const auto place = tables::NameIndex(reader.header(), "the sheet").find(sheet_answer_column);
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

void add_sheets(tables::Dataset& data, const std::vector<std::filesystem::path>& sheets,
                runtime::ThreadPool& pool) {
  if (sheets.empty()) return;
  std::vector<tables::Dataset> read;
  double total = 0;
  for (const auto& file : sheets) {
    total += sample_size(read.emplace_back(read_sheet(file, data.id_name, pool)));
  }
  data.facts.verified.resize(data.rows, blank);
  data.facts.verified_probability.resize(data.rows, blank);
  for (std::size_t k = 0; k < sheets.size(); ++k) {
    add_sheet(data, read[k], runtime::printable(sheets[k].string()),
              sample_size(read[k]) / std::max(total, 1.0));
  }
}

}  // namespace propense::review
