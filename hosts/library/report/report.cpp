// Sentences and tables are written here, so the page reads without a script. assets/report.js only
// draws the charts.
#include "report/report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/html.hpp"
#include "report/markup.hpp"
#include "report/scores.hpp"
#include "report/summary_text.hpp"
#include "report/verdicts.hpp"
#include "runtime/yaml.hpp"

namespace propense::report {
namespace {

using namespace inference;
using namespace markup;
using Json = nlohmann::ordered_json;

constexpr std::size_t most_bars = 8;

std::string group_name(const GroupFigures& group) {
  return fmt::format("<bdi>{}</bdi>: <bdi>{}</bdi>", escape_html(group.column),
                     escape_html(group.group));
}

std::string group_table(const std::vector<GroupFigures>& groups) {
  std::vector<Cells> rows;
  rows.reserve(groups.size());
  for (const GroupFigures& group : groups) {
    const auto& missed = group.counts.missed_interval;
    rows.push_back({group_name(group), count(group.counts.size), count(group.counts.labeled.total),
                    count(group.positives()),
                    count(group.missed()) + (missed ? note(counts_between(*missed)) : ""),
                    std::isnan(group.propensity) ? "–" : whole_percent(group.propensity),
                    group.interval ? between(*group.interval, whole_percent) : "–"});
  }
  return markup::table(
      {"Group", "Rows", "Labeled", "Positives", "Missed", "Propensity", "95% interval"}, rows);
}

// The chart's bars: the largest effects on one score, less those too small to see.
template <class Score>
std::vector<Json> strongest(const std::vector<Driver>& drivers, Score Driver::*score) {
  std::vector<Json> bars;
  for (const Driver& driver : drivers) {
    const std::optional<Driver::Effect> on = driver.*score;
    if (!on || on->size < 0.001) continue;
    bars.push_back(
        {{"effect", on->size}, {"from", on->from}, {"to", on->to}, {"column", driver.column}});
  }
  std::ranges::stable_sort(bars, std::greater(), [](const Json& bar) { return bar.at("effect"); });
  bars.resize(std::min(bars.size(), most_bars));
  return bars;
}

class Report {
 public:
  explicit Report(const Summary& summary) : summary_(summary) { choose_groups(); }

  std::string render() const {
    const std::string file = fit_.model.spec.data.file.filename().string();
    const std::string title = "Hidden positives in " + (file == "-" ? "the table" : file);
    const std::string body = header(title) + answer() + assumptions() + who_is_missed() +
                             what_drives() + checks() + top_rows() + truth() + warnings() + rerun();
    return render_page({title, body, asset("report.css"), asset("report.js")}, chart_data());
  }

 private:
  // A group with a handful of positives says little. If all are alike, the largest gaps are shown.
  void choose_groups() {
    const double least = std::max(5.0, 0.01 * (level_.labeled + level_.hidden));
    std::ranges::copy_if(found_.groups, std::back_inserter(groups_),
                         [&](const GroupFigures& group) {
                           return group.positives() >= least && !std::isnan(group.propensity);
                         });
    if (groups_.empty()) return;
    std::ranges::stable_sort(groups_, {}, &GroupFigures::propensity);
    groups_differ_ = groups_.front().propensity < 0.95 * groups_.back().propensity;
    if (!groups_differ_) std::ranges::stable_sort(groups_, std::greater(), &GroupFigures::missed);
    groups_.resize(std::min(groups_.size(), most_bars));
  }

  // Whether the lowest group is far enough below the rest to be singled out.
  bool has_laggard() const {
    if (!groups_differ_) return false;
    const double overall = level_.label_frequency();
    return groups_[0].propensity < 0.8 * overall ||
           (groups_[0].interval && groups_[0].interval->high < overall);
  }

  bool is_settled() const { return fit_.rests_on_checks() || fit_.model.spec.gives_level(); }

