// The view of report.html. Sentences and tables are filled in here, so the page reads without a
// script. A part that has a chart adds the chart's figures to the page's data.
#include "report/report.hpp"

#include <fmt/format.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "report/column_gaps.hpp"
#include "report/numbers.hpp"
#include "report/saved_tables.hpp"
#include "report/scores.hpp"
#include "report/summary_text.hpp"
#include "report/summary_view.hpp"
#include "runtime/yaml.hpp"
#include "statistics/metrics.hpp"
#include "tables/csv_output.hpp"
#include "tables/record_reader.hpp"

namespace propense::report {
namespace {

using inference::Driver;

constexpr std::size_t rows_in_page = 1000;

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._-=,").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

// A chart's bars: the largest effects on one score, less those too small to see.
template <class Score>
std::vector<View> strongest(const std::vector<Driver>& drivers, Score Driver::*score,
                            bool is_vague) {
  constexpr std::size_t most_bars = 8;
  std::vector<View> bars;
  for (const Driver& driver : drivers) {
    const std::optional<Driver::Effect> on = driver.*score;
    if (!on || on->size < 0.001) continue;
    bars.push_back({{"effect", on->size},
                    {"from", is_vague ? on->vague_from : on->from},
                    {"to", is_vague ? on->vague_to : on->to},
                    {"column", driver.column}});
  }
  std::ranges::stable_sort(bars, std::greater(), [](const View& bar) { return bar.at("effect"); });
  bars.resize(std::min(bars.size(), most_bars));
  return bars;
}

// The first rows of a list, to search and to save: each column that still fits in a megabyte, from
// its name down, with the cells as a CSV file has them.
View csv_columns(const fitting::ListedCells& listed, std::size_t rows) {
  View columns = View::array();
  std::size_t bytes = 0;
  for (std::size_t j = 0; j < listed.header.size(); ++j) {
    std::vector<std::string> cells(rows + 1);
    std::size_t more = 0;
    for (std::size_t k = 0; k <= rows; ++k) {
      tables::append_cell(cells[k], k == 0 ? listed.header[j] : listed.rows[k - 1][j]);
      more += cells[k].size() + 13;  // with its quotes, as the page escapes them
    }
    if (j >= Lists::first_own_cell && bytes + more > 1'000'000) continue;
    bytes += more;
    columns.push_back(cells);
  }
  return columns;
}

View group_view(const ShownGroup& group) {
  const inference::Counts& counts = group.exact.counts;
  return {{"name", group.exact.group},
          {"worth", counts.value ? View(counts.value->missed) : View()},
          {"amounts", counts.value ? pair_of(counts.value->interval) : View()},
          {"rows", group.rows},
          {"labeled", group.labeled},
          {"labeled_rows", group.exact.labeled_rows},
          {"missed", group.missed},
          {"counts", pair_of(group.missed_ends)},
          {"prevalence", group.exact.prevalence()},
          {"prevalences", pair_of(counts.prevalence_interval)},
          {"share", group.share},
          {"shares", pair_of(group.share_ends)}};
}

View gap_view(const ColumnGap& gap) {
  View view{{"column", gap.column},
            {"groups", View::array()},
            {"is_compared", gap.highest.has_value()},
            {"is_beyond_chance", gap.is_beyond_chance()},
            {"chart", nullptr}};
  for (const ShownGroup& group : gap.groups) view["groups"].push_back(group_view(group));
  if (!gap.highest) return view;
  view["high"] = group_view(gap.groups[*gap.highest]);
  view["low"] = group_view(gap.groups[*gap.lowest]);
  view["is_even"] = whole_percent(view["high"]["share"]) == whole_percent(view["low"]["share"]);
  return view;
}

class ReportPage {
 public:
  ReportPage(const inference::Summary& summary, const inference::HiddenList& list,
             const Lists& lists)
      : summary_(summary), list_(list), lists_(lists) {}

