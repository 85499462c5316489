#include "api/handles.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"

using namespace propense;

namespace {

using runtime::Config;

// A saved pipeline spells its method out, and those stages would overrule a new preset. Its name
// no longer fits once a stage is replaced.
void remove_outdated(Config& document, const std::string& changed_key) {
  if (changed_key == "method") document.erase("name");
  for (const std::string stage : {"propensity", "learner"}) {
    if (changed_key == stage || changed_key == stage + ".use") document.erase("name");
    if (changed_key == "method" && fitting::names_component(document.find(stage)))
      document.erase(stage);
  }
}

Config value_of(int32_t form, const std::vector<std::string>& texts, const std::string& origin) {
  if (form == PROPENSE_AS_YAML && texts.size() == 1)
    return runtime::parse_yaml_value(texts[0], origin);
  if (form == PROPENSE_AS_TEXT && texts.size() == 1) return Config::scalar(texts[0], origin);
  if (form != PROPENSE_AS_LIST) throw InputError("expected one value as YAML or text, or a list");
  Config list = Config::list();
  list.origin = origin;
  for (const auto& text : texts) list.items.push_back(Config::scalar(text, origin));
  return list;
}

}  // namespace

const propense_settings& api::stated(const propense_settings* settings) {
  static const propense_settings none;
  return settings != nullptr ? *settings : none;
}

propense_status propense_settings_new(const char* file, const char* yaml,
                                      propense_settings** settings) {
  return api::make(settings, [&](propense_settings& made) {
    if (file == nullptr && yaml == nullptr) return;
    if (file != nullptr && yaml != nullptr) throw InputError("expected a file or a text, not both");
    const std::string source = file != nullptr ? runtime::printable(file) : "pipeline";
    const Config read =
        file != nullptr ? runtime::read_yaml(file) : runtime::parse_yaml(yaml, source);
    if (read.is_null()) throw InputError(source + ": is empty; expected a pipeline in YAML");
    if (!read.is_map())
      read.fail("", "expected lines of the form 'key: value', not " + read.described());
    made.config = made.document = read;
    if (file != nullptr) made.file = file;
  });
}

propense_status propense_settings_with(const propense_settings* base, const char* key, int32_t form,
                                       const char* const* values, const char* origin,
                                       propense_settings** settings) {
  return api::make(settings, [&](propense_settings& made) {
    made = api::stated(base);
    remove_outdated(made.document, runtime::lower_case(api::text_of(key)));
    made.changes.emplace_back(key,
                              value_of(form, api::listed(values), origin != nullptr ? origin : ""));
    made.config = made.document;
    for (const auto& [path, value] : made.changes) made.config.set_path(path, value);
  });
}

propense_status propense_settings_yaml(const propense_settings* settings, const char* key,
                                       propense_result** result) {
  return api::make(result, [&](propense_result& made) {
    const Config& all = api::stated(settings).config;
    if (key == nullptr) {
      made.text = runtime::to_yaml(all);
    } else if (const Config* value = all.find(key)) {
      made.text = runtime::to_flow_yaml(*value) + "\n";
    }
  });
}
