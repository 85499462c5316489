#include <regex>

#include "runtime/files.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/program.hpp"

using namespace propense;
using namespace propense::testing;
namespace fs = std::filesystem;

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

TEST_CASE("the manual's links lead somewhere") {
  std::vector<fs::path> pages(fs::directory_iterator(source_dir() / "docs"), {});
  pages.push_back(source_dir() / "README.md");
  const std::regex link(R"(\]\(([^):#]+)[)#])");
  for (const auto& page : pages) {
    if (page.extension() != ".md") continue;
    const std::string text = runtime::read_file(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
      CAPTURE(page, match->str(1));
      CHECK(fs::exists(page.parent_path() / match->str(1)));
    }
  }
}
