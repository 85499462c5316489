// The view of the paragraph for a paper. It names no column and no cell, so it can go anywhere.
#include <nlohmann/json.hpp>
#include <set>

#include "report/numbers.hpp"
#include "report/summary_text.hpp"
#include "report/summary_view.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"

namespace propense::report {
namespace {

constexpr const char* on_biased_labels =
    "Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022). Recovering the propensity score "
    "from biased positive unlabeled data. AAAI";
constexpr const char* on_the_estimator =
    "Zrnic and Candès (2024). Active statistical inference. ICML; arXiv:2403.03208";
constexpr const char* on_cross_fitting =
    "Dagdoug and Haziza (2026). Machine learning methods for finite population parameter "
    "estimation in survey sampling. arXiv:2604.01160";
constexpr const char* on_stopping =
    "Waudby-Smith and Ramdas (2020). Confidence sequences for sampling without replacement. "
    "NeurIPS";

std::string unstopped(std::string sentence) {
  if (sentence.ends_with('.')) sentence.pop_back();
  return sentence;
}

// A component's sentence as part of another. One that opens with a name, such as "Two Models:",
// keeps its capital.
std::string as_clause(const std::string& sentence) {
  const std::string opening = sentence.substr(0, sentence.find_first_of(":,."));
  const auto capitals = std::ranges::count_if(opening, [](char c) { return c >= 'A' && c <= 'Z'; });
  if (capitals != 1) return unstopped(sentence);
  return runtime::lower_case(sentence.substr(0, 1)) + unstopped(sentence.substr(1));
}

// Returns its number among the `references`, which are in the order of citing. Null for a text
// without a year, which is no publication.
View cite(const std::string& citation, View& references) {
  if (citation.find_first_of("12") == std::string::npos) return {};
  const std::string text = unstopped(citation);
  for (const View& known : references) {
    if (known["text"] == text) return known["number"];
  }
  references.push_back({{"number", references.size() + 1}, {"text", text}});
  return references.size();
}

View survey_of(const fitting::Fit& fit) {
  const tables::RowFacts& facts = fit.data.facts;
  std::set<double> strata;
  std::set<std::pair<double, double>> clusters;
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (fit.design.counts()[row] == 0) continue;
    const double stratum = facts.stratum.empty() ? 0 : facts.stratum[row];
    strata.insert(stratum);
    if (!facts.cluster.empty()) clusters.emplace(stratum, facts.cluster[row]);
  }
  std::vector<std::string> parts;
  if (fit.has_own_weights()) parts.emplace_back("sampling weights");
  if (!facts.stratum.empty())
    parts.push_back(count(strata.size()) + (strata.size() == 1 ? " stratum" : " strata"));
  if (!clusters.empty()) parts.push_back(tables::counted(std::ssize(clusters), "cluster"));
  return parts.empty() ? View() : View{{"parts", parts}};
}

void add_method(View& view, const fitting::Fit& fit, View& references) {
  const fitting::MethodSpec& method = fit.model.spec.method;
  view["stages"] = View::array();
  view["assumption"] = nullptr;
  for (const auto& stage : {method.propensity, method.learner}) {
    if (!stage) continue;
    const runtime::Component& component = *stage->component;
    view["stages"].push_back({{"summary", as_clause(component.summary)},
                              {"reference", cite(component.citation, references)}});
    if (view["assumption"].is_null()) view["assumption"] = as_clause(component.assumption);
  }
  view["features"] = tables::counted(fit.data.features.width(), "variable");
}

// A review's rounds are told by their goals, since there may be hundreds.
void add_rounds(View& view, const inference::Summary& summary) {
  view["draws"] = View::array();
  for (const std::string goal : {"estimate", "find"}) {
    std::int64_t rounds = 0;
    std::int64_t drawn = 0;
    for (std::size_t k = 0; summary.review && k < summary.review->rounds.size(); ++k) {
      const auto& round = summary.review->rounds[k];
      rounds += round.goal == goal ? 1 : 0;
      drawn += round.goal == goal ? round.drawn : 0;
    }
    if (rounds == 0) continue;
    view["draws"].push_back({{"rounds", tables::counted(rounds, "round")},
                             {"drawn", drawn},
                             {"to_find", goal == "find"},
                             {"chooser", summary.fit.model.review(goal).chooser->component->name}});
  }
  view["has_rounds"] = !view["draws"].empty();
}

void add_answers(View& view, const fitting::Fit& fit) {
  using Chances = fitting::Draw::Chances;
  const auto notice = [&](const char* code) {
    const auto found = std::ranges::find(fit.warnings, code, &Notice::code);
    return found != fit.warnings.end() ? &*found : nullptr;
  };
  double by_hand = 0;
  double elsewhere = 0;
  double unworked = 0;
  bool is_equal = true;
  int random_draws = 0;
  for (const fitting::Draw& draw : fit.draws) {
    const auto answered = static_cast<double>(std::ranges::count_if(
        draw.picks, [](const auto& pick) { return fitting::is_class(pick.verdict); }));
    const bool is_random = draw.chances == Chances::stated || draw.chances == Chances::in_turn ||
                           (draw.chances == Chances::equal && !notice("no_random_sample"));
    unworked += static_cast<double>(draw.picks.size() - draw.worked());
    random_draws += is_random && answered > 0 ? 1 : 0;
    if ((draw.is_in_order && is_random) || answered == 0) continue;
    (is_random ? elsewhere : by_hand) += answered;
    is_equal = is_equal && (!is_random || draw.chances == Chances::equal);
  }
  const Notice* unanswered = notice("unanswered");
  view.update({{"chosen_by_hand", by_hand},
               {"sampled_elsewhere", elsewhere},
               {"has_equal_chances", is_equal},
               {"unworked", unworked},
               {"unknown", unanswered ? std::get<std::int64_t>(unanswered->values[0].second) : 0},
               {"is_pooled", random_draws > 1}});
}

}  // namespace

std::string methods_paragraph(const inference::Summary& summary) {
  const fitting::Fit& fit = summary.fit;
  View view = view_of(summary);
  view.update(
      {{"version", PROPENSE_VERSION}, {"seed", fit.model.spec.seed}, {"survey", survey_of(fit)}});
  View references;
  cite(on_biased_labels, references);
  add_method(view, fit, references);
  add_rounds(view, summary);
  add_answers(view, fit);
  View cited = View::object();
  if (fit.rests_on_checks()) {
    const fitting::ReviewSpec review = fit.model.review(PROPENSE_GOAL_ESTIMATE);
    view.update({{"corrector", review.corrector->component->name}, {"folds", review.folds}});
    cited["estimator"] = cite(on_the_estimator, references);
    cited["cross_fitting"] = cite(on_cross_fitting, references);
  }
  if (view["has_rounds"] == true && summary.review->recall.target > 0)
    cited["stopping"] = cite(on_stopping, references);
  cited["all"] = references;
  view["references"] = cited;
  return render("{{>methods}}", view, escape_terminal);
}

}  // namespace propense::report
