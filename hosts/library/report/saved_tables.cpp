#include "report/saved_tables.hpp"

#include <fmt/format.h>

namespace propense::report {
namespace {

// Writes a table by rows. The first of them also names the columns.
class SavedLines {
 public:
  void start(const std::string& heading, const std::string& name) {
    lines_.emplace_back();
    add_text(heading, name);
  }
  void add(const std::string& heading, double figure) {
    const bool is_large = std::abs(figure) >= 1e5;
    add_text(heading, std::isnan(figure) ? ""
                      : is_large         ? fmt::format("{:.0f}", figure)
                                         : fmt::format("{:.6g}", figure));
  }
  void add(const std::string& heading, double figure,
           const std::optional<statistics::Interval>& ends) {
    add(heading, figure);
    add(heading + "_low", ends ? ends->low : std::nan(""));
    add(heading + "_high", ends ? ends->high : std::nan(""));
  }
  SavedTable done() && { return std::move(lines_); }

 private:
  void add_text(const std::string& heading, const std::string& text) {
    if (lines_.size() == 2) lines_[0].push_back(heading);
    lines_.back().push_back(text);
  }

  SavedTable lines_ = SavedTable(1);
};

}  // namespace

SavedTable saved_groups(const ColumnGap& gap, const inference::Summary& summary) {
  const auto likeliest = [&](double figure) {
    return summary.findings.has_own_count ? figure : std::nan("");
  };
  const bool is_case_control = summary.fit.design.is_case_control();
  SavedLines lines;
  for (const ShownGroup& group : gap.groups) {
    const inference::GroupFigures& exact = group.exact;
    lines.start(gap.column, exact.group);
    lines.add(summary.fit.has_own_weights() ? "population" : "rows", group.rows);
    if (summary.fit.has_own_weights()) lines.add("sample_rows", exact.rows);
    if (!is_case_control) lines.add("labeled", group.labeled);
    lines.add(is_case_control ? "positives" : "missed", likeliest(group.missed), group.missed_ends);
    if (!is_case_control) lines.add("share_missed", likeliest(group.share), group.share_ends);
    lines.add("prevalence", likeliest(exact.prevalence()), exact.counts.prevalence_interval);
    if (!summary.findings.counts.value) continue;
    const auto value =
        exact.counts.value.value_or(inference::Counts::Value{.missed = std::nan("")});
    lines.add("value_missed", value.missed, value.interval);
  }
  return std::move(lines).done();
}

SavedTable saved_readings(std::span<const inference::Reading> readings,
                          const fitting::Level& level) {
  SavedLines lines;
  for (const inference::Reading& reading : readings) {
    lines.start("assumption", reading.name);
    lines.add("hidden_positives", level.at(reading.estimate).hidden, reading.hidden);
    lines.add("prevalence", reading.estimate, reading.interval);
  }
  return std::move(lines).done();
}

}  // namespace propense::report