  std::string render(Home home) && {
    view_.update({{"has_folder", home == Home::folder},
                  {"has_labeling", has_labeling()},
                  {"has_rows_left", list_.open > 0},
                  {"methods", methods_paragraph(summary_)},
                  {"yield", nullptr},
                  {"list", nullptr},
                  {"confirmed", nullptr}});
    add_headline();
    add_settings();
    add_next_step();
    add_groups(gaps_of(summary_).columns);
    if (list_.open > 0 && view_["has_chances"] == true) add_yield();
    if (list_.open > 0 && spec_.report_rows && !list_.rows.empty()) add_list();
    if (!lists_.found.rows.empty()) add_found();
    add_assumptions();
    add_scores();
    return render_page("{{>report}}", std::move(view_), std::move(data_));
  }

 private:
  // Whether the fit says how likely a positive is to be overlooked.
  bool has_labeling() const {
    return !fit_.scores.propensity.empty() && !fit_.design.is_case_control();
  }

  // Returns the number by which a table of the page finds the lines that it is saved as.
  std::size_t add_table(const std::string& name, const SavedTable& lines) {
    data_["tables"].push_back({{"name", name}, {"lines", lines}});
    return data_["tables"].size() - 1;
  }

  // Unless checks or a given figure have settled it, the range is the answer.
  void add_headline() {
    const bool is_range = summary_.findings.range && (fit_.basis() == fitting::Basis::assumption ||
                                                      !summary_.findings.has_own_count);
    View headline{{"is_range", is_range},
                  {"number", is_range ? view_["range"]["counts"] : view_["hidden_positives"]},
                  {"share", is_range ? view_["range"]["shares"] : view_["prevalence"]["estimate"]}};
    view_["headline"] = is_range || view_["only_ranks"] == false ? std::move(headline) : View();
  }

  void add_settings() {
    const tables::DataSpec& table = spec_.data;
    const auto warnings = texts_of(
        summary_.warnings, spec_.report_rows ? Notice::Cells::shown : Notice::Cells::left_out);
    // A model does not remember how its table was saved.
    View dialect = View::array();
    for (const auto& item : tables::DataSpec{.dialect = table.dialect}.to_config().items)
      dialect.push_back(shell_word(fmt::format("data.{}={}", item.key, item.text)));
    view_.update({{"file", table.file == "-" ? "" : table.file.filename().string()},
                  {"path", tables::is_stored(table.file) ? shell_word(table.file.string()) : ""},
                  {"dialect", dialect},
                  {"label_column", table.label},
                  {"weight_column", table.weight},
                  {"truth_column", table.truth},
                  {"positives_file", spec_.positives.filename().string()},
                  {"labeled_in_population",
                   fit_.has_own_weights() ? rough(fit_.level.labeled) : count(fit_.level.labeled)},
                  {"shows_rows", spec_.report_rows},
                  {"settings", runtime::to_yaml(spec_.to_config())},
                  {"warnings", warnings},
                  {"warning_count", warnings.size()}});
  }

  void add_next_step() {
    const auto& review = summary_.review;
    View& waiting = view_["waiting"];
    if (review && !review->rounds.empty() && !review->rounds.back().is_on_screen) {
      const auto& newest = review->rounds.back();
      if (const auto blank = newest.drawn - newest.checked - newest.unsure; blank > 0)
        waiting = {{"blank", blank}, {"drawn", newest.drawn}};
    }
    auto rows = std::clamp<std::int64_t>(list_.open / 4, 1, 300);
    if (fit_.basis() == fitting::Basis::checks) {
      rows = review && review->outlook ? review->outlook->rows
                                       : std::min<std::int64_t>(100, list_.open);
    }
    view_["to_draw"] = rows;
  }