  std::string header(const std::string& title) const {
    const std::string& label = fit_.model.spec.data.label;
    const std::size_t warned = summary_.warnings.size();
    return fmt::format(
        "<header>\n<h1>{}</h1>\n<p class=\"note\">{} rows · {} labeled{} · method "
        "{}{}</p>\n</header>\n",
        escape_html(title), count(fit_.data.rows), count(summary_.labeled),
        label.empty() ? "" : " in <bdi>" + escape_html(label) + "</bdi>",
        escape_html(fit_.model.spec.method.name),
        warned == 0 ? ""
                    : fmt::format(" · <a href=\"#warnings\">{} warning{}</a>", warned,
                                  warned == 1 ? "" : "s"));
  }

  // The range, unless checks or a given figure have settled it.
  std::string lead() const {
    if (!found_.range || is_settled()) {
      return fmt::format("{} {} of {} are positive. That leaves about {} unlabeled.",
                         is_settled() ? "About" : "If the method’s assumption holds, about",
                         strong(percent(level_.prevalence())), whole_of(fit_),
                         strong(count(level_.hidden) + " positives"));
    }
    return fmt::format("From {} of {} are positive. That leaves {} unlabeled.",
                       strong(between(found_.range->ends)), whole_of(fit_),
                       strong(counts_between(found_.range->hidden) + " positives"));
  }

  std::string trust_sentence() const {
    if (fit_.rests_on_checks() && found_.own) {
      return fmt::format(
          "This rests on {} verified rows, {} of them positive, and on no assumption about how "
          "labels arise. The 95% interval is {}. The model alone said {}.",
          count(fit_.checks->count()), count(fit_.checks->count(true)),
          strong(between(found_.own->interval)), percent(fit_.model_level.prevalence()));
    }
    if (is_settled()) return "This follows from the figure that was given, not from the labels.";
    const std::string sentence = fmt::format(
        "Labels alone cannot narrow this. If the method’s assumption holds, the share is {}{}.",
        percent(level_.prevalence()),
        found_.own ? " (95% interval " + between(found_.own->interval) + ")" : "");
    if (!fit_.checks) return sentence;
    return sentence + fmt::format(
                          " The {} rows of known class are no random sample, so they count only "
                          "for themselves.",
                          count(fit_.checks->count()));
  }

  std::string bias_sentence() const {
    const std::string sentence = "Labeling " + escape_html(bias_verdict(summary_)) + ".";
    const auto& test = found_.bias_test;
    if (!test || test->p_value >= 0.05 || test->is_direct()) return sentence;
    const std::string doubt =
        test->name == "score"
            ? " Without column roles, a class that the model fits badly can look the same."
            : "";
    if (!has_laggard()) return sentence + doubt;
    return sentence + doubt +
           fmt::format(" The lowest rate, {}, is in the group “{}”.",
                       whole_percent(groups_[0].propensity), group_name(groups_[0]));
  }

  std::string review_sentence() const {
    if (!summary_.review) return "";
    const Progress& review = *summary_.review;
    const std::string next = outlook_of(summary_);
    return paragraph(fmt::format("The review has found {} in {} checks, and {} remain. {}",
                                 count(review.found), count(review.checked),
                                 strong(counts_between(review.interval)),
                                 next.empty() ? "" : escape_html(next) + "."));
  }

  std::string tiles() const {
    const auto both = [&](const char* label, const std::string& estimate,
                          const std::string& range) {
      if (is_settled()) return tile(label, estimate, "could be " + range);
      return tile(label, range, estimate + " if the method’s assumption holds");
    };
    const auto range = found_.range.value_or(
        Findings::Range{{level_.labeled_share(), 1}, {0, level_.population - level_.labeled}});
    const std::string html =
        both("Prevalence", percent(level_.prevalence()), between(range.ends)) +
        both("Hidden positives", count(level_.hidden), counts_between(range.hidden));
    if (fit_.study.is_case_control()) return html;
    const auto frequency = [&](double hidden) {
      return level_.labeled / (level_.labeled + hidden);
    };
    return html + both("Label frequency", whole_percent(level_.label_frequency()),
                       between({frequency(range.hidden.high), frequency(range.hidden.low)},
                               whole_percent));
  }

