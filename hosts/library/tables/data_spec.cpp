#include "tables/data_spec.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/readers/reader_plugin.hpp"
#include "tables/row_facts.hpp"

namespace propense::tables {
namespace {

using runtime::Config;

// Each in the order of its enumeration.
const std::vector<std::string> formats = {"guess", "csv", "arff", "libsvm"};
const std::vector<std::string> marks = {"guess", "point", "comma"};
const std::vector<std::string> orders = {"guess", "dmy", "mdy"};
const std::vector<std::string> quotings = {"guess", "double", "backslash", "single", "none"};
const std::vector<std::string> totals_rules = {"guess", "drop", "keep"};
const std::vector<std::string> scalings = {"auto", "standard", "none"};
const std::vector<std::string> designs = {"guess", "one-sample", "case-control"};
const std::vector<std::string> label_units = {"guess", "row", "case"};

constexpr auto delimiters = std::to_array<std::pair<char, std::string_view>>({{',', "comma"},
                                                                              {';', "semicolon"},
                                                                              {'\t', "tab"},
                                                                              {'|', "pipe"},
                                                                              {' ', "space"},
                                                                              {'\t', "\\t"}});

// A key whose values are words for an enumeration.
template <class Enum>
struct Choice {
  Enum& value;
  const std::vector<std::string>& words;
};

// One of the formats of text, or the name of a reader plugin.
struct FormatChoice {
  Choice<Format> of_text;
  std::string& reader;
};

// One text, or a list.
struct PositiveValues {
  std::vector<std::string>& values;
  bool& may_split;
};

// Calls visit(key, member) for every key: the one list behind both reading and writing.
template <class Visit>
void for_each_key(DataSpec& spec, const Visit& visit) {
  visit("file", spec.file);
  for (const Role& role : roles) {
    visit(role.key, spec.*role.column);
    if (role.cells == Cells::label) visit("id", spec.id);
  }
  visit("design", Choice<Design>{spec.design, designs});
  visit("label_per", Choice<LabelPer>{spec.label_per, label_units});
  visit("positive", PositiveValues{spec.positive, spec.may_split_positive});
  for (const auto& [key, list] : column_lists) visit(key, spec.*list);
  visit("missing", spec.missing);
  visit("first_year", spec.first_year);
  visit("match_case", spec.match_case);
  visit("scale_indicators", spec.scale_indicators);
  visit("scale", Choice<Scaling>{spec.scale, scalings});
  visit("positives_sheet", spec.positives_sheet);
  Dialect& dialect = spec.dialect;
  visit("format", FormatChoice{{dialect.format, formats}, dialect.reader});
  visit("sheet", dialect.sheet);
  visit("encoding", dialect.encoding);
  visit("delimiter", dialect.delimiter);
  visit("quote", Choice<Quoting>{dialect.quoting, quotings});
  visit("decimal", Choice<DecimalMark>{dialect.decimal, marks});
  visit("date_order", Choice<DateOrder>{dialect.date_order, orders});
  visit("skip", dialect.skip);
  visit("header", dialect.header);
  visit("header_rows", dialect.header_rows);
  visit("totals", Choice<TotalsRow>{dialect.totals, totals_rules});
  visit("first_index", dialect.first_index);
  visit("label_weights", dialect.label_weights);
}

struct KeyReader {
  const Config& from;
  std::string path;

  void read(std::filesystem::path& file) const { file = from.as_text(path); }
  void read(std::string& text) const {
    const bool is_several = from.is_list() && from.key == "label";
    text = is_several ? fmt::to_string(fmt::join(from.as_texts(path), ",")) : from.as_text(path);
  }
  void read(PositiveValues positive) const {
    positive.values = from.as_texts(path);
    positive.may_split = from.is_scalar() && from.text.find(',') != std::string::npos;
  }
  void read(std::vector<std::string>& texts) const { texts = from.as_texts(path); }
  void read(bool& flag) const { flag = from.as_boolean(path); }

  void read(std::optional<std::int64_t>& count) const {
    constexpr std::int64_t most = 1'000'000'000;
    count = from.as_integer(path);
    if (*count < 0 || *count > most)
      from.fail(path, "expected a count from 0, not " + from.described());
  }

  void read(std::optional<char>& delimiter) const {
    const std::string word = runtime::lower_case(from.as_text(path));
    if (word == "guess") return;
    if (word.size() == 1 && is_delimiter(word[0])) delimiter = word[0];
    for (const auto& [character, name] : delimiters) {
      if (word == name) delimiter = character;
    }
    if (delimiter) return;
    from.fail(path, "expected comma, semicolon, tab, pipe, space or one punctuation mark, not " +
                        from.described());
  }

  void read(FormatChoice choice) const {
    const std::string word = runtime::lower_case(runtime::trimmed(from.as_text(path)));
    if (std::ranges::count(formats, word) > 0 || !find_reader(word)) return read(choice.of_text);
    choice.reader = word;
  }