  void add_groups(const std::vector<ColumnGap>& gaps) {
    // Any more are folded away, and have no chart. Those that were asked for are always open.
    constexpr std::size_t open_columns = 2;
    View open = View::array();
    View folded = View::array();
    data_["groups"] = View::array();
    for (const ColumnGap& gap : gaps) {
      const bool is_open = gap.is_asked || open.size() < open_columns;
      View& view = (is_open ? open : folded).emplace_back(gap_view(gap));
      view["table"] = add_table("by " + gap.column, saved_groups(gap, summary_));
      if (is_open && gap.highest) view["chart"] = add_gap_chart(gap);
    }
    auto clearest = std::ranges::find_if(gaps, &ColumnGap::is_beyond_chance);
    if (clearest == gaps.end())
      clearest =
          std::ranges::find_if(gaps, [](const auto& gap) { return gap.highest.has_value(); });
    view_.update({{"has_gaps", !gaps.empty()},
                  {"clearest_gap", clearest != gaps.end() ? gap_view(*clearest) : View()},
                  {"open_gaps", open},
                  {"folded_gaps", folded},
                  {"folded_count", folded.size()}});
  }

  View add_gap_chart(const ColumnGap& gap) {
    View rows = View::array();
    for (const ShownGroup& group : gap.groups) {
      if (!group.is_compared) continue;
      rows.push_back({{"label", group.exact.group}, {"value", group.share}});
      if (group.share_ends) rows.back()["interval"] = pair_of(group.share_ends);
    }
    const double overall =
        fit_.design.is_case_control() ? fit_.level.prevalence() : 1 - fit_.level.label_frequency();
    View& charts = data_["groups"];
    charts.push_back({{"column", gap.column}, {"rows", rows}, {"overall", overall}});
    return {{"number", charts.size() - 1}, {"lacks_groups", rows.size() < gap.groups.size()}};
  }

  // What so many rows from the top may hold. The chances follow the count to each end of its range,
  // and then luck is allowed for.
  statistics::Interval cases_among(std::size_t rows) const {
    const double found = fit_.checks ? fit_.checks->remainder(fit_.design).found : 0;
    const double hidden = fit_.level.hidden;
    const auto ends = summary_.findings.range ? summary_.findings.range->hidden
                                              : statistics::Interval{hidden, hidden};
    const auto end = [&](double total, double side) {
      const double multiple = std::max(0.0, total - found) / std::max(hidden - found, 1e-9);
      double cases = 0;
      double variance = 0;
      for (const double chance : std::span(list_.chances).first(rows)) {
        const double moved = std::min(1.0, multiple * chance);
        cases += moved;
        variance += moved * (1 - moved);
      }
      return std::clamp(cases + side * std::sqrt(variance), 0.0,
                        std::min<double>(rows, multiple * list_.expected));
    };
    return {end(ends.low, -1.645), end(ends.high, 1.645)};
  }

  // The cases expected among the first rows of the list, at up to 40 lengths.
  void add_yield() {
    const auto at_random = [&](std::size_t rows) {
      return list_.expected / static_cast<double>(list_.open) * static_cast<double>(rows);
    };
    const std::size_t length = list_.chances.size();
    const std::size_t stride = (length + 39) / 40;
    for (std::size_t rows = 0; rows < length + stride; rows += stride) {
      const std::size_t checked = std::min(rows, length);
      const auto [low, high] = cases_among(checked);
      data_["yield"].push_back(
          {{"rows", checked}, {"low", low}, {"high", high}, {"random", at_random(checked)}});
    }
    const std::size_t first = std::min<std::size_t>(100, (list_.open + 3) / 4);
    view_["yield"] = {{"rows", first},
                      {"from_list", pair_of(cases_among(first))},
                      {"likeliest", statistics::sum(std::span(list_.chances).first(first))},
                      {"at_random", at_random(first)}};
  }

