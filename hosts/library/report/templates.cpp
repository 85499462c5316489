#include "report/templates.hpp"

#include <cmath>
#include <deque>
#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>

#include "report/numbers.hpp"
#include "runtime/config.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"

namespace propense::report {
namespace {

namespace mustache = kainjow::mustache;

mustache::data data_of(const View& view) {
  if (view.is_object()) {
    mustache::data object;
    for (const auto& [name, member] : view.items()) object[name] = data_of(member);
    return object;
  }
  if (view.is_array()) {
    mustache::data list(mustache::data::type::list);
    for (const View& member : view) {
      auto item = member.is_object() ? data_of(member) : mustache::data("item", data_of(member));
      item["first"] = &member == &view.front();
      item["last"] = &member == &view.back();
      list.push_back(item);
    }
    return list;
  }
  if (view.is_number() && std::isfinite(view.get<double>())) return view.dump();
  if (view.is_string() && !view.get_ref<const std::string&>().empty())
    return view.get<std::string>();
  return view == true;
}

// Empty if there is no figure.
std::string in_format(const mustache::data& figure, const std::string& format) {
  if (figure.is_non_empty_list()) {
    const auto end = [&](int k) {
      return in_format(*figure.list_value().at(k).get("item"), format);
    };
    return end(0) + " to " + end(1);
  }
  if (figure.is_false()) return "";
  return spelled(runtime::parse_number(figure.string_value()).value(), format);
}

std::string with_lines_joined(std::string_view source) {
  if (source.ends_with('\n')) source.remove_suffix(1);
  std::string joined;
  for (auto end = source.find("\\\n"); end != std::string_view::npos; end = source.find("\\\n")) {
    joined += source.substr(0, end);
    source.remove_prefix(std::min(source.find_first_not_of(' ', end + 2), source.size()));
  }
  return joined.append(source);
}

// Finds assets and partials among the built-in files alone, and takes no misspelt name for false.
class Context : public mustache::context<std::string> {
 public:
  using context::context;

  const mustache::data* get(const std::string& tag) const override {
    constexpr std::string_view folder = "assets/";
    if (tag.starts_with(folder)) return kept(std::string(asset(tag.substr(folder.size()))));
    const auto bar = tag.find('|');
    const auto* found = context::get(tag.substr(0, bar));
    if (found == nullptr)
      throw std::logic_error("a template names '" + tag + "', which its view lacks");
    return bar == std::string::npos ? found : kept(in_format(*found, tag.substr(bar + 1)));
  }

  const mustache::data* get_partial(const std::string& name) const override {
    return kept(with_lines_joined(asset(name + ".mustache")));
  }

 private:
  const mustache::data* kept(const std::string& text) const {
    return &texts_.emplace_back(text.empty() ? mustache::data(false) : mustache::data(text));
  }

  mutable std::deque<mustache::data> texts_;
};

// A script sets these strings on a canvas or as text, where an override would still act.
void make_printable(View& value) {
  if (value.is_string()) value = runtime::printable(value.get_ref<const std::string&>(), true);
  if (!value.is_structured()) return;
  for (auto& member : value) make_printable(member);
}

}  // namespace

std::string escape_html(std::string_view text) {
  return mustache::html_escape(runtime::printable(text, true));
}

std::string escape_terminal(std::string_view text) { return runtime::printable(text); }

std::string render(std::string_view source, const View& view, Escape escape) {
  mustache::data data = data_of(view);
  data["html"] = escape == escape_html;
  Context context(&data);
  mustache::mustache parsed(with_lines_joined(source));
  parsed.set_custom_escape(escape);
  std::string text = parsed.render(context);
  if (!parsed.is_valid()) throw std::logic_error("in a template: " + parsed.error_message());
  return text;
}

std::string render_page(std::string_view source, View view, View data) {
  make_printable(data);
  view["page_data"] = data.dump();
  return render(source, view, escape_html) + "\n";
}

void remove_own_page(const std::filesystem::path& file) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) return;
  constexpr std::string_view mark = R"(<meta name="generator" content="Propense">)";
  if (runtime::read_file(file, 1024).find(mark) != std::string::npos) std::filesystem::remove(file);
}

}  // namespace propense::report
