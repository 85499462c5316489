#include "support/browser.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "support/program.hpp"

namespace propense::testing {

std::string in_browser(const std::string& html, const std::string& expression, int width) {
  const Scratch folder;
  std::string probed = html;
  probed.insert(probed.find("<title>"), fmt::format(R"(<script>
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));
addEventListener("load", () => parent.postMessage(JSON.stringify({}), "*"));
</script>)",
                                                    expression));
  folder.write("page.html", probed);
  // A frame, because the window cannot be as narrow as a phone.
  folder.write("frame.html", fmt::format(R"(<!DOCTYPE html>
<script>onmessage = (event) => {{ document.title = encodeURIComponent(event.data); }};</script>
<iframe src="page.html" width="{}" height="800"></iframe>)",
                                         width));
  const std::string dom = succeed(folder, R"(
HOME=$PWD chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-first-run \
  --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --hide-scrollbars \
  --user-data-dir=profile --virtual-time-budget=10000 --dump-dom "file://$PWD/frame.html")");

  const auto start = dom.find("<title>");
  if (start == std::string::npos) throw std::runtime_error("the page gave no answer:\n" + dom);
  std::string answer;
  for (auto at = dom.find('>', start) + 1; dom.at(at) != '<'; at += dom[at] == '%' ? 3 : 1) {
    answer +=
        dom[at] == '%' ? static_cast<char>(std::stoi(dom.substr(at + 1, 2), nullptr, 16)) : dom[at];
  }
  return answer;
}

}  // namespace propense::testing
