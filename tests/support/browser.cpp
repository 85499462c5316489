#include "support/browser.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "support/program.hpp"

namespace propense::testing {

namespace {

constexpr const char* probe_tools = R"js(
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));

async function unfold() {
  for (let fold; (fold = document.querySelectorAll("details:not([open])")).length > 0;) {
    await Promise.all(Array.from(fold, (each) => new Promise((done) => {
      each.addEventListener("toggle", () => setTimeout(done), { once: true });
      each.open = true;
    })));
  }
}

const cells = (table) => Array.from(table.rows, (row) => Array.from(row.cells, (cell) => cell.textContent));

function broken() {
  const words = [];
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode());) {
    if (text.parentElement.closest(".stacked thead, pre")) continue;
    for (const { 0: word, index } of text.data.matchAll(/(?<!\S)\w{2,15}\b/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      // A first letter with a style of its own has its own box, on the same line.
      if (new Set(Array.from(range.getClientRects(), (box) => box.top)).size > 1) words.push(word);
    }
  }
  return words;
}

// The head of a stacked table is hidden on purpose: each cell repeats it.
const clipped = () => [...document.querySelectorAll("main *:not(.stacked thead, .stacked thead *)")]
  .filter((each) => each.checkVisibility())
  .filter((each) => each.getBoundingClientRect().right > innerWidth + 1 ||
                    (each.clientWidth > 0 && each.scrollWidth > each.clientWidth + 1))
  .map((each) => each.outerHTML.slice(0, 120));
)js";

}  // namespace

std::string in_browser(const std::string& html, const std::string& expression, int width,
                       Theme theme) {
  const Scratch folder;
  std::string probed = html;
  probed.insert(probed.find("<title>"), fmt::format(R"(<script>{}
addEventListener("load", () => (async () => ({}))()
  .catch((error) => ({{ errors: [...errors, String(error)] }}))
  .then((answer) => parent.postMessage(JSON.stringify(answer), "*")));
</script>)",
                                                    probe_tools, expression));
  folder.write("page.html", probed);
  // A frame, because the window cannot be as narrow as a phone. Its scheme is what the page
  // takes for the reader's preference.
  folder.write("frame.html", fmt::format(R"(<!DOCTYPE html>
<script>onmessage = (event) => {{ document.title = encodeURIComponent(event.data); }};</script>
<iframe src="page.html" width="{}" height="800" style="color-scheme: {}"></iframe>)",
                                         width, theme == Theme::dark ? "dark" : "light"));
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
