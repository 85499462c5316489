#include <fmt/format.h>

#include <cctype>
#include <fstream>

#include "command.hpp"
#include "propense/random.hpp"
#include "terminal.hpp"

namespace propense::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* estimator = R"(#include <propense/plugin.hpp>
using namespace propense;

class Estimator : public PropensityEstimator {
  Child<LabelPosterior> h_;  // h(x) = P(s=1 | x)
  double c_ = 1;             // the share of positives that are labeled

  void declare(Declaration& about) override {
    about.name("@NAME@", "A constant propensity: the mean of h over the labeled rows.");
    about.assumption("Every positive is as likely to be labeled as any other.");
    about.child("posterior", h_, "logistic", "The model of h.");
  }
  void fit(const FitInput& data) override {
    if (!arma::any(data.target)) throw InputError("needs a labeled row");
    h_.fit(data);
    c_ = arma::dot(h_.training_scores(data), data.target) / arma::accu(data.target);
  }
  arma::vec propensity(const Features& x) const override { return c_ * arma::ones(x.rows()); }
  void state(Archive& archive) override { archive("c", c_); }
};

PROPENSE_PLUGIN(Estimator)
)";

constexpr const char* corrector = R"(#include <propense/plugin.hpp>
using namespace propense;

class Residuals : public Corrector {
  double ridge_ = 30;
  arma::vec slopes_;

  void declare(Declaration& about) override {
    about.name("@NAME@", "Adds a ridge regression of the answers' residuals to p_hidden.");
    about.assumption("The method's error is linear in the columns.");
    about.number("ridge", ridge_, "Pseudo-answers that agree with the method.").above(0);
  }
  void fit(const CorrectorInput& data) override {
    const arma::uvec rows = data.answered();
    const arma::mat x = data.x.select_rows(rows).dense();
    const arma::mat weighted = x.each_col() % data.answer_weight(rows);
    const arma::vec residual = data.answer(rows) - data.p_hidden(rows);
    slopes_ = arma::solve(weighted.t() * x + ridge_ * arma::eye(x.n_cols, x.n_cols),
                          weighted.t() * residual);
  }
  arma::vec predict(const ScoredRows& rows) const override {
    return arma::clamp(rows.p_hidden + rows.x.dense() * slopes_, 0.001, 0.999);
  }
  void state(Archive& archive) override { archive("slopes", slopes_); }
};

PROPENSE_PLUGIN(Residuals)
)";

constexpr const char* chooser = R"(#include <propense/plugin.hpp>
using namespace propense;

class Power : public Chooser {
  double power_ = 4;

  void declare(Declaration& about) override {
    about.name("@NAME@", "Draws doubtful rows to estimate, and likely ones to find.");
    about.assumption("p_hidden ranks the rows well.");
    about.number("power", power_, "To find, weigh a row by p_hidden to this power.").above(0);
  }
  // A weight for each row, or `certain`.
  arma::vec choose(const ChooserInput& open) override {
    const arma::vec& p = open.p_hidden;
    if (open.goal == "find") return arma::pow(p, power_) % open.value / open.cost;
    return open.count % open.value % arma::sqrt(p % (1 - p) / open.cost);
  }
};

PROPENSE_PLUGIN(Power)
)";

struct Kind {
  const char* source;
  const char* stages;  // of the pipeline
  bool is_for_reviews;
};

const std::map<std::string, Kind> kinds{
    {"estimator",
     {estimator, "propensity:\n  use: @NAME@\n  posterior: logistic\nlearner: weighted_risk\n",
      false}},
    {"corrector", {corrector, "review:\n  corrector: @NAME@\n", true}},
    {"chooser", {chooser, "review:\n  chooser: @NAME@\n", true}}};

constexpr const char* cmake_lists = R"(cmake_minimum_required(VERSION 3.25)
project(@NAME@ LANGUAGES CXX)

