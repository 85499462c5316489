#include "notices/notice.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "runtime/call.hpp"
#include "runtime/registry.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"

namespace propense {
namespace {

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

const std::string& sentence_of(const std::string& code) {
  static const auto sentences = [] {
    std::map<std::string, std::string> all;
    for (const auto& file :
         std::filesystem::directory_iterator(runtime::Registry::config_file("notices"))) {
      for (const auto& entry : runtime::read_yaml(file.path()).items) all[entry.key] = entry.text;
    }
    return all;
  }();
  const auto found = sentences.find(code);
  return found != sentences.end() ? found->second : code;
}

// `data.known` and `data.design=case-control` are settings. A value may be a {placeholder}.
std::string with_settings_spelled(std::string_view sentence) {
  std::string spelled;
  for (bool is_setting = false; !sentence.empty(); is_setting = !is_setting) {
    const std::string_view part = sentence.substr(0, sentence.find('`'));
    sentence.remove_prefix(std::min(part.size() + 1, sentence.size()));
    if (!is_setting) {
      spelled += part;
      continue;
    }
    const auto equals = std::min(part.find('='), part.size());
    const std::string value(part.substr(std::min(equals + 1, part.size())));
    // The host's spelling may have braces of its own, which are no placeholders.
    for (const char letter :
         runtime::setting(part.substr(0, equals), value.empty() ? "" : "\x01")) {
      if (letter == '{' || letter == '}') spelled += letter;
      spelled += letter == '\x01' ? value : std::string(1, letter);
    }
  }
  return spelled;
}

}  // namespace

Notice Notice::within(const std::string& outer) const {
  Notice nested = *this;
  nested.context = context.empty() ? outer : outer + ": " + context;
  return nested;
}

std::string Notice::text(Cells cells) const {
  const auto unless_private = [&](std::string shown) {
    return cells == Cells::shown ? std::move(shown) : "(left out)";
  };
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  arguments.push_back(fmt::arg("column", runtime::in_quotes(column)));
  for (const auto& entry : values) {
    const auto add = [&](const auto& shown) {
      arguments.push_back(fmt::arg(entry.first.c_str(), shown));
    };
    std::visit(
        Overloaded{add, [&](const std::string& plain) { add(runtime::printable(plain)); },
                   [&](const Name& name) { add(runtime::in_quotes(name.text)); },
                   [&](const Cell& cell) { add(unless_private(runtime::in_quotes(cell.text))); },
                   [&](const Detail& detail) { add(unless_private(detail.text)); }},
        entry.second);
  }
  const std::string sentence = fmt::vformat(with_settings_spelled(sentence_of(code)), arguments);
  return context.empty() ? sentence : context + ": " + sentence;
}

nlohmann::json Notice::stored() const {
  nlohmann::json by_name = nlohmann::json::object();
  for (const auto& [name, value] : values) {
    nlohmann::json& stored = by_name[name];
    std::visit(Overloaded{[&](const auto& plain) { stored = plain; },
                          [&](const Name& own) { stored["name"] = own.text; },
                          [&](const Cell& own) { stored["cell"] = own.text; },
                          [&](const Detail& own) { stored["detail"] = own.text; }},
               value);
  }
  return {{"code", code}, {"column", column}, {"values", by_name}, {"context", context}};
}

Notice Notice::from_stored(const nlohmann::json& stored) {
  Values read;
  for (const auto& [name, value] : stored.at("values").items()) {
    read.emplace_back(name, value.is_number_integer()  ? Value(value.get<std::int64_t>())
                            : value.is_number()        ? Value(value.get<double>())
                            : value.is_string()        ? Value(value.get<std::string>())
                            : value.contains("name")   ? Value(Name{value["name"]})
                            : value.contains("cell")   ? Value(Cell{value["cell"]})
                            : value.contains("detail") ? Value(Detail{value["detail"]})
                                                       : Value(std::nan("")));
  }
  return {stored.at("code"), std::move(read), stored.at("column"), stored.at("context")};
}

std::vector<std::string> texts_of(const Notices& notices, Notice::Cells cells) {
  std::vector<std::string> texts;
  texts.reserve(notices.size());
  for (const Notice& notice : notices) texts.push_back(notice.text(cells));
  return texts;
}

void add_notices(nlohmann::ordered_json& result, const Notices& notices) {
  using Json = nlohmann::ordered_json;
  result["warnings"] = texts_of(notices);
  result["notices"] = Json::array();
  for (const Notice& notice : notices) {
    result["notices"].push_back({{"code", notice.code},
                                 {"column", notice.column.empty() ? Json() : Json(notice.column)},
                                 {"text", notice.text()}});
  }
}

}  // namespace propense
