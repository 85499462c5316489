// The options that several commands have.
#pragma once

#include "common/arguments.hpp"

namespace propense::cli {

using Takes = Option::Takes;

// Which column is what.
inline const Options column_options{
    {"--label", "A,B", "The column that marks the known positives, or several", "data.label"},
    {"--positive", "X,Y", "The label's values for them, if not 1, yes, y, true or positive",
     "data.positive"},
    {"--id", "COL", "A column that names the rows; copied to the scores", "data.id"},
    {"--ignore", "A,B", "Columns to leave out, and to write nowhere", "data.ignore", Takes::list},
    {"--show", "A,B", "Columns that are no features, but go to lists and sheets", "data.show",
     Takes::list},
    {"--keep", "A,B", "Features to take as they are, even if they seem to follow from the label",
     "data.keep", Takes::list},
    {"--label-per", "UNIT", "row, or case if a blank takes the label of its case",
     "data.label_per"},
    {"--truth", "COL", "The true classes, for evaluation only; never fitted", "data.truth"}};

// How the table was drawn.
inline const Options study_options{
    {"--weight", "COL", "How many of the population each row stands for", "data.weight"},
    {"--strata", "COL", "A survey's strata", "data.strata"},
    {"--cluster", "COL", "A survey's clusters, within its strata", "data.cluster"},
    {"--group", "COL", "Marks the rows of one case, such as a patient's visits", "data.group"},
    {"--design", "NAME", "one-sample, or case-control if the positives are a separate sample",
     "data.design"},
    {"--known", "COL", "Classes that are known, but not from a random draw: yes, no or blank",
     "data.known"}};

inline const Option by_option{"--by", "A,B", "Columns whose groups are always counted", "data.by",
                              Takes::list};

inline const Options money_options{
    {"--value", "COL", "What a row is worth if it is positive, such as an amount claimed",
     "data.value"},
    {"--cost", "COL", "What checking a row costs", "data.cost"}};

inline const Options verified_options{
    {"--verified", "COL", "The checked class of a random sample of rows: yes, no or blank",
     "data.verified"},
    {"--verified-sheets", "A,B", "Filled sheets of another review, or of a draw made elsewhere",
     "data.verified_sheets", Takes::list}};

// Overrides for the reader's guesses.
inline const Options reading_options{
    {"--format", "NAME",
     "csv, arff, libsvm, jsonl, ris, medline or another reader; overrides a guess", "data.format"},
    {"--sheet", "NAME", "The sheet of a workbook", "data.sheet"},
    {"--encoding", "NAME", "Such as utf-8, utf-16le or windows-1251", "data.encoding"},
    {"--delimiter", "MARK", "comma, semicolon, tab, pipe, space or one character",
     "data.delimiter"},
    {"--quote", "RULE", "double, backslash (as R writes), single or none", "data.quote"},
    {"--decimal", "MARK", "point (1,234.5) or comma (1.234,5)", "data.decimal"},
    {"--date-order", "ORDER", "dmy (31/01/2024) or mdy (01/31/2024)", "data.date_order"},
    {"--first-year", "YEAR", "The earliest year that two digits may mean (default: 1950)",
     "data.first_year"},
    {"--skip", "N", "The number of lines above the header", "data.skip"},
    {"--no-header", "false", "There is no header; columns are column1, column2, ...", "data.header",
     Takes::nothing},
    {"--header-rows", "N", "The rows of the header: the names, and descriptions below them",
     "data.header_rows"},
    {"--totals", "RULE", "drop the last row as one of totals, or keep it as data", "data.totals"},
    {"--first-index", "N", "0 or 1: the first column of a LIBSVM file", "data.first_index"},
    {"--label-weights", "true", "The lines of a LIBSVM file start with label:weight",
     "data.label_weights", Takes::nothing},
    {"--missing", "A,B", "More spellings of a missing value, such as unknown,-999", "data.missing",
     Takes::list},
    {"--numeric", "A,B", "Columns of numbers or dates, even if they look like ids", "data.numeric",
     Takes::list},
    {"--categorical", "A,B", "Columns of categories, even if numeric or very varied",
     "data.categorical", Takes::list},
    {"--text", "A,B", "Columns of free text, to be split into words", "data.text", Takes::list},
    {"--match-case", "true", "Categories that differ in letter case are different",
     "data.match_case", Takes::nothing}};

inline const Options method_options{
    {"--method", "NAME", "A preset; see 'propense plugins list'", "method"},
    {"--class-features", "A,B", "The columns that bear on the class (default: all)",
     "data.class_features", Takes::list},
    {"--propensity-features", "A,B", "The columns that bear on being labeled (default: all)",
     "data.propensity_features", Takes::list},
    {"--prevalence", "P", "The share of positives, if known; or an interval, such as 0.2,0.3",
     "data.prevalence"},
    {"--label-frequency", "C", "The share of positives that are labeled, if known",
     "data.label_frequency"},
    {"--scale", "RULE", "auto, standard (tame no wild value) or none (numbers as written)",
     "data.scale"},
    {"--seed", "N", "The root of all random numbers (default: 0)", "seed"},
    {"--no-report", "false", "Skip intervals, tests and the HTML report", "report",
     Takes::nothing}};

inline const Options session_options{
    {"--threads", "N", "Threads to use (default: every core); results do not depend on it"},
    {"--plugin-dir", "DIR", "A folder to search for plugins first", "", Takes::many},
    {"--quiet", "", "No progress and no summary; warnings are still shown", "", Takes::nothing}};

inline const Options list_options{
    {"--top", "N", "The number of rows in hidden.csv (default: 1000)", "top"},
    {"--no-rows", "false", "Leave single rows out of report.html, so that it can be forwarded",
     "report_rows", Takes::nothing}};

inline const Option out_folder_option{"--out", "DIR",
                                      "The folder for the results (default: propense-out)"};
inline const Option json_option{"--json", "", "Print the result as JSON", "", Takes::nothing};

inline Option set_option(const std::string& example = "data.delimiter=tab") {
  return {"--set", "KEY=VALUE", "Set a YAML key, such as " + example, "", Takes::many};
}

inline Options concatenated(std::initializer_list<Options> groups) {
  Options all;
  for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

}  // namespace propense::cli