find_package(propense REQUIRED)
propense_add_plugin(@NAME@ @NAME@.cpp)
)";

constexpr const char* pipeline = R"(# propense run pipeline.yaml --plugin-dir build
version: 1
data:
  file: example.csv
  label: s
  truth: y
)";

// Simulated: two features decide the class y, and half of the positives have the label s.
std::string example_table() {
  Random random(1);
  std::string csv = "x1,x2,s,y\n";
  for (int row = 0; row < 500; ++row) {
    const bool y = random.bernoulli(0.4);
    const double x1 = random.normal() + (y ? 4 : 0);
    const double x2 = random.normal() + (y ? 2 : 0);
    csv += fmt::format("{:.3f},{:.3f},{:d},{:d}\n", x1, x2, random.bernoulli(0.5) && y, y);
  }
  return csv;
}

std::string with_name(std::string text, const std::string& name) {
  constexpr std::string_view mark = "@NAME@";
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
    text.replace(at, mark.size(), name);
  }
  return text;
}

bool is_taken(const Session& session, const std::string& name) {
  try {
    session.describe(name);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::string component_name(const Arguments& arguments, const fs::path& folder,
                           const Session& session) {
  std::string name = folder.filename().string();
  for (char& letter : name) {
    letter = letter == '-' || letter == ' '
                 ? '_'
                 : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  name = arguments.text("--name", name);
  if (name.empty() || name[0] < 'a' || name == "none" || name == "null" ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw InputError(
        fmt::format("'{}' cannot name a component; give --name a word of lower-case "
                    "letters, then also digits and '_'",
                    name));
  }
  if (!is_taken(session, name)) return name;
  throw InputError(
      fmt::format("a component called '{}' is installed already; give another --name", name));
}

int create(const Arguments& arguments, const Session& session) {
  const std::string shown = arguments.text("DIR");
  if (shown.empty()) throw InputError("expected the name of a folder");
  fs::path folder = fs::absolute(shown).lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  const std::string name = component_name(arguments, folder, session);
  const std::string kind_name = arguments.text("--kind", "estimator");
  if (!kinds.contains(kind_name)) {
    throw InputError(
        fmt::format("--kind: expected estimator, corrector or chooser, not '{}'", kind_name));
  }
  const Kind& kind = kinds.at(kind_name);
  std::error_code error;
  if (fs::exists(folder, error) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(shown + ": exists already; expected a new or an empty folder");
  }
  fs::create_directories(folder, error);
  if (error) throw InputError(shown + ": " + error.message());

  const std::map<std::string, std::string> files{
      {name + ".cpp", kind.source},
      {"CMakeLists.txt", cmake_lists},
      {"pipeline.yaml", std::string(pipeline) + kind.stages},
      {"example.csv", example_table()}};
  for (const auto& [file, text] : files) {
    if (std::ofstream(folder / file) << with_name(text, name) << std::flush) continue;
    for (const auto& written : files) fs::remove(folder / written.first, error);
    throw std::runtime_error("cannot write " + (folder / file).string());
  }
  if (arguments.has("--quiet")) return 0;
  print(
      fmt::format("Wrote the {2} {0} to {1}. In that folder:\n\n"
                  "  cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build\n"
                  "  propense plugins check build/{0}.so\n"
                  "  propense run pipeline.yaml --plugin-dir build\n",
                  name, shown, kind_name));
  if (kind.is_for_reviews) print("  propense review propense-out --rows 40 --plugin-dir build\n");
  return 0;
}

}  // namespace

Command plugins_new_command() {
  const Options own{{"DIR", "", "A new or empty folder"},
                    {"--name", "NAME", "The component's name (default: the folder's)"},
                    {"--kind", "KIND", "estimator (the default), corrector or chooser"}};
  return {"plugins new", "Write the project of a working component, to start your own from",
          "propense plugins new my_method", concatenated({own, session_options()}), create};
}

}  // namespace propense::cli
