// Which of the usual ways of quoting a delimited file has.
#include <map>

#include "propense/errors.hpp"
#include "tables/readers/layout.hpp"

namespace propense::tables {
namespace {

// How the text fares under one way of quoting.
struct QuoteTrial {
  std::int64_t quoted_cells = 0;
  std::int64_t faults = 0;     // records that could not be split, or that swallowed rows
  std::int64_t irregular = 0;  // records of another size than the commonest
};

QuoteTrial try_quoting(std::string_view text, Syntax syntax) {
  // The text may end inside an honest cell of a few lines.
  const auto rest = text.substr(whole_records(text, syntax));
  if (count_lines(rest) <= 2 && text.size() > 100'000) text.remove_suffix(rest.size());
  QuoteTrial trial;
  std::map<std::size_t, std::int64_t> sizes;
  std::int64_t commonest = 0;
  CsvCursor cursor(text, syntax, "", 1);
  while (trial.faults < 10 && cursor.start_record()) {
    const char* const start = cursor.position();
    std::size_t size = 0;
    try {
      for (; !cursor.record_ended(); ++size, cursor.cell())
        trial.quoted_cells += cursor.at_quote() ? 1 : 0;
    } catch (const InputError&) {
      ++trial.faults;
      cursor.skip_line();
      continue;
    }
    trial.faults += swallows_rows({start, cursor.position()}, syntax.delimiter, size) ? 1 : 0;
    ++trial.irregular;
    commonest = std::max(commonest, ++sizes[size]);
  }
  trial.irregular -= commonest;
  return trial;
}

}  // namespace

Quoting guess_quoting(std::string_view start, char delimiter) {
  const auto trial = [&](Quoting quoting) {
    const Syntax syntax(delimiter, quoting);
    return quoting != Quoting::none && start.find(syntax.quote) == start.npos
               ? QuoteTrial()
               : try_quoting(start, syntax);
  };
  const QuoteTrial doubled = trial(Quoting::doubled);
  if (doubled.quoted_cells == 0) {
    const QuoteTrial single = trial(Quoting::single);
    const bool is_single = single.quoted_cells > 0 && single.faults == 0 &&
                           single.irregular <= trial(Quoting::none).irregular;
    return is_single ? Quoting::single : Quoting::doubled;
  }
  if (doubled.faults == 0) return Quoting::doubled;
  if (start.find("\\\"") != start.npos && trial(Quoting::backslash).faults == 0)
    return Quoting::backslash;
  // Cells seldom hold a tab or a pipe, so many writers of those never quote.
  const bool needs_no_quotes = delimiter == '\t' || delimiter == '|';
  const bool quotes_throughout =
      doubled.quoted_cells > 10 * doubled.faults && 2 * doubled.quoted_cells > count_lines(start);
  return needs_no_quotes && !quotes_throughout &&
                 trial(Quoting::none).irregular <= doubled.irregular
             ? Quoting::none
             : Quoting::doubled;
}

}  // namespace propense::tables
