// What a reader can do with report.html: unfold, search, sort, save and print.
#include "reported.hpp"

using namespace propense::testing;

TEST_CASE_METHOD(Reported, "each chart has a table of its figures, in the words of its axes") {
  const json summary = run(fit + roles + "--by region");
  const json tables =
      opened(R"(Object.fromEntries([...document.querySelectorAll(".chart canvas")].map(
    ({ id }) => [id, cells(document.querySelector(`.chart:has(#${id}) + .figures table`))])))");
  const auto figure = [](double share) { return fmt::format("{:.3g}", 100 * share); };
  const json& reading = summary["prevalence"]["assumptions"][0];
  CHECK(tables["prevalence-chart"][0] == json{"Assumption", "Prevalence", "Interval"});
  CHECK(tables["prevalence-chart"][1] ==
        json{reading["name"], figure(reading["estimate"]) + "%",
             figure(reading["interval"][0]) + "% to " + figure(reading["interval"][1]) + "%"});
  CHECK(tables["groups-0-chart"][0] ==
        json{"region", "Share of positives that are missed", "Interval"});
  CHECK(tables["groups-0-chart"].size() == 4);
  const json& driver = *std::ranges::find(summary["drivers"], "region",
                                          [](const json& each) { return each["column"]; });
  const json& effect = driver["propensity"];
  CHECK(tables["propensity-chart"][1] ==
        json{fmt::format("region: {} → {}", effect["from"].get<std::string>(),
                         effect["to"].get<std::string>()),
             figure(effect["effect"])});
  // Ten bins, and not the ends of the diagonal.
  CHECK(tables["calibration-chart"].size() == 11);
}

TEST_CASE_METHOD(Reported, "the list can be searched, sorted and lengthened") {
  run(fit + roles + "--top 200");
  const json seen = opened(R"js((async () => {
    const list = document.getElementById("list");
    const ids = () => cells(list.querySelector("table")).slice(1).map(([id]) => id);
    const set = (tag, value, event) => Object.assign(list.querySelector(tag), { value }).dispatchEvent(new Event(event));
    const grow = () => { while (!list.querySelector(".more").hidden) list.querySelector(".more").click(); return ids(); };
    const all = grow();
    set("select", 0, "change");
    const sorted = ids();
    list.querySelector("thead th").click();
    const reversed = ids();
    set("select", 1, "change");
    set("input", "REGION = west", "input");
    const found = grow();
    set("input", "", "input");
    set("input[type=number]", 100, "input");
    let saved;
    URL.createObjectURL = (blob) => ((saved = blob), "");
    HTMLAnchorElement.prototype.click = () => {};
    list.querySelector(".save").click();
    return { all, sorted, reversed, found, top: ids(), saved: await saved.text(), clipped: clipped(), link: document.querySelector("#top a").getAttribute("href") };
  })())js",
                           GENERATE(390, 1100));
  const auto list = columns_of(read("out/hidden.csv"));
  auto ids = list.at("id");
  std::vector<std::string> western;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    if (list.at("region")[k] == "west") western.push_back(ids[k]);
  }
  CHECK(western.size() > 20);
  CHECK(seen["found"] == western);
  CHECK(seen["all"] == ids);
  CHECK(seen["top"] == std::vector(ids.begin(), ids.begin() + 100));
  CHECK(seen["saved"] == succeed(*this, "head -101 out/hidden.csv"));
  std::ranges::sort(ids);
  CHECK(seen["sorted"] == ids);
  std::ranges::reverse(ids);
  CHECK(seen["reversed"] == ids);
  CHECK(seen["clipped"] == json::array());
  CHECK(seen["link"] == "hidden.csv");
}

TEST_CASE_METHOD(Reported, "paper shows what the folds hold, and the screen is left as it was") {
  run(fit);
  const json seen = opened(R"js((() => {
    const shown = () => [...document.querySelectorAll(".column h3")].filter((each) => each.checkVisibility()).length;
    return ["", "beforeprint", "afterprint"].map((event) => (dispatchEvent(new Event(event)), shown()));
  })())js");
  CHECK(seen == json{2, 3, 2});
}

TEST_CASE_METHOD(Reported, "every table is saved as CSV, with the summary's figures") {
  succeed(*this, "sed -i 's/,west,/,=1+1,/' data.csv && " + fit + "--by region" + review);
  const json summary = json::parse(read("out/summary.json"));
  const json seen = opened(R"js(await (async () => {
    const saved = [];
    URL.createObjectURL = (blob) => (saved.push(blob), "");
    HTMLAnchorElement.prototype.click = () => {};
    for (const button of document.querySelectorAll("button.csv, button.save")) button.click();
    return {
      errors, tables: document.querySelectorAll("table").length,
      methods: document.querySelector("#methods p:last-child").textContent,
      saved: await Promise.all(saved.map((blob) => blob.text())),
    };
  })())js");
  REQUIRE(seen["errors"] == json::array());
  CHECK(seen["saved"].size() == seen["tables"]);
  CHECK(seen["methods"] == summary["methods"]);
  CHECK_THAT(seen["saved"][0], Contains("\n'=1+1,"));
  const auto groups = columns_of(seen["saved"][1]);
  CHECK(groups.at("region")[0] == "'=1+1");
  for (std::size_t g = 0; g < groups.at("region").size(); ++g) {
    const json& prevalence = summary["groups"][g]["prevalence"];
    CHECK(prevalence["estimate"] == Approx(std::stod(groups.at("prevalence")[g])));
    CHECK(prevalence["interval"][0] == Approx(std::stod(groups.at("prevalence_low")[g])));
    CHECK(prevalence["interval"][1] == Approx(std::stod(groups.at("prevalence_high")[g])));
  }
}
