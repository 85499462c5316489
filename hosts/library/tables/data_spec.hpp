#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/config.hpp"
#include "tables/frame.hpp"

namespace propense::tables {

enum class Format { guess, csv, arff, libsvm, frame };
enum class DecimalMark { guess, point, comma };
enum class DateOrder { guess, day_first, month_first };
enum class Quoting { guess, doubled, backslash, single, none };
enum class TotalsRow { guess, drop, keep };
enum class Scaling { automatic, standard, none };
enum class Design { unstated, one_sample, case_control };
enum class LabelPer { guess, row, whole_case };

class Encoder;

// How one file was saved. What is left unset is guessed.
struct Dialect {
  Format format = Format::guess;
  std::string reader{};  // a plugin, in place of `format`
  std::string sheet{};
  std::string encoding{};
  std::optional<char> delimiter{};
  Quoting quoting = Quoting::guess;
  DecimalMark decimal = DecimalMark::guess;
  DateOrder date_order = DateOrder::guess;
  std::optional<std::int64_t> skip{};  // lines above the header
  bool header = true;
  std::optional<std::int64_t> header_rows{};  // the names, and any descriptions below them
  TotalsRow totals = TotalsRow::guess;
  std::optional<std::int64_t> first_index{};  // of a LIBSVM file's columns: 0 or 1
  bool label_weights = false;                 // whether its lines start with label:weight
};

// The `data` section of a pipeline.
struct DataSpec {
  std::filesystem::path file{};  // "-" is standard input
  std::string label{}, id{}, truth{}, verified{}, verified_probability{};
  std::string known{}, weight{}, group{}, strata{}, cluster{}, value{}, cost{};
  Design design = Design::unstated;
  LabelPer label_per = LabelPer::guess;
  // One text with commas is several values, or several columns in `label`, unless the table has it
  // as it stands. A list's values are never split.
  std::vector<std::string> positive{};
  bool may_split_positive = false;
  std::vector<std::string> ignore{}, class_features{}, propensity_features{};
  std::vector<std::string> by{};    // columns whose groups are always reported, features or not
  std::vector<std::string> keep{};  // features that are taken as they stand
  std::vector<std::string> show{};  // no features, but carried to lists and sheets

  Dialect dialect{};
  std::vector<std::string> numeric{}, categorical{};  // columns whose type is not to be guessed
  std::vector<std::string> text{};                    // columns of free text
  std::vector<std::string> missing{};                 // further spellings of a missing value
  std::optional<std::int64_t> first_year{};           // of the hundred that two digits may mean
  bool match_case = false;                            // of categories
  bool scale_indicators = false;
  Scaling scale = Scaling::automatic;

  std::string positives_sheet{};  // of the file of positives
  bool is_of_positives = false;   // for messages, which name the key of its sheet

  // Keys, such as "id", whose column even a file to be scored must have.
  std::vector<std::string> required_roles{};

  // Whether a survey's columns get their roles by their names.
  bool finds_survey = false;
  // Of a stored model of this study. What was made of its columns then is not guessed again.
  std::shared_ptr<const Encoder> earlier{};

  // Read in place of `file`, which then only names it in messages.
  std::shared_ptr<const std::string> content{};
  // The same for rows that a program holds or makes; and for its separate table of positives.
  Frames frames{}, frames_of_positives{};

  // `other_keys` are those that the caller reads itself; any key beyond both sets is an error.
  static DataSpec from_config(const runtime::Config& section, std::string_view path,
                              const std::vector<std::string>& other_keys = {});
  // Holds only what differs from the defaults.
  runtime::Config to_config() const;

  // Takes over what reading and fitting have settled.
  void settle_as(const DataSpec& fitted);

  // For messages.
  std::string source_name() const;
  std::string_view sheet_key() const {
    return is_of_positives ? "data.positives_sheet" : "data.sheet";
  }
};

// The keys that list columns.
inline constexpr auto column_lists =
    std::to_array<std::pair<const char*, std::vector<std::string> DataSpec::*>>({
        {"ignore", &DataSpec::ignore},
        {"class_features", &DataSpec::class_features},
        {"propensity_features", &DataSpec::propensity_features},
        {"by", &DataSpec::by},
        {"keep", &DataSpec::keep},
        {"show", &DataSpec::show},
        {"numeric", &DataSpec::numeric},
        {"categorical", &DataSpec::categorical},
        {"text", &DataSpec::text},
    });

// The names that `spec` gives to columns.
std::vector<std::string> names_in(const DataSpec& spec);

// These throw InputError: "file.csv: problem" and "file.csv:12: problem".
[[noreturn]] void fail_in(std::string_view source, std::string_view problem);
[[noreturn]] void fail_at(std::string_view source, std::int64_t line, std::string_view problem);

// Without their padding.
std::vector<std::string> split_at_commas(std::string_view text);

// The spellings in `data` keys.
std::string_view name_of(Format format);
std::string_view name_of(DecimalMark mark);
std::string_view name_of(DateOrder order);
std::string_view name_of(Quoting quoting);
std::string delimiter_name(char delimiter);

// Whether the character can set cells apart: it is no part of a number, a word or a quote.
bool is_delimiter(char candidate);

}  // namespace propense::tables
