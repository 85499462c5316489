// Sentences and tables are written here, so the page reads without a script. assets/report.js only
// draws the charts.
#include "analysis/report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "analysis/html.hpp"
#include "analysis/report/markup.hpp"
#include "analysis/report/scores.hpp"
#include "runtime/yaml.hpp"

namespace propense::analysis {
namespace {

using namespace markup;
using Json = nlohmann::ordered_json;

constexpr std::size_t most_bars = 8;

std::string text(const Json& value) { return escape_html(value.get<std::string>()); }

std::string between(const Json& ends, std::string (*format)(double) = percent) {
  return ends.is_null() ? "–" : format(ends.at(0)) + " to " + format(ends.at(1));
}

std::string group_name(const Json& group) {
  return fmt::format("<bdi>{}</bdi>: <bdi>{}</bdi>", text(group.at("column")),
                     text(group.at("group")));
}

std::string group_table(const std::vector<Json>& groups) {
  std::vector<Cells> rows;
  for (const Json& group : groups) {
    const Json& propensity = group.at("propensity");
    rows.push_back({group_name(group), count(group.at("rows")), count(group.at("labeled")),
                    count(group.at("positives")), count(group.at("missed")),
                    propensity.is_null() ? "–" : whole_percent(propensity),
                    between(group.at("interval"), whole_percent)});
  }
  return markup::table(
      {"Group", "Rows", "Labeled", "Positives", "Missed", "Propensity", "95% interval"}, rows);
}

// The largest effects on "class" or on "propensity", less those too small to see.
std::vector<Json> strongest(const Json& drivers, const char* score) {
  std::vector<Json> bars;
  for (const Json& driver : drivers) {
    if (driver.at(score).is_null() || driver.at(score).at("effect") < 0.001) continue;
    bars.push_back(driver.at(score));
    bars.back()["column"] = driver.at("column");
  }
  std::ranges::stable_sort(bars, std::greater(), [](const Json& bar) { return bar.at("effect"); });
  bars.resize(std::min(bars.size(), most_bars));
  return bars;
}

class Report {
 public:
  Report(const pipeline::Fit& fit, const Json& summary)
      : fit_(fit),
        summary_(summary),
        prevalence_(summary.at("prevalence")),
        rows_(summary.at("rows")),
        labeled_(summary.at("labeled")),
        on_class_(strongest(summary.at("drivers"), "class")),
        on_propensity_(strongest(summary.at("drivers"), "propensity")) {
    choose_groups();
  }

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
    const double least = std::max(5.0, 0.01 * fit_.model.prevalence * rows_);
    for (const Json& group : summary_.at("groups")) {
      if (group.at("positives") >= least) groups_.push_back(group);
    }
    if (groups_.empty()) return;
    const auto propensity = [](const Json& group) { return group.at("propensity").get<double>(); };
    std::ranges::stable_sort(groups_, {}, propensity);
    groups_differ_ = propensity(groups_.front()) < 0.95 * propensity(groups_.back());
    if (!groups_differ_) {
      std::ranges::stable_sort(groups_, std::greater(),
                               [](const Json& g) { return g.at("missed"); });
    }
    groups_.resize(std::min(groups_.size(), most_bars));
  }

  // Whether the lowest group is far enough below the rest to be singled out.
  bool has_laggard() const {
    if (!groups_differ_) return false;
    const double overall = summary_.at("label_frequency");
    const Json& interval = groups_[0].at("interval");
    return groups_[0].at("propensity") < 0.8 * overall ||
           (!interval.is_null() && interval.at(1) < overall);
  }

  bool is_settled() const {
    return fit_.verified || fit_.evidence.prevalence || fit_.evidence.label_frequency;
  }

