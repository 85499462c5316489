#include "fitting/scores_csv.hpp"

#include <array>
#include <charconv>

#include "runtime/text.hpp"
#include "tables/csv_output.hpp"

namespace propense::fitting {
namespace {

constexpr int significant_digits = 9;

}  // namespace

void append_score(std::string& line, double score) {
  std::array<char, 32> text{};
  // Some readers refuse numbers too small for a normal double.
  line.append(text.data(), std::to_chars(text.begin(), text.end(), score < 1e-300 ? 0 : score,
                                         std::chars_format::general, significant_digits)
                               .ptr);
}

void append_scores(std::string& line, const tables::Dataset& data, const Prediction& scores,
                   std::int64_t row) {
  const bool is_labeled = !data.facts.label.empty() && data.facts.label[row] == 1;
  tables::append_cell(line, data.id(row));
  line += data.facts.label.empty() ? ",," : is_labeled ? ",1," : ",0,";
  append_score(line, scores.p_positive[row]);
  line += ',';
  if (!scores.propensity.empty()) append_score(line, scores.propensity[row]);
  line += ',';
  if (!is_labeled) append_score(line, scores.p_hidden[row]);
}

std::vector<std::int64_t> hidden_ranking(const std::vector<double>& labels,
                                         const std::vector<double>& p_hidden) {
  std::vector<std::pair<double, std::int64_t>> keyed;
  for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
    if (labels[row] == 0) keyed.emplace_back(-p_hidden[row], row);
  }
  std::ranges::sort(keyed);
  std::vector<std::int64_t> rows;
  rows.reserve(keyed.size());
  for (const auto& entry : keyed) rows.push_back(entry.second);
  return rows;
}

std::string scores_header(const tables::Dataset& data, Ranks ranks, std::string_view more) {
  const std::string rest = std::string(",labeled,p_positive,propensity,p_hidden") +
                           (ranks == Ranks::include ? ",rank" : "") + std::string(more);
  const bool clashes =
      (rest + ",").find("," + runtime::lower_case(data.id_name) + ",") != std::string::npos;
  std::string line;
  tables::append_cell(line, clashes ? data.id_name + "_id" : data.id_name);
  return line + rest + "\n";
}

void write_scores(const tables::Dataset& data, const Prediction& scores, Ranks ranks,
                  runtime::ThreadPool& pool, const std::function<void(std::string_view)>& write,
                  std::span<const std::string> more) {
  std::vector<std::int64_t> rank_of;
  if (ranks == Ranks::include) {
    rank_of.resize(data.rows);
    std::int64_t rank = 0;
    for (const auto row : hidden_ranking(data.facts.label, scores.p_hidden)) rank_of[row] = ++rank;
  }
  constexpr std::int64_t block = 2048;
  std::array<std::string, 32> texts;
  for (std::int64_t start = 0; start < data.rows; start += block * std::ssize(texts)) {
    pool.parallel_for(std::ssize(texts), [&](std::int64_t part) {
      std::string text;
      const std::int64_t first = start + part * block;
      for (std::int64_t row = first; row < std::min(first + block, data.rows); ++row) {
        append_scores(text, data, scores, row);
        if (ranks == Ranks::include)
          text += rank_of[row] > 0 ? "," + std::to_string(rank_of[row]) : ",";
        if (!more.empty()) text += more[row];
        text += '\n';
      }
      texts[part] = std::move(text);
    });
    for (const auto& text : texts) write(text);
  }
}

}  // namespace propense::fitting