  std::string answer() const {
    return fmt::format(
        "<section id=\"answer\">\n<p class=\"lead\">{}</p>\n{}{}{}<dl "
        "class=\"tiles\">\n{}</dl>\n</section>\n",
        lead(), paragraph(trust_sentence()), review_sentence(), paragraph(bias_sentence()),
        tiles());
  }

  std::string assumptions() const {
    const auto& readings = found_.readings;
    if (readings.empty()) return "";
    std::string intro =
        "Labels alone cannot say how many positives have none. Each row below adds one assumption.";
    if (is_settled()) {
      intro += " The first overrules the others, which are there for comparison.";
    } else if (found_.range) {
      intro += fmt::format(
          " The low end of the range comes from “{}” and the high end from “{}”. Verifying a few "
          "hundred rows would settle it.",
          escape_html(found_.range->low), escape_html(found_.range->high));
    }
    std::vector<Cells> rows;
    rows.reserve(readings.size());
    for (const Reading& reading : readings) {
      rows.push_back({strong(escape_html(reading.name)) + note(escape_html(reading.meaning)),
                      percent(reading.estimate), between(reading.interval)});
    }
    return section("prevalence", "How many are positive?",
                   paragraph(intro) +
                       figure("prevalence", "Prevalence by assumption",
                              "Bars are 95% intervals, and the band is the range. The dashed line "
                              "is the labeled share, the least that is possible.",
                              readings.size()) +
                       markup::table({"Assumption", "Prevalence", "95% interval"}, rows));
  }

  std::string who_is_missed() const {
    const auto& all = found_.groups;
    if (all.empty()) return "";
    std::string html =
        "A group’s <em>propensity</em> is the share of its positives that get a label. ";
    if (groups_.empty()) {
      html += "No group has enough positives to be compared.";
    } else if (groups_differ_) {
      html += has_laggard() ? "These groups have the lowest."
                            : "These groups have the lowest, though none stands out.";
    } else {
      html +=
          "The model finds it much the same in every group. These hold the most missed positives.";
    }
    if (!fit_.rests_on_checks() && !fit_.evidence.has_roles()) {
      html +=
          " Without verified rows or column roles, only the method’s assumption tells a group that "
          "is seldom labeled from one that is seldom positive.";
    }
    html = paragraph(html);
    if (!groups_.empty()) {
      html += figure("groups", "Share of positives that are labeled",
                     "Bars are 95% intervals. The dashed line is the share among all positives.",
                     groups_.size()) +
              group_table(groups_);
    }
    return section(
        "missed", "Who is missed?",
        html + note("Positives and missed are estimates. Groups of different columns overlap.") +
            details(fmt::format("All {} groups", all.size()), group_table(all)));
  }

  std::string what_drives() const {
    if (on_class_.empty() && on_propensity_.empty()) return "";
    const auto bars = [&](const char* id, const char* title, const std::vector<Json>& effects) {
      if (effects.empty()) {
        return fmt::format("<div><h3>{}</h3>{}</div>", title,
                           note("No column moves it in this model."));
      }
      return figure(id, title, "", std::max(on_class_.size(), on_propensity_.size()));
    };
    return section(
        "drivers", "What drives class and labeling?",
        paragraph("Each bar shows how far the model’s chance rises when one column goes from one "
                  "typical value to another and the rest stay as they are. This describes the "
                  "model, not causes.") +
            "<div class=\"pair\">\n" + bars("class", "Chance of being positive", on_class_) +
            bars("propensity", "A positive’s chance of a label", on_propensity_) + "</div>\n");
  }

  static std::string checks() {
    return section(
        "scores", "Do the scores fit the labels?",
        "<div class=\"pair\">\n" +
            figure("calibration", "Calibration",
                   "Rows are binned by their predicted chance of a label. Points far from the "
                   "diagonal show a poor model; points on it do not prove its assumption.") +
            figure("scores", "Score distributions",
                   "Unlabeled rows that score like the labeled ones are the likely hidden "
                   "positives.") +
            "</div>\n");
  }

