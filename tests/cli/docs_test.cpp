#include <fstream>
#include <regex>
#include <set>

#include "runtime/files.hpp"
#include "runtime/text.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/program.hpp"

using namespace propense;
using namespace propense::testing;
namespace fs = std::filesystem;

namespace {

std::set<std::string> anchors_in(const fs::path& page) {
  std::set<std::string> anchors;
  std::ifstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("##")) continue;
    std::string words =
        std::regex_replace(runtime::lower_case(line), std::regex("^#+ |[^a-z0-9_ -]"), "");
    std::ranges::replace(words, ' ', '-');
    anchors.insert(words);
  }
  return anchors;
}

}  // namespace

TEST_CASE("the component reference is what the plugins declare") {
  if (engine().registry().find("boosted") == nullptr) {
    skip("this build lacks the optional plugin boosted");
    return;
  }
  const std::string root = "'" + source_dir().string() + "'";
  const std::string written = succeed(
      Scratch(), "propense plugins list --json | python3 " + root + "/tools/write_reference.py");
  CHECK(written == runtime::read_file(source_dir() / "docs/reference.md"));
}

TEST_CASE("the manual's links lead to a file, and to a heading in it") {
  std::vector<fs::path> pages(fs::directory_iterator(source_dir() / "docs"), {});
  pages.insert(pages.end(), {source_dir() / "README.md", source_dir() / "CHANGELOG.md"});
  const std::regex link(R"(\]\(([^):#]*)(#([^)]+))?\))");
  for (const auto& page : pages) {
    if (page.extension() != ".md") continue;
    const std::string text = runtime::read_file(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
      CAPTURE(page, match->str());
      const fs::path target = match->length(1) > 0 ? page.parent_path() / match->str(1) : page;
      CHECK(fs::exists(target));
      if (match->length(3) > 0) CHECK(anchors_in(target).contains(match->str(3)));
    }
  }
}