  template <class Enum>
  void read(Choice<Enum> choice) const {
    std::string word = runtime::lower_case(runtime::trimmed(from.as_text(path)));
    if (word == "." || word == ",") word = word == "." ? "point" : "comma";
    const auto found = std::ranges::find(choice.words, word);
    if (found == choice.words.end()) {
      from.fail(path,
                "unknown value " + from.described() + runtime::suggestion(word, choice.words));
    }
    choice.value = static_cast<Enum>(found - choice.words.begin());
  }
};

// Each is null where the key is unset.
Config written(const std::string& text) { return text.empty() ? Config{} : Config::scalar(text); }
Config written(const std::filesystem::path& file) { return written(file.string()); }
Config written(bool flag) { return Config::scalar(flag ? "true" : "false"); }
Config written(std::int64_t count) { return Config::scalar(std::to_string(count)); }
Config written(char delimiter) { return Config::scalar(delimiter_name(delimiter)); }

template <class T>
Config written(const std::optional<T>& value) {
  return value ? written(*value) : Config{};
}

Config written(const std::vector<std::string>& texts) {
  Config list = texts.empty() ? Config{} : Config::list();
  for (const auto& text : texts) list.items.push_back(Config::scalar(text));
  return list;
}

template <class Enum>
Config written(Choice<Enum> choice) {
  return written(choice.words[static_cast<int>(choice.value)]);
}

Config written(PositiveValues positive) {
  const auto& values = positive.values;
  const bool is_one =
      values.size() == 1 && (positive.may_split || values[0].find(',') == std::string::npos);
  return is_one ? written(values[0]) : written(values);
}

Config written(FormatChoice choice) {
  return choice.reader.empty() ? written(choice.of_text) : written(choice.reader);
}

Config all_keys(DataSpec spec) {
  Config section = Config::map();
  for_each_key(spec,
               [&](const char* key, const auto& member) { section.set(key, written(member)); });
  return section;
}

}  // namespace

DataSpec DataSpec::from_config(const Config& section, std::string_view path,
                               const std::vector<std::string>& other_keys) {
  DataSpec spec;
  if (section.is_null()) return spec;
  std::vector<std::string> known = other_keys;
  for_each_key(spec, [&](const char* key, const auto&) { known.emplace_back(key); });
  section.expect_keys(path, known);
  for_each_key(spec, [&](const char* key, auto&& member) {
    const Config* value = section.find(key);
    if (value == nullptr || value->is_null()) return;
    KeyReader{*value, runtime::child_path(path, key)}.read(member);
  });
  const auto refuse_if = [&](bool is_wrong, const char* key, const std::string& expected) {
    if (is_wrong) section.find(key)->fail(runtime::child_path(path, key), expected);
  };
  refuse_if(spec.dialect.first_index > 1, "first_index", "expected 0 or 1");
  refuse_if(spec.dialect.header_rows == 0, "header_rows",
            "expected at least 1; for none, give " + runtime::setting("data.header", "false"));
  refuse_if(spec.dialect.header_rows && !spec.dialect.header, "header_rows",
            "contradicts " + runtime::setting("data.header", "false"));
  refuse_if(spec.first_year && (*spec.first_year < 1000 || *spec.first_year > 9000), "first_year",
            "expected a year such as 1930");
  return spec;
}

Config DataSpec::to_config() const {
  const Config defaults = all_keys({});
  Config section = all_keys(*this);
  std::erase_if(section.items, [&](const Config& item) {
    const Config& usual = *defaults.find(item.key);
    return item.kind == usual.kind && item.text == usual.text;
  });
  return section;
}

void DataSpec::settle_as(const DataSpec& fitted) {
  for (const auto member :
       {&DataSpec::id, &DataSpec::group, &DataSpec::weight, &DataSpec::strata, &DataSpec::cluster})
    this->*member = fitted.*member;
  label_per = fitted.label_per;
  positive = fitted.positive;
  may_split_positive = fitted.may_split_positive;
}

std::vector<std::string> names_in(const DataSpec& spec) {
  std::vector<std::string> names = {spec.id};
  for (const Role& role : roles) names.push_back(spec.*role.column);
  for (const auto& [key, list] : column_lists)
    std::ranges::copy(spec.*list, std::back_inserter(names));
  if (const auto labels = split_at_commas(spec.label); labels.size() > 1)
    std::ranges::copy(labels, std::back_inserter(names));
  return names;
}

void fail_in(std::string_view source, std::string_view problem) {
  throw InputError(fmt::format("{}: {}", source, problem));
}

void fail_at(std::string_view source, std::int64_t line, std::string_view problem) {
  fail_in(fmt::format("{}:{}", source, line), problem);
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.size(), text.find(',', start));
    pieces.emplace_back(runtime::trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::string DataSpec::source_name() const {
  if (frames && file.empty()) return "the table";
  return file == "-" ? "standard input" : runtime::printable(file.string());
}

std::string_view name_of(Format format) {
  if (format == Format::frame) return "frame";
  return formats[static_cast<int>(format)];
}
std::string_view name_of(DecimalMark mark) { return marks[static_cast<int>(mark)]; }
std::string_view name_of(DateOrder order) { return orders[static_cast<int>(order)]; }
std::string_view name_of(Quoting quoting) { return quotings[static_cast<int>(quoting)]; }

std::string delimiter_name(char delimiter) {
  for (const auto& [character, name] : delimiters) {
    if (character == delimiter) return std::string(name);
  }
  return {delimiter};
}

bool is_delimiter(char candidate) {
  return std::string_view(",;\t| :~^!#$&*/=@_\\\x01\x1f").find(candidate) != std::string_view::npos;
}

}  // namespace propense::tables
