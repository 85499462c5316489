#include "runtime/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "propense/errors.hpp"
#include "runtime/decoder.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"

namespace propense::runtime {
namespace {

// What a subtree costs once its aliases are expanded.
struct Extent {
  std::size_t nodes = 1;
  std::size_t bytes = 0;
  std::size_t depth = 1;
};

// Builds the tree from parser events, because yaml-cpp's own accepts duplicate keys and has no
// defence against alias bombs and cycles.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string source, bool with_lines)
      : source_(std::move(source)), with_lines_(with_lines) {}

  Config take_root() { return std::exchange(root_, {}); }

  std::string place(const YAML::Mark& mark) const {
    return with_lines_ ? fmt::format("{}:{}", source_, mark.line + 1) : source_;
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add_leaf({.origin = place(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Config scalar = Config::scalar(value, place(mark));
    if (tag == "tag:yaml.org,2002:null") return OnNull(mark, anchor);
    check_tag(scalar, tag);
    if (!is_utf8(value) || value.find('\0') != std::string::npos) {
      scalar.fail("", in_quotes(value) + " holds an escape that is not text");
    }
    add_leaf(std::move(scalar), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(place(mark) + ": an alias refers to itself");
    charge(found->second.first, found->second.second);
    add(found->second.first, found->second.second, 0);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open({.kind = Config::Kind::list, .origin = place(mark)}, tag, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open({.kind = Config::Kind::map, .origin = place(mark)}, tag, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Config node;
    YAML::anchor_t anchor;
    Extent extent{};
    std::optional<Config> key{};
    std::set<std::string> keys{};
    std::vector<Config> merged{};  // the values of YAML's `<<` key
  };

  static void check_tag(const Config& node, const std::string& tag) {
    if (tag.empty() || tag == "?" || tag == "!") return;
    const auto is = [&](const char* name) {
      return tag == std::string("tag:yaml.org,2002:") + name;
    };
    // A value has the type of its key, so a standard tag is only held to what it claims.
    if (node.is_scalar() && (is("str") || is("int") || is("float") || is("bool"))) {
      if (is("int")) node.as_integer("");
      if (is("float")) node.as_number("");
      if (is("bool")) node.as_boolean("");
      return;
    }
    if ((node.is_list() && is("seq")) || (node.is_map() && is("map"))) return;
    node.fail("", "tags such as " + in_quotes(tag) + " have no meaning here");
  }

  void charge(const Config& node, const Extent& extent) {
    nodes_ += extent.nodes;
    bytes_ += extent.bytes;
    if (open_.size() + extent.depth > yaml_depth_limit) {
      node.fail("", fmt::format("nested deeper than the limit of {} levels", yaml_depth_limit));
    }
    if (nodes_ > yaml_node_limit || bytes_ > 2 * yaml_byte_limit) {
      node.fail("", fmt::format("expands past the limit of {} values or {} MB of text",
                                yaml_node_limit, 2 * yaml_byte_limit >> 20));
    }
  }

  void add_leaf(Config node, YAML::anchor_t anchor) {
    const Extent extent{.bytes = node.text.size()};
    charge(node, extent);
    add(std::move(node), extent, anchor);
  }

  void open(Config node, const std::string& tag, YAML::anchor_t anchor) {
    check_tag(node, tag);
    charge(node, {});
    open_.push_back({std::move(node), anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const auto& source : done.merged) {
      if (!source.is_map()) source.fail("<<", "expected a map to merge, not " + source.described());
      for (const auto& item : source.items) {
        if (done.keys.insert(item.key).second) done.node.items.push_back(item);
      }
    }
    add(std::move(done.node), done.extent, done.anchor);
  }

  void add(Config node, const Extent& extent, YAML::anchor_t anchor) {
    if (anchor != 0) {
      charge(node, extent);  // the copy that is kept for aliases
      anchors_[anchor] = {node, extent};
    }
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    parent.extent.nodes += extent.nodes;
    parent.extent.bytes += extent.bytes;
    parent.extent.depth = std::max(parent.extent.depth, extent.depth + 1);
    if (parent.node.is_list()) {
      parent.node.items.push_back(std::move(node));
    } else if (!parent.key) {
      if (!node.is_scalar()) node.fail("", "expected a key, not " + node.described());
      parent.key = std::move(node);
    } else {
      add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
    }
  }

  static void add_entry(Open& map, const Config& key, Config value) {
    // Even with every byte escaped, a key must fit YAML's 1,024 characters when it is written.
    constexpr std::size_t longest_key = 200;
    if (key.text.size() > longest_key) {
      key.fail("", fmt::format("a key is longer than the limit of {} bytes", longest_key));
    }
    value.key = lower_case(key.text);
    value.origin = key.origin;
    if (!map.keys.insert(value.key).second) {
      key.fail("", "the key " + in_quotes(key.text) + " is given twice");
    }
    if (value.key != "<<") {
      map.node.items.push_back(std::move(value));
    } else {
      map.merged = value.is_list() ? value.items : std::vector{value};
    }
  }

  std::string source_;
  bool with_lines_;
  Config root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, std::pair<Config, Extent>> anchors_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
};

Config parse(const std::string& text, const std::string& source, bool with_lines) {
  // yaml-cpp lets a quote run to the end of the input, but not across an end-of-document mark.
  std::istringstream stream(text + "\n...\n");
  TreeBuilder builder(source, with_lines);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    Config root = builder.take_root();
    // A stray comma yields empty documents for ever.
    for (int extra = 0; parser.HandleNextDocument(builder); ++extra) {
      const Config more = builder.take_root();
      if (!more.is_null() || extra > 2)
        more.fail("", "expected one YAML document, but more follows");
    }
    return root;
  } catch (const YAML::Exception& error) {
    const bool open_quote =
        error.msg == YAML::ErrorMsg::DOC_IN_SCALAR || error.msg == YAML::ErrorMsg::EOF_IN_SCALAR;
    if (open_quote) throw InputError(source + ": a quote is opened and never closed");
    throw InputError(builder.place(error.mark) + ": not valid YAML: " + printable(error.msg));
  }
}

// What an editor or a web page may leave in a line, and for which yaml-cpp's messages point
// elsewhere; or nothing.
std::string_view stray_mark(std::string_view line) {
  const auto content = line.find_first_not_of(" \t");
  if (content == std::string_view::npos || line[content] == '#') return "";
  if (line.find('\t') < content) return "indented with a tab; YAML needs spaces";
  if (line.starts_with("```")) return "a Markdown fence is not YAML; delete the line";
  // Within quotes or a comment it is just text.
  const auto syntax = line.substr(content, line.find_first_of("\"'#", content) - content);
  const auto after_key = syntax.substr(std::min(syntax.find(':'), syntax.size()));
  const bool misplaced = syntax.starts_with("\u00a0") || syntax.starts_with("-\u00a0") ||
                         after_key.starts_with(":\u00a0");
  return misplaced ? "a non-breaking space stands where YAML needs an ordinary one" : "";
}

// Inside brackets, as throughout JSON, a tab is white space like any other.
std::string without_tabs_in_brackets(std::string text) {
  int depth = 0;
  char closer = 0;  // of the quotes or the comment that is open
  char previous = '\n';
  for (std::size_t at = 0; at < text.size(); previous = text[at++]) {
    char& letter = text[at];
    const bool starts_a_value =
        std::string_view(" \t\n[{,:").find(previous) != std::string_view::npos;
    if (closer != 0) {
      if (closer == '"' && letter == '\\') {
        ++at;
      } else if (letter == closer) {
        closer = 0;
      }
    } else if (starts_a_value && (letter == '"' || letter == '\'' || letter == '#')) {
      closer = letter == '#' ? '\n' : letter;
    } else if (starts_a_value && (letter == '[' || letter == '{')) {
      ++depth;
    } else if (depth > 0 && (letter == ']' || letter == '}')) {
      --depth;
    } else if (depth > 0 && letter == '\t' && starts_a_value) {
      letter = ' ';
    }
  }
  return text;
}

void refuse_stray_marks(const std::string& text, const std::string& source) {
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    if (const auto problem = stray_mark(line); !problem.empty()) {
      throw InputError(fmt::format("{}:{}: {}", source, number, problem));
    }
  }
}

// Unquoted, a non-breaking space could be taken for a stray one when the file is read again.
void emit_text(YAML::Emitter& out, const std::string& text) {
  if (text.find("\u00a0") != std::string::npos) out << YAML::DoubleQuoted;
  out << text;
}

void emit(YAML::Emitter& out, const Config& node) {
  if (node.is_null()) {
    out << YAML::Null;
  } else if (node.is_scalar()) {
    emit_text(out, node.text);
  } else if (node.is_list()) {
    if (std::ranges::all_of(node.items, &Config::is_scalar)) out << YAML::Flow;
    out << YAML::BeginSeq;
    for (const auto& item : node.items) emit(out, item);
    out << YAML::EndSeq;
  } else {
    out << YAML::BeginMap;
    for (const auto& item : node.items) {
      emit_text(out << YAML::Key, item.key);
      out << YAML::Value;
      emit(out, item);
    }
    out << YAML::EndMap;
  }
}

}  // namespace

Config parse_yaml(std::string_view bytes, const std::string& source) {
  if (bytes.size() > yaml_byte_limit) {
    throw InputError(fmt::format("{}: larger than the limit of {} MB for a YAML file", source,
                                 yaml_byte_limit >> 20));
  }
  const std::string text = without_tabs_in_brackets(plain_text(bytes, source));
  refuse_stray_marks(text, source);
  return parse(text, source, true);
}

Config parse_yaml_value(std::string_view text, const std::string& origin) {
  Config value = parse(std::string(text), origin, false);
  value.origin = origin;
  return value;
}

Config read_yaml(const std::filesystem::path& file) {
  return parse_yaml(read_file(file, yaml_byte_limit + 1), printable(file.string()));
}

std::string to_yaml(const Config& config) {
  YAML::Emitter out;
  emit(out, config);
  return std::string(out.c_str()) + "\n";
}

std::string to_flow_yaml(const Config& config) {
  YAML::Emitter out;
  out.SetMapFormat(YAML::Flow);
  out.SetSeqFormat(YAML::Flow);
  emit(out, config);
  return out.c_str();
}

}  // namespace propense::runtime
