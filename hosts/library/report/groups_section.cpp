#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/html.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"
#include "report/verdicts.hpp"

namespace propense::report {
namespace {

using namespace markup;

// Any more are folded away, and have no chart. Those of --by are always open.
constexpr std::size_t open_columns = 2;

std::string chance_sentence(const Telling& telling, const ColumnGap& gap) {
  if (telling.basis != Basis::checks) {
    return gap.is_beyond_chance()
               ? "That gap is more than chance would give, but only checked rows can confirm it."
               : "That gap could be chance, and only checked rows can tell.";
  }
  return gap.is_beyond_chance()
             ? fmt::format("By the checked rows, that gap is unlikely to be chance ({}).",
                           escape_html(p_value(gap.p_value)))
             : "That gap could be chance: the checks are too few to tell.";
}

std::string gap_table(const Telling& telling, const ColumnGap& gap) {
  const bool has_labeled = !telling.is_case_control();
  Cells header{value_html(gap.column), telling.is_weighted() ? "Population" : "Rows"};
  if (has_labeled) {
    header.insert(header.end(), {"Labeled", "Missed", "Share missed"});
  } else {
    header.insert(header.end(), {"Positive", "Share positive"});
  }
  std::vector<Cells> rows;
  for (const ShownGroup& group : gap.groups) {
    Cells& row = rows.emplace_back(Cells{value_html(group.name), count(group.rows)});
    if (has_labeled) row.push_back(count(group.labeled));
    row.push_back(count(group.missed) +
                  (group.missed_ends ? note(counts_between(*group.missed_ends)) : ""));
    row.push_back((std::isnan(group.share) ? "–" : whole_percent(group.share)) +
                  (group.share_ends ? note(between(*group.share_ends, whole_percent)) : ""));
  }
  return markup::table(header, rows);
}

std::string gap_chart(const Telling& telling, const ColumnGap& gap, PageData& charts) {
  PageData rows = PageData::array();
  for (const ShownGroup& group : gap.groups) {
    if (!group.is_compared) continue;
    rows.push_back({{"label", group.name}, {"value", group.share}});
    if (const auto& ends = group.share_ends) rows.back()["interval"] = {ends->low, ends->high};
  }
  const bool is_share_missed = !telling.is_case_control();
  const std::string axis =
      is_share_missed ? "Share of positives that are missed" : "Share that is positive";
  const std::string id = fmt::format("groups-{}", charts.size());
  charts.push_back({{"id", id},
                    {"column", gap.column},
                    {"axis", axis},
                    {"rows", rows},
                    {"overall", is_share_missed ? 1 - telling.level.label_frequency()
                                                : telling.level.prevalence()}});
  return figure(
      id, fmt::format("{}, by {}", axis, escape_html(gap.column)),
      fmt::format("{} The dashed line is the whole table.{}",
                  telling.is_settled()
                      ? "Bars are 95% intervals."
                      : "Bars span the range of assumptions, which moves all groups together.",
                  rows.size() < gap.groups.size()
                      ? " Groups with few positives are only in the table."
                      : ""));
}

std::string groups_introduction(const Telling& telling) {
  if (telling.is_case_control())
    return paragraph(
        "The groups of one column add up to the whole table. Their positives are estimates.");
  std::string text = fmt::format(
      "A group’s <em>share missed</em> is the part of its positives that are not {}. Labeling {}.",
      telling.marked(), escape_html(bias_verdict(telling.summary)));
  const auto& test = telling.found.bias_test;
  if (test && test->name == "score" && test->p_value < 0.05)
    text += " A class that the model fits badly can look the same.";
  if (telling.basis != Basis::checks && !telling.fit.evidence.has_roles()) {
    text +=
        " Until rows are checked, only the method’s assumption tells a group that is seldom "
        "labeled from one that is seldom positive.";
  }
  return paragraph(text);
}

}  // namespace

std::string gap_sentences(const Telling& telling, const ColumnGap& gap) {
  if (!gap.highest) return "No two of its groups have enough positives to be compared.";
  const ShownGroup& high = gap.groups[*gap.highest];
  const ShownGroup& low = gap.groups[*gap.lowest];
  const std::string column = name_html(gap.column);
  const std::string what =
      telling.is_case_control() ? "are positive" : "of the positives are missed";
  if (whole_percent(high.share) == whole_percent(low.share)) {
    return telling.hedged(fmt::format("about {} {} in each group of {}. ",
                                      whole_percent(high.share), what, column)) +
           (telling.basis == Basis::checks
                ? "The checks may be too few to show a gap."
                : "Labels alone miss most gaps, and only checked rows can tell.");
  }
  return telling.hedged(fmt::format("{} {} where {} is {}, against {} where it is {}. ",
                                    strong(whole_percent(high.share)), what, column,
                                    strong(value_html(high.name)), whole_percent(low.share),
                                    value_html(low.name))) +
         chance_sentence(telling, gap);
}

std::string groups_section(const Telling& telling, const std::vector<ColumnGap>& gaps,
                           PageData& data) {
  PageData& charts = data["groups"] = PageData::array();
  if (gaps.empty() && telling.is_case_control()) return "";
  if (gaps.empty())
    return section("missed", "Who is missed?",
                   paragraph("This fit does not compare groups. Labeling " +
                             escape_html(bias_verdict(telling.summary)) + "."));
  std::string html = groups_introduction(telling);
  std::string folded;
  std::size_t folded_columns = 0;
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    const ColumnGap& gap = gaps[k];
    const bool is_open = gap.is_asked || k < open_columns;
    const std::string table = gap_table(telling, gap);
    (is_open ? html : folded) += fmt::format(
        "<div class=\"column\"><h3>By {}</h3>\n{}{}</div>\n", name_html(gap.column),
        paragraph(gap_sentences(telling, gap)),
        is_open && gap.highest
            ? "<div class=\"pair\">" + gap_chart(telling, gap, charts) + table + "</div>\n"
            : table);
    folded_columns += is_open ? 0 : 1;
  }
  if (folded_columns > 0)
    html += details(fmt::format("The other columns ({})", folded_columns), folded);
  return section("missed",
                 telling.is_case_control() ? "Where are the positives?" : "Who is missed?", html);
}

}  // namespace propense::report
