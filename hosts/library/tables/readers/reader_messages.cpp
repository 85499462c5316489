// What the host and a reader plugin tell each other before the rows.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/limits.hpp"
#include "tables/readers/reader_plugin.hpp"
#include "tables/row_facts.hpp"

namespace propense::tables {
namespace {

using Json = nlohmann::ordered_json;
using Texts = std::vector<std::string>;

}  // namespace

std::string request_of(const DataSpec& spec) {
  Texts named{spec.id};
  Texts answers;
  Json positive = Json::object();
  Texts numeric = spec.numeric;
  for (const Role& role : roles) {
    Texts columns{spec.*role.column};
    if (columns[0].empty()) continue;
    if (role.cells == Cells::label && spec.label.find(',') != std::string::npos)
      std::ranges::move(split_at_commas(spec.label), std::back_inserter(columns));
    for (const auto& column : columns) {
      named.push_back(column);
      if (!spec.positive.empty() && role.cells <= Cells::truth)
        positive[column] = fmt::to_string(fmt::join(spec.positive, ","));
      if (role.cells != Cells::name)
        (is_yes_or_no(role.cells) ? answers : numeric).push_back(column);
    }
  }
  std::erase(named, "");
  const Json request = {{"file", spec.file.string()},
                        {"sheet", spec.dialect.sheet},
                        {"encoding", spec.dialect.encoding},
                        {"decimal", spec.dialect.decimal == DecimalMark::comma ? "comma" : "point"},
                        {"named", names_in(spec)},
                        {"roles", named},
                        {"weight", spec.weight},
                        {"answers", answers},
                        {"positive", positive},
                        {"numeric", numeric},
                        {"categorical", spec.categorical},
                        {"missing", spec.missing}};
  return request.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Layout described_layout(std::string_view line, const std::string& format,
                        const DataSpec& spec) try {
  const Json told = Json::parse(line);
  Layout layout{.reader = format,
                .stated_rows = told.at("rows"),
                .weight = told.value("weight", ""),
                .sheet = told.value("sheet", ""),
                .other_sheets = told.value("other_sheets", Texts())};
  if (Texts others = layout.other_sheets; !others.empty()) {
    std::ranges::transform(others, others.begin(), runtime::in_quotes);
    layout.warnings.push_back(
        {spec.is_of_positives ? "other_sheets_of_positives" : "other_sheets",
         {{"sheet", Notice::Name{layout.sheet}}, {"others", runtime::joined(others)}}});
  }
  for (const auto& text : told.value("warnings", Texts()))
    layout.warnings.push_back({"reader", {{"text", Notice::Detail{in_hosts_words(text)}}}});
  for (const Json& column : told.value("columns", Json::array())) {
    if (std::ssize(layout.names) == limits::columns)
      fail_in(spec.source_name(),
              fmt::format("more than the limit of {} columns", limits::columns));
    const auto kind =
        column.value("category", false) ? std::optional(ColumnKind::category) : std::nullopt;
    layout.add_heading(column.at("name").get<std::string>(),
                       {kind, column.value("levels", Texts()), column.value("text", false),
                        column.value("role", "")});
  }
  layout.declares_columns = !layout.names.empty();
  layout.record_sizes = {layout.names.size()};
  layout.rename_repeats();
  return layout;
} catch (const Json::exception& error) {
  fail_in(spec.source_name(), fmt::format("the reader '{}' did not start with a description: {}",
                                          format, runtime::printable(error.what())));
}

std::string in_hosts_words(std::string_view message) {
  std::string text = runtime::printable(message);
  for (std::size_t at = 0; (at = text.find("`data.", at)) != std::string::npos; ++at) {
    if (const auto end = text.find('`', at + 1); end != std::string::npos)
      text.replace(at, end + 1 - at, runtime::setting(text.substr(at + 1, end - at - 1)));
  }
  return text;
}

}  // namespace propense::tables
