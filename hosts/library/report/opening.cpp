#include <fmt/format.h>

#include "report/html.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"
#include "report/verdicts.hpp"

namespace propense::report {
namespace {

using namespace markup;

// Unless checks or a given figure have settled it, the range is the answer.
std::string how_many(const Telling& telling) {
  const fitting::Level& level = telling.level;
  const auto& range = telling.found.range;
  const bool is_range = range && !telling.is_settled();
  if (!is_range && telling.basis == Basis::none) {
    return fmt::format("This fit ranks the rows that are not {}, but {} are positive.",
                       telling.marked(), strong("cannot say how many"));
  }
  const std::string start = is_range               ? "From "
                            : telling.is_settled() ? "About "
                                                   : telling.hedged("about ");
  const std::string number = strong(is_range ? counts_between(range->hidden) : count(level.hidden));
  const std::string share = strong(is_range ? between(range->ends) : percent(level.prevalence()));
  const bool is_weighted = telling.is_weighted();
  if (telling.is_case_control()) {
    return fmt::format("{}{} of the {} {} are positive, which is {}.", start, number,
                       count(level.population),
                       is_weighted ? "in the population" : "unlabeled rows", share);
  }
  return fmt::format(
      "{}{} more {} are positive but are not {}. With the {} that are, {} of {} {} positive.",
      start, number, is_weighted ? "in the population" : "rows", telling.marked(),
      count(level.labeled), share, whole_of(telling.fit), is_weighted ? "is" : "are");
}

// What a reader must know of the table to understand those numbers.
std::string study_notes(const Telling& telling) {
  std::string html;
  if (telling.is_case_control()) {
    html += paragraph(fmt::format(
        "The {} rows {} are a separate sample of positives. They show what a positive looks like, "
        "and are not part of these counts.",
        count(telling.summary.labeled), telling.marked()));
  }
  if (telling.fit.data.sampling) html += paragraph(sampling_note(telling.fit));
  if (telling.is_weighted()) {
    html += paragraph(fmt::format(
        "Counts and shares are those of the population of {} that the weights in {} give.",
        count(telling.level.population), name_html(telling.spec.data.weight)));
  }
  const auto& truth = telling.summary.truth;
  if (!truth) return html;
  std::string text = fmt::format(
      "{} the true classes in {}, which the method never saw. By those, {} of {} {} positive.",
      telling.spec.labels ? strong("This is a simulation:") + " labels were hidden on purpose, from"
                          : "The table has",
      name_html(telling.spec.data.truth), percent(truth->prevalence), whole_of(telling.fit),
      telling.is_weighted() ? "is" : "are");
  if (!std::isnan(truth->hidden_auc)) {
    text += fmt::format(
        " The table holds {0} hidden positives, and {1} of them are among the {0} that rank "
        "highest.",
        count(truth->hidden_positives), count(truth->hidden_found));
  }
  return html + "<p id=\"truth\">" + text + "</p>\n";
}

std::string sure_by_checks(const Telling& telling) {
  const fitting::Fit& fit = telling.fit;
  std::string text = fmt::format(
      "This rests on {} checked rows, {} of them positive, and on no assumption about who gets a "
      "label.",
      count(fit.checks->count()), count(fit.checks->count(true)));
  if (const auto& own = telling.found.own) {
    text += fmt::format(" The 95% interval is {} ({}).", strong(counts_between(own->hidden)),
                        between(own->interval));
  }
  if (const auto& review = telling.summary.review) {
    text += fmt::format(" Beyond those found, {} remain.", counts_between(review->interval));
  }
  return paragraph(text);
}

std::string sure_by_given(const Telling& telling) {
  const auto& prevalence = telling.spec.prevalence;
  std::string text = "It is as sure as the figure that was given: ";
  if (prevalence) {
    text += fmt::format("that {} are positive.", prevalence->low < prevalence->high
                                                     ? between(*prevalence)
                                                     : percent(prevalence->low));
  } else {
    text += fmt::format("that {} of the positives are {}.", percent(*telling.spec.label_frequency),
                        telling.marked());
  }
  text += " The labels cannot confirm it.";
  if (const auto& own = telling.found.own; own && own->interval.low < own->interval.high)
    text += fmt::format(" It allows a count of {}.", strong(counts_between(own->hidden)));
  return paragraph(text);
}

std::string sure_by_labels(const Telling& telling) {
  const auto& own = telling.found.own;
  const std::string text =
      telling.found.range ? "Labels alone cannot narrow this range, which spans <a "
                            "href=\"#prevalence\">several assumptions</a> about who gets a label. "
                          : "Labels alone cannot settle this. ";
  if (telling.basis == Basis::none) {
    return paragraph(
        fmt::format("{}The method {} takes every unlabeled row for a negative, so it gives a "
                    "ranking and no count of its own.",
                    text, name_html(telling.spec.method.name)));
  }
  return paragraph(
      text + telling.hedged(fmt::format(
                 "the count is about {}{}, and the share {}.", strong(count(telling.level.hidden)),
                 own ? " (95% interval " + counts_between(own->hidden) + ")" : "",
                 percent(telling.level.prevalence()))));
}

std::string how_sure(const Telling& telling) {
  if (telling.basis == Basis::checks) return sure_by_checks(telling);
  std::string html =
      telling.basis == Basis::given ? sure_by_given(telling) : sure_by_labels(telling);
  const auto& checks = telling.fit.checks;
  if (!checks) return html;
  return html + paragraph(fmt::format(
                    "The class of {} unlabeled rows is known, and {} are positive. They are no "
                    "random sample, so they count only for themselves.",
                    count(checks->count()), count(checks->count(true))));
}

std::string who_most(const Telling& telling, const std::vector<ColumnGap>& gaps) {
  auto clearest = std::ranges::find_if(gaps, &ColumnGap::is_beyond_chance);
  // The widest of many gaps is wide by chance, and must not read as a finding.
  const std::string start = clearest == gaps.end() ? "No group stands out yet. " : "";
  if (clearest == gaps.end())
    clearest = std::ranges::find_if(gaps, [](const auto& gap) { return gap.highest.has_value(); });
  if (clearest != gaps.end()) {
    return paragraph(start + gap_sentences(telling, *clearest) +
                     " <a href=\"#missed\">All groups</a>");
  }
  return paragraph(gaps.empty() ? "This fit cannot say. Checked rows can."
                                : "No two groups have enough positives to be compared.");
}

std::string what_next(const Telling& telling) {
  const auto& review = telling.summary.review;
  const auto step = [&](const std::string& text, const char* lead, const std::string& options) {
    if (telling.has_folder) return paragraph(text + lead) + review_command(telling, options);
    return paragraph(text +
                     ". In Python, <code>propense.Review</code> draws the rows and takes in the "
                     "answers; in C++, <code>Fit::draw</code> and <code>Fit::answer</code> do.");
  };
  if (review && !review->rounds.empty()) {
    const auto& [goal, drawn, checked, found, unsure] = review->rounds.back();
    if (const auto blank = drawn - checked - unsure; blank > 0) {
      // A sheet that was drawn just now is not among the fit's own.
      const auto& sheets = telling.spec.verified_sheets;
      const bool is_in_folder =
          telling.has_folder && (sheets.size() < review->rounds.size() ||
                                 sheets.back().parent_path().filename() == "review");
      return step(
          fmt::format("The newest sheet{} waits for {} of its {} answers. Write yes or no in its "
                      "column <code>verified</code>",
                      is_in_folder ? " in <code>review/</code>" : "", count(blank), count(drawn)),
          ", and then run this in the folder of this page:", "");
    }
  }
  if (telling.list.open == 0) return paragraph("Nothing is left to check.");
  const std::string start =
      telling.shows_rows() ? "<a href=\"#top\">the list below</a>" : "the top of the ranking";
  if (telling.basis == Basis::checks) {
    const auto next = review ? review->outlook : std::nullopt;
    const std::int64_t rows = next ? next->rows : std::min<std::int64_t>(100, telling.list.open);
    std::string text = fmt::format("To find cases, work from {}, or draw {} more rows to check",
                                   start, count(rows));
    if (next) text += fmt::format(", which would find about {}", count(next->found));
    return step(text, ". In the folder of this page:", fmt::format(" --rows {} --goal find", rows));
  }
  const auto rows = std::clamp<std::int64_t>(telling.list.open / 4, 1, 300);
  return step(
      fmt::format("To find cases, start with {}. To learn the true number, have {} rows checked",
                  start, count(rows)),
      ". In the folder of this page, this draws them:", fmt::format(" --rows {}", rows));
}

std::string first_warning(const Telling& telling) {
  const auto warnings = shown_warnings(telling);
  if (warnings.empty()) return "";
  return fmt::format(
      "<p class=\"warning\"><a href=\"#warnings\">{}</a> {}</p>\n",
      warnings.size() == 1 ? "Warning:" : fmt::format("{} warnings. The first:", warnings.size()),
      escape_html(warnings[0]));
}

}  // namespace

std::string opening(const Telling& telling, const std::vector<ColumnGap>& gaps) {
  const auto card = [](std::string_view id, std::string_view question, const std::string& answer) {
    return fmt::format("<div id=\"{}\"><h2>{}</h2>\n{}</div>\n", id, question, answer);
  };
  return fmt::format(
      "<section id=\"answer\">\n<p class=\"lead\">{}</p>\n{}{}<div "
      "class=\"cards\">\n{}{}{}</div>\n</section>\n",
      how_many(telling), study_notes(telling), first_warning(telling),
      card("sure", "How sure is that?", how_sure(telling)),
      card("who", telling.is_case_control() ? "Where are they?" : "Who is missed most?",
           who_most(telling, gaps)),
      card("next", "What next?", what_next(telling)));
}

}  // namespace propense::report