  std::string header(const std::string& title) const {
    const std::string& label = fit_.model.spec.data.label;
    const std::size_t warned = summary_.at("warnings").size();
    return fmt::format(
        "<header>\n<h1>{}</h1>\n<p class=\"note\">{} rows · {} labeled{} · method "
        "{}{}</p>\n</header>\n",
        escape_html(title), count(rows_), count(labeled_),
        label.empty() ? "" : " in <bdi>" + escape_html(label) + "</bdi>",
        text(summary_.at("method")),
        warned == 0 ? ""
                    : fmt::format(" · <a href=\"#warnings\">{} warning{}</a>", warned,
                                  warned == 1 ? "" : "s"));
  }

  std::string trust_sentence() const {
    const Json& interval = prevalence_.at("interval");
    const Json& range = prevalence_.at("range");
    if (fit_.verified) {
      const Json& verified = summary_.at("verified");
      return fmt::format(
          "This rests on {} verified rows, {} of them positive, and on no assumption about how "
          "labels arise. The 95% interval is {}. The model alone said {}.",
          count(verified.at("rows")), count(verified.at("positives")), strong(between(interval)),
          percent(verified.at("model_prevalence")));
    }
    if (is_settled()) return "This follows from the figure that was given, not from the labels.";
    std::string sentence = interval.is_null() ? "No interval could be found for this figure."
                                              : "If the method’s assumption holds, the share is " +
                                                    between(interval) + " (95% interval).";
    if (range.is_null()) return sentence;
    return sentence + " Under other assumptions it could be " + strong(between(range)) + ".";
  }

  std::string bias_sentence() const {
    const Json& p_value = summary_.at("bias_test").at("p_value");
    if (p_value.is_null()) return "Whether labeling is biased could not be tested.";
    const double p = p_value;
    const std::string shown = p < 0.001 ? "p &lt; 0.001" : fmt::format("p = {:.3f}", p);
    if (p >= 0.05) {
      return fmt::format(
          "The labels show no clear sign of bias ({}), though a bias that follows the class itself "
          "would not show in them.",
          shown);
    }
    std::string sentence =
        fmt::format("{}: some kinds of positive are labeled more often than others ({}).",
                    strong("Labeling looks biased"), shown);
    if (summary_.at("bias_test").at("test") == "score") {
      sentence += " Without column roles, a class that the model fits badly can look the same.";
    }
    if (!has_laggard()) return sentence;
    return sentence + fmt::format(" The lowest rate, {}, is in the group “{}”.",
                                  whole_percent(groups_[0].at("propensity")),
                                  group_name(groups_[0]));
  }

  std::string answer() const {
    const double hidden = summary_.at("hidden_positives");
    const std::string estimate = percent(prevalence_.at("estimate"));
    const Json& range = prevalence_.at("range");
    std::string hidden_range = "among the unlabeled rows";
    if (!range.is_null()) {
      const auto at = [&](int end) {
        return count(range.at(end).get<double>() * rows_ - labeled_);
      };
      hidden_range = fmt::format("could be {} to {}", at(0), at(1));
    }
    return fmt::format(
        "<section id=\"answer\">\n<p class=\"lead\">About {} of the rows are positive, but only {} "
        "are labeled. That leaves about {} unlabeled.</p>\n{}{}<dl class=\"tiles\">\n{}{}{}</dl>\n"
        "</section>\n",
        strong(estimate), percent(labeled_ / rows_), strong(count(hidden) + " positives"),
        paragraph(trust_sentence()), paragraph(bias_sentence()),
        tile("Prevalence", estimate,
             range.is_null() ? "of all rows" : "could be " + between(range)),
        tile("Hidden positives", count(hidden), hidden_range),
        tile("Label frequency", whole_percent(summary_.at("label_frequency")),
             "of positives are labeled"));
  }

