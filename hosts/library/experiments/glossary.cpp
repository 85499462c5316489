#include "experiments/glossary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "experiments/paired_tests.hpp"
#include "report/html.hpp"
#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using report::escape_html;

std::string definition(std::string_view term, std::string_view html) {
  return fmt::format("<dt>{}</dt><dd>{}</dd>\n", escape_html(term), html);
}

std::string definitions(std::string_view items) {
  return items.empty() ? "" : fmt::format("<dl class=\"terms\">\n{}</dl>\n", items);
}

void add_once(std::vector<std::string>& items, const std::string& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

// The help of each parameter, at any depth, that a sweep has put into `name`.
void explain_swept(const runtime::Spec& spec, const std::string& name,
                   std::vector<std::string>& notes) {
  for (std::size_t k = 0; k < spec.settings.size(); ++k) {
    const auto& parameter = spec.component->parameters[k];
    const auto follows = [&](char before) {
      return name.find(before + parameter.name + "=") != std::string::npos;
    };
    if (follows(' ') || follows('.')) {
      add_once(notes, fmt::format("<code>{}</code>: {}", escape_html(parameter.name),
                                  escape_html(parameter.help)));
    }
    for (const auto& child : spec.settings[k].children) explain_swept(*child, name, notes);
  }
}

std::string method_html(const MethodEntry& method) {
  if (method.sees_truth) {
    return "Is trained on the true classes, which no real method has. It shows what full labels "
           "would give, and is never ranked.";
  }
  std::vector<std::string> notes;
  for (const auto& [role, stage] : {std::pair("Propensity", method.spec.propensity),
                                    std::pair("Classifier", method.spec.learner)}) {
    if (!stage) continue;
    notes.push_back(fmt::format("{} by <code>{}</code>: {}", role,
                                escape_html(stage->component->name),
                                escape_html(stage->component->summary)));
    explain_swept(*stage, method.title.name, notes);
  }
  if (method.knows_prevalence) {
    notes.emplace_back("It is told the true share of positives among the training rows.");
  }
  return runtime::joined(notes, "<br>");
}

std::string terms_html() {
  return definition("Labels",
                    "Only some of the positive rows are labeled, and no negative one. A method "
                    "learns from these labels, and is scored on other rows: against their true "
                    "classes, where those are known.") +
         definition("Propensity, e(x)", "The chance that a positive row x gets a label.") +
         definition("Label frequency, c",
                    "The share of the positives that get a label. The lower it is, the less a "
                    "method has to learn from.") +
         definition("Repeat",
                    "One split into training and test rows, with one set of labels. All methods "
                    "get the same ones. A cell is one method on one repeat.") +
         definition("Average rank",
                    "A method's place on each data set, averaged; 1 is the best. A method that "
                    "fails more often than another takes the last place.") +
         definition("Significant",
                    fmt::format("Methods that are equally good would show such a gap in fewer than "
                                "{:.0f}% of experiments. A test over repeats speaks only of that "
                                "data set; a test over data sets speaks of others like them. A gap "
                                "that is not significant does not show that two methods are equal.",
                                100 * significance_level));
}

}  // namespace

std::string_view meaning_of(const Metric& metric) {
  static const std::map<std::string_view, std::string_view> meanings{
      {"accuracy", "The share of test rows that are put in their true class."},
      {"propensity_mae",
       "The mean absolute error in a positive test row's chance of getting a label."},
      {"prior_error",
       "How far the estimated share of positives is from the true share, on the test rows."},
      {"approximation_error",
       "How far a test row's chance of being positive is, on average, from what the reference "
       "method gives it."},
      {"auc",
       "The chance that a positive test row scores above a negative one; guessing gives 0.5."},
      {"f1", "The harmonic mean of precision and recall."},
      {"precision", "The share of true positives among the test rows that are called positive."},
      {"recall", "The share of the positive test rows that are called positive."},
      {"average_precision",
       "The precision at each positive test row's place in the ranking, averaged."},
      {"balanced_accuracy",
       "The mean of the accuracy on the positives and the accuracy on the negatives."},
      {"brier",
       "The mean squared gap between a test row's chance of being positive and its class."},
      {"proxy_auc",
       "The chance that a labeled test row scores above an unlabeled one. It needs no true class."},
      {"label_log_loss",
       "How poorly the chance of being positive, times the propensity, predicts the test rows' "
       "labels. It needs no true class."},
      {"training_propensity_mae",
       "The mean absolute error in a positive training row's chance of getting a label."},
      {"seconds",
       "The time to fit and to score. Cells share the cores, so it is fair only in a run on one "
       "thread."}};
  const auto found = meanings.find(metric.name);
  return found != meanings.end() ? found->second : "";
}

std::string_view direction_of(const Metric& metric) {
  return metric.higher_is_better ? "higher is better" : "lower is better";
}

std::string labels_html(const Plan& plan, std::span<const std::size_t> members) {
  std::vector<std::string> summaries;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> values;  // by name, help
  for (const auto member : members) {
    const LabelsEntry& entry = plan.labels[member];
    if (!entry.generator) {
      add_once(summaries, entry.fixed.empty()
                              ? "The labels are those in each data set's own label column."
                              : "The split and the labels come from a file, and are run once.");
      continue;
    }
    add_once(summaries, entry.generator->component->summary);
    const runtime::Config settings = entry.generator->to_config();
    for (const auto& parameter : entry.generator->component->parameters) {
      auto& taken = values[{parameter.name, parameter.help}];
      for (const auto& child : entry.generator->find(parameter.name)->children) {
        add_once(taken, child->component->name);
      }
      const runtime::Config* value = settings.find(parameter.name);
      if (!parameter.is_child() && value != nullptr) add_once(taken, value->text);
    }
  }
  std::string items;
  for (const auto& [parameter, taken] : values) {
    if (taken.empty()) continue;
    const auto& [name, help] = parameter;
    // Plugins use the papers' term, which a reader of this page may not know.
    const bool needs_gloss = help.find("label frequency") != std::string::npos;
    items += definition(
        name,
        fmt::format("{}{} Here: {}.", escape_html(help),
                    needs_gloss ? " That is the share of the positives that get a label." : "",
                    escape_html(runtime::joined(taken))));
  }
  return fmt::format("<p>{}</p>\n{}", escape_html(runtime::joined(summaries, " ")),
                     definitions(items));
}

std::string glossary_html(const Plan& plan, std::span<const Comparison> tables) {
  std::string methods;
  for (const auto& method : plan.methods) {
    methods += definition(method.title.name, method_html(method));
  }
  std::string measures;
  for (const Metric& metric : metrics) {
    if (std::ranges::find(tables, &metric, &Comparison::metric) == tables.end()) continue;
    measures += definition(metric.title, fmt::format("{} {} is better.", meaning_of(metric),
                                                     metric.higher_is_better ? "Higher" : "Lower"));
  }
  std::string terms = terms_html();
  if (plan.reference) {
    terms += definition(
        "Reference method",
        fmt::format("Here <code>{}</code>{}.", escape_html(plan.reference->spec.name),
                    plan.reference->sees_truth ? ", which is trained on the true classes" : ""));
  }
  return fmt::format("<h3>Methods</h3>\n{}<h3>Metrics</h3>\n{}<h3>Terms</h3>\n{}",
                     definitions(methods), definitions(measures), definitions(terms));
}

}  // namespace propense::experiments
