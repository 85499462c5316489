#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "command.hpp"
#include "propense/jobs.hpp"

namespace propense::cli {
namespace {

// Users' text on one line, and cut short.
std::string brief(std::string text, std::size_t most) {
  std::ranges::replace(text, '\n', ' ');
  if (text.size() <= most) return text;
  while (most > 0 && (text[most] & 0xc0) == 0x80) --most;
  return text.substr(0, most) + "...";
}

std::string shown(const json& value) {
  if (value.is_string()) return brief(value, 40);
  return value.is_number_float() ? fmt::format("{:.10g}", value.get<double>()) : value.dump();
}

std::string file_lines(const json& found) {
  constexpr std::array<std::pair<const char*, const char*>, 8> guesses{
      {{"format", "Format"},
       {"sheet", "Sheet"},
       {"encoding", "Encoding"},
       {"delimiter", "Delimiter"},
       {"quote", "Quotes"},
       {"decimal", "Decimal mark"},
       {"header_line", "Header line"},
       {"first_index", "First index"}}};
  std::string text;
  const auto add = [&](std::string_view title, const std::string& value) {
    text += fmt::format("{:<14}{}\n", title, value);
  };
  for (const auto& [key, title] : guesses) {
    if (found.contains(key)) add(title, shown(found[key]));
  }
  if (found.at("gzip")) add("Compression", "gzip");
  add("Rows", with_thousands(found.at("rows")));
  if (found.contains("weighted_rows")) add("By weight", shown(found["weighted_rows"]));
  add("Features", fmt::format("{}, encoded as {}", with_thousands(found.at("features")),
                              with_thousands(found.at("encoded_columns"))));
  if (found.contains("entries")) add("Entries", with_thousands(found["entries"]));
  return text;
}

std::string values_of(const json& column) {
  if (column.contains("reason")) return column["reason"];
  if (column.contains("positive")) return with_thousands(column["positive"]) + " positive";
  std::string range;
  if (column.contains("min")) {
    const std::string order = column.value("date_order", "");
    range = shown(column["min"]) + " to " + shown(column.at("max")) +
            (order.empty() ? "" : ", written " + order) +
            (column.contains("levels") ? ", and " : "");
  }
  if (!column.contains("levels")) return range;
  std::vector<std::string> levels;
  for (const auto& level : column.at("commonest")) levels.push_back(brief(level, 20));
  if (column["levels"] > levels.size()) levels.emplace_back("...");
  return range + fmt::format("{}: {}", with_thousands(column["levels"]), fmt::join(levels, ", "));
}

std::string column_lines(const json& columns) {
  std::vector<std::array<std::string, 5>> rows = {{"Column", "Role", "Type", "Missing", "Values"}};
  for (const auto& column : columns) {
    const std::string role = column.at("role");
    const double missing = column.value("missing", 0.0);
    rows.push_back({shown(column.at("name")), role == "left_out" ? "left out" : role,
                    column.value("type", ""), missing > 0 ? with_thousands(missing) : "",
                    values_of(column)});
  }
  std::array<std::size_t, 4> widths{};
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < widths.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  }
  std::string text;
  for (const auto& [name, role, type, missing, values] : rows) {
    text += fmt::format("{:<{}}  {:<{}}  {:<{}}  {:>{}}  {}", name, widths[0], role, widths[1],
                        type, widths[2], missing, widths[3], values);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

int inspect(const Arguments& arguments, const Session& session) {
  const std::string text = inspect_file(session, arguments.settings());
  arguments.print_result(text, [](const json& found) {
    return file_lines(found) + "\n" + column_lines(found.at("columns"));
  });
  const json found = json::parse(text);
  if (!found.contains("problems")) return 0;
  throw InputError(
      fmt::format("{}", fmt::join(found["problems"].get<std::vector<std::string>>(), "\n")));
}

}  // namespace

Command inspect_command() {
  const Option data{"DATA", "", "The table, or - for standard input", "data.file"};
  return {"inspect", "Show how a table is read, column by column",
          "propense inspect patients.csv --label diagnosed --id patient_id",
          concatenated({{data},
                        column_options,
                        study_options,
                        reading_options,
                        {set_option(), json_option},
                        session_options}),
          inspect};
}

}  // namespace propense::cli