  std::string assumptions() const {
    const Json& readings = prevalence_.at("assumptions");
    if (readings.empty()) return "";
    std::string intro =
        "Labels alone cannot say how many positives have none. Each row below adds one assumption.";
    if (is_settled()) {
      intro += " The first overrules the others, which are there for comparison.";
    } else if (prevalence_.contains("range_ends")) {
      const Json& ends = prevalence_.at("range_ends");
      intro += fmt::format(
          " The low end of the range comes from “{}” and the high end from “{}”. Verifying a few "
          "hundred rows would settle it.",
          text(ends.at(0)), text(ends.at(1)));
    }
    std::vector<Cells> rows;
    for (const Json& reading : readings) {
      rows.push_back({strong(text(reading.at("name"))) + note(text(reading.at("meaning"))),
                      percent(reading.at("estimate")), between(reading.at("interval"))});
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
    const std::vector<Json> all = summary_.at("groups");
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
    if (!fit_.verified && !fit_.evidence.has_roles()) {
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
    return section("top", "Likeliest hidden positives",
                   paragraph(fmt::format("The unlabeled rows{} to look at first. "
                                         "<code>scores.csv</code> ranks them all.",
                                         fit_.verified ? ", not yet verified," : "")) +
                       rows);
  }

  std::string truth() const {
    if (!summary_.contains("truth")) return "";
    const Json& truth = summary_.at("truth");
    std::string html =
        "The true classes were kept from the method and from every figure above. "
        "The true prevalence is " +
        strong(percent(truth.at("prevalence"))) + ".";
    if (const Json& auc = truth.at("hidden_auc");
        auc.is_number() && !std::isnan(auc.get<double>())) {
      html += fmt::format(" Of the {0} hidden positives, {1} are among the top {0} (AUC {2:.3f}).",
                          count(truth.at("hidden_positives")), count(truth.at("hidden_found")),
                          auc.get<double>());
    }
    return section("truth", "Against the true classes", paragraph(html));
  }

  std::string warnings() const {
    std::string items;
    for (const Json& warning : summary_.at("warnings")) items += "<li>" + text(warning) + "</li>\n";
    return section("warnings", "Warnings",
                   items.empty() ? paragraph("None.") : "<ul>\n" + items + "</ul>\n");
  }

  std::string rerun() const {
    const auto command = [](std::string_view purpose, std::string_view lines) {
      return fmt::format("{}<pre>{}</pre>\n", paragraph(purpose), lines);
    };
    const std::string settings = escape_html(runtime::to_yaml(fit_.model.spec.to_config()));
    return section(
        "rerun", "How to rerun it",
        command("In the folder of this report, this gives the same result:",
                "propense run pipeline.yaml --out again") +
            command("To replace assumptions by evidence, draw rows, fill in the sheet, and refit:",
                    "propense audit model.propense TABLE --rows 300 --out sheet.csv\n"
                    "propense run pipeline.yaml --verified-sheets sheet.csv --out checked") +
            command("To score new rows:", "propense predict model.propense NEW_TABLE") +
            details("The settings in pipeline.yaml", "<pre>" + settings + "</pre>\n"));
  }

  Json chart_data() const {
    Json calibration = Json::array();
    for (const auto& [predicted, observed, interval] : label_calibration(fit_)) {
      calibration.push_back(
          {{"x", predicted}, {"y", observed}, {"low", interval.low}, {"high", interval.high}});
    }
    return {{"labeled_share", labeled_ / rows_},
            {"label_frequency", summary_.at("label_frequency")},
            {"prevalence", prevalence_},
            {"groups", groups_},
            {"class", on_class_},
            {"propensity", on_propensity_},
            {"calibration", calibration},
            {"labeled_scores", score_histogram(fit_, true)},
            {"unlabeled_scores", score_histogram(fit_, false)}};
  }

  const pipeline::Fit& fit_;
  const Json& summary_;
  const Json& prevalence_;
  double rows_;
  double labeled_;
  std::vector<Json> on_class_;
  std::vector<Json> on_propensity_;
  std::vector<Json> groups_;
  bool groups_differ_ = false;
};

}  // namespace

std::string render_report(const pipeline::Fit& fit, const Json& summary) {
  return Report(fit, summary).render();
}

}  // namespace propense::analysis