  std::string top_rows() const {
    std::vector<std::string> columns;
    for (std::size_t k = 0; k < std::min<std::size_t>(3, on_class_.size()); ++k) {
      columns.push_back(on_class_[k].at("column"));
    }
    const std::string rows = top_rows_table(fit_, columns);
    if (rows.empty()) return "";
    return section(
        "top", "Likeliest hidden positives",
        paragraph(fmt::format("The unlabeled rows{} to look at first. "
                              "<code>scores.csv</code> ranks them all.{}",
                              fit_.checks ? ", not yet verified," : "",
                              fit_.rests_on_checks()
                                  ? ""
                                  : " Their chances rest on the method’s assumption: the cases "
                                    "found can be several times more, or fewer.")) +
            rows);
  }

  std::string truth() const {
    if (!summary_.truth) return "";
    const Truth& truth = *summary_.truth;
    std::string html =
        "The true classes were kept from the method and from every figure above. "
        "The true prevalence is " +
        strong(percent(truth.prevalence)) + ".";
    if (!std::isnan(truth.hidden_auc)) {
      html +=
          fmt::format(" Of the {0} hidden positives, {1} are among the top {0} (AUC {2:.3f}).",
                      count(truth.hidden_positives), count(truth.hidden_found), truth.hidden_auc);
    }
    return section("truth", "Against the true classes", paragraph(html));
  }

  std::string warnings() const {
    std::string items;
    for (const auto& warning : summary_.warnings)
      items += "<li>" + escape_html(warning) + "</li>\n";
    return section("warnings", "Warnings",
                   items.empty() ? paragraph("None.") : "<ul>\n" + items + "</ul>\n");
  }

  std::string rerun() const {
    const auto command = [](std::string_view purpose, std::string_view lines) {
      return fmt::format("{}<pre>{}</pre>\n", paragraph(purpose), lines);
    };
    const std::string settings = escape_html(runtime::to_yaml(fit_.model.spec.to_config()));
    return section("rerun", "How to rerun it",
                   command("In the folder of this report, this gives the same result:",
                           "propense run pipeline.yaml --out again") +
                       command("To replace assumptions by evidence, draw rows, fill in the sheet, "
                               "and take in the answers:",
                               "propense review . --rows 300\npropense review .") +
                       command("To score new rows:", "propense predict model.propense NEW_TABLE") +
                       details("The settings in pipeline.yaml", "<pre>" + settings + "</pre>\n"));
  }

  Json chart_data() const {
    Json groups = Json::array();
    for (const GroupFigures& group : groups_) groups.push_back(to_json(group));
    Json calibration = Json::array();
    for (const auto& [predicted, observed, interval] : label_calibration(fit_)) {
      calibration.push_back(
          {{"x", predicted}, {"y", observed}, {"low", interval.low}, {"high", interval.high}});
    }
    return {{"labeled_share", level_.labeled_share()},
            {"label_frequency", level_.label_frequency()},
            {"prevalence", to_json(summary_).at("prevalence")},
            {"groups", groups},
            {"class", on_class_},
            {"propensity", on_propensity_},
            {"calibration", calibration},
            {"labeled_scores", score_histogram(fit_, true)},
            {"unlabeled_scores", score_histogram(fit_, false)}};
  }

  const Summary& summary_;
  const fitting::Fit& fit_ = summary_.fit;
  const fitting::Level& level_ = fit_.level;
  const Findings& found_ = summary_.findings;
  std::vector<Json> on_class_ = strongest(found_.drivers, &Driver::on_class);
  std::vector<Json> on_propensity_ = strongest(found_.drivers, &Driver::on_propensity);
  std::vector<GroupFigures> groups_;
  bool groups_differ_ = false;
};

}  // namespace

std::string render_report(const Summary& summary) { return Report(summary).render(); }

}  // namespace propense::report