  // The page holds so many rows, and shows the first few until list.js is asked for more.
  void add_list() {
    constexpr std::size_t rows_at_first = 10;
    std::vector<inference::Grouping> asked;
    View asked_names = View::array();
    for (const auto& name : spec_.data.by) {
      if (fit_.data.sampling) break;  // which may lack the listed rows
      asked_names.push_back(asked.emplace_back(inference::group_by(fit_.data.features, name)).name);
    }
    View rows = View::array();
    View shown = View::array();
    for (const auto& listed :
         std::span(list_.rows).first(std::min(rows_in_page, list_.rows.size()))) {
      // Each cell is a list of lines.
      std::vector<std::vector<std::string>> cells{
          {listed.id},
          {count(rows.size() + 1)},
          {view_["has_chances"] == true ? whole_percent(listed.p_hidden)
                                        : fmt::format("{:.3f}", listed.p_hidden)},
          {}};
      if (has_labeling()) cells.emplace_back();
      for (const inference::Reason& reason : listed.reasons) {
        if (reason.looks_positive()) cells[3].push_back(reason.cell);
        if (has_labeling() && reason.is_overlooked()) cells[4].push_back(reason.cell);
      }
      for (const auto& grouping : asked)
        cells.push_back({grouping.groups[grouping.group_of(listed.place)].name});
      rows.push_back(cells);
      if (shown.size() < rows_at_first) shown.push_back(cells);
    }
    data_["list"] = {{"step", rows_at_first}, {"first_own", Lists::first_own_cell}};
    data_["list"]["columns"] = csv_columns(lists_.hidden, rows.size());
    data_["list"]["rows"] = std::move(rows);
    view_["list"] = {{"length", list_.rows.size()},
                     {"id_column", fit_.data.id_name},
                     {"asked_columns", asked_names},
                     {"first_rows", shown}};
  }

  void add_found() {
    const auto& rows = lists_.found.rows;
    View ids = View::array();
    for (std::size_t k = 0; spec_.report_rows && k < std::min(rows_in_page, rows.size()); ++k)
      ids.push_back(rows[k][0]);
    view_["confirmed"] = {
        {"count", rows.size()}, {"ids", ids}, {"is_cut", ids.size() < rows.size()}};
  }

  void add_assumptions() {
    const bool skips_own = summary_.findings.own && view_["only_ranks"] == true;
    const auto shown = std::span(summary_.findings.readings).subspan(skips_own ? 1 : 0);
    view_["readings_table"] = add_table("prevalence", saved_readings(shown, fit_.level));
    // Only now, since adding a key moves the others.
    View& chart = data_["prevalence"] = {{"least", fit_.level.labeled_share()}};
    if (const auto& range = summary_.findings.range) chart["range"] = pair_of(range->ends);
    View& readings = view_["readings"];
    for (const auto& reading : shown) {
      readings.emplace_back(view_of(reading))["hidden"] = fit_.level.at(reading.estimate).hidden;
      chart["rows"].push_back({{"label", reading.name},
                               {"value", reading.estimate},
                               {"interval", pair_of(reading.interval)}});
    }
    view_["has_readings"] = !readings.empty();
  }

  void add_scores() {
    const auto on_class =
        strongest(summary_.findings.drivers, &Driver::on_class, !spec_.report_rows);
    const auto on_propensity =
        strongest(summary_.findings.drivers, &Driver::on_propensity, !spec_.report_rows);
    view_.update({{"has_drivers", !on_class.empty() || !on_propensity.empty()},
                  {"moves_class", !on_class.empty()},
                  {"moves_propensity", !on_propensity.empty()}});
    data_.update({{"class", on_class},
                  {"propensity", on_propensity},
                  {"labeled_scores", score_histogram(fit_, true)},
                  {"unlabeled_scores", score_histogram(fit_, false)},
                  {"calibration", label_calibration(fit_)}});
  }

  const inference::Summary& summary_;
  const inference::HiddenList& list_;
  const Lists& lists_;
  const fitting::Fit& fit_ = summary_.fit;
  const fitting::PipelineSpec& spec_ = fit_.model.spec;
  View view_ = view_of(summary_);
  View data_ = View::object();
};

}  // namespace

std::string render_report(const inference::Summary& summary, const inference::HiddenList& list,
                          const Lists& lists, Home home) {
  return ReportPage(summary, list, lists).render(home);
}

}  // namespace propense::report
