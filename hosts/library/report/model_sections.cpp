// The parts of the page that are for an analyst: assumptions, drivers and the fit of the scores.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/html.hpp"
#include "report/markup.hpp"
#include "report/scores.hpp"
#include "report/sections.hpp"
#include "report/verdicts.hpp"

namespace propense::report {
namespace {

using namespace markup;
using inference::Driver;

// A chart's bars: the largest effects on one score, less those too small to see.
template <class Score>
std::vector<PageData> strongest(const std::vector<Driver>& drivers, Score Driver::*score) {
  constexpr std::size_t most_bars = 8;
  std::vector<PageData> bars;
  for (const Driver& driver : drivers) {
    const std::optional<Driver::Effect> on = driver.*score;
    if (!on || on->size < 0.001) continue;
    bars.push_back(
        {{"effect", on->size}, {"from", on->from}, {"to", on->to}, {"column", driver.column}});
  }
  std::ranges::stable_sort(bars, std::greater(),
                           [](const PageData& bar) { return bar.at("effect"); });
  bars.resize(std::min(bars.size(), most_bars));
  return bars;
}

std::string terms_explained(const Telling& telling) {
  const std::string text =
      fmt::format("The <dfn>prevalence</dfn> is the share of {} that {} positive.",
                  whole_of(telling.fit), telling.is_weighted() ? "is" : "are");
  return paragraph(text + " A positive’s <dfn>propensity</dfn> is its chance of getting a label.");
}

}  // namespace

std::string assumptions_section(const Telling& telling, PageData& data) {
  const auto& [readings, range] = std::tie(telling.found.readings, telling.found.range);
  if (readings.empty()) return "";
  std::string text =
      "Labels alone cannot say how many positives have none. Each row below adds one assumption.";
  if (telling.is_settled()) {
    text += " The first overrules the others, which are there for comparison.";
  } else if (range) {
    text += fmt::format(" The low end of the range comes from “{}” and the high end from “{}”.",
                        escape_html(range->low), escape_html(range->high));
  }
  PageData& chart =
      data["prevalence"] = {{"rows", PageData::array()}, {"least", telling.level.labeled_share()}};
  if (range) chart["range"] = {range->ends.low, range->ends.high};
  std::vector<Cells> rows;
  for (const inference::Reading& reading : readings) {
    rows.push_back(
        {strong(escape_html(reading.name)) + note(escape_html(reading.meaning)),
         count(telling.level.at(reading.estimate).hidden) + note(counts_between(reading.hidden)),
         percent(reading.estimate) + note(between(reading.interval))});
    chart["rows"].push_back({{"label", reading.name},
                             {"value", reading.estimate},
                             {"interval", {reading.interval.low, reading.interval.high}}});
  }
  return section(
      "prevalence", "What does the count depend on?",
      paragraph(text) + terms_explained(telling) +
          figure("prevalence", "Prevalence by assumption",
                 fmt::format(
                     "Bars are 95% intervals, and the band is the range.{}",
                     telling.is_case_control()
                         ? ""
                         : " The dashed line is the labeled share, the least that is possible.")) +
          markup::table({"Assumption", "Hidden positives", "Prevalence"}, rows));
}

std::string drivers_section(const Telling& telling, PageData& data) {
  data["class"] = strongest(telling.found.drivers, &Driver::on_class);
  data["propensity"] = strongest(telling.found.drivers, &Driver::on_propensity);
  if (data["class"].empty() && data["propensity"].empty()) return "";
  const auto bars = [&](const char* id, const char* title) {
    if (!data[id].empty()) return figure(id, title, "");
    return fmt::format("<div><h3>{}</h3>{}</div>", title,
                       note("No column moves it in this model."));
  };
  return section(
      "drivers", "Which columns matter?",
      paragraph("Each bar shows how far the model’s chance rises when one column goes from one "
                "typical value to another and the rest stay as they are. This describes the "
                "model, not causes.") +
          "<div class=\"pair\">\n" + bars("class", "Chance of being positive") +
          (telling.has_labeling() ? bars("propensity", "A positive’s chance of a label") : "") +
          "</div>\n");
}

std::string scores_section(const Telling& telling, PageData& data) {
  PageData& calibration = data["calibration"] = PageData::array();
  for (const auto& [predicted, observed, interval] : label_calibration(telling.fit)) {
    calibration.push_back(
        {{"x", predicted}, {"y", observed}, {"low", interval.low}, {"high", interval.high}});
  }
  data["labeled_scores"] = score_histogram(telling.fit, true);
  data["unlabeled_scores"] = score_histogram(telling.fit, false);
  return section(
      "scores", "Do the scores fit the labels?",
      "<div class=\"pair\">\n" +
          figure("calibration", "Calibration",
                 "Rows are binned by their predicted chance of a label. Points far from the "
                 "diagonal show a poor model; points on it do not prove its assumption.") +
          figure(
              "scores", "Score distributions",
              "Unlabeled rows that score like the labeled ones are the likely hidden positives.") +
          "</div>\n");
}

}  // namespace propense::report
