// What a fit found. The JSON, the terminal's text and the page are all written from this.
#pragma once

#include "fitting/fit.hpp"
#include "inference/findings.hpp"
#include "notices/notice.hpp"

namespace propense::inference {

struct Truth {
  double prevalence = 0;
  std::int64_t hidden_positives = 0;
  std::int64_t hidden_found = 0;  // among as many rows from the top of the ranking
  double hidden_auc = 0, accuracy = 0, auc = 0;
};

// How a review stands.
struct Progress {
  struct Round {
    std::string goal;
    std::int64_t drawn = 0, checked = 0, found = 0, unsure = 0;
    bool is_on_screen = false;
  };
  // What so many more checks would buy.
  struct Outlook {
    std::int64_t rows = 0;
    double found = 0;                       // with the goal `find`
    statistics::Interval found_interval{};  // 90%
    double margin = 0;                      // of the remaining positives, with the goal `estimate`
  };
  // The share of all positives that are labeled or found.
  struct Recall {
    double estimate = 0, lower = 0;
    double target = 0;  // or 0 for none
    bool may_stop = false;
    std::optional<std::int64_t> more_rows{};  // that the target should take
    // In cases. The unknown ones were drawn and left without a yes or no.
    std::int64_t known = 0, unknown = 0, checked = 0, unlabeled = 0;
    double overlooked = 0;  // positives that a second look shows to lie behind answers of no
  };

  std::vector<Round> rounds{};
  std::int64_t checked = 0, found = 0;
  std::int64_t conflicts = 0;  // rows that a check called no, and that were labeled later
  std::int64_t open = 0;       // drawn rows without a yes or no
  // Unlabeled rows that no answered draw could reach, such as rows appended later. Their part of
  // the count rests on labels alone until the next round draws from them.
  std::int64_t unreached = 0;
  double remaining = 0;
  statistics::Interval interval{};
  std::optional<Outlook> outlook{};
  Recall recall{};
  // Of the method's own fit and of its refits, which a review does not repeat.
  std::vector<std::string> fit_warnings{};

  std::int64_t answered_rounds() const {
    return std::ranges::count_if(
        rounds, [](const Round& round) { return round.checked + round.unsure > 0; });
  }
};

struct Summary {
  const fitting::Fit& fit;
  std::int64_t rows = 0, labeled = 0;  // of the whole table
  std::optional<Truth> truth{};
  bool has_findings = false;
  Findings findings{};
  std::optional<Progress> review{};
  Notices warnings{};
};

// Whether a summary has more than the estimate, even before any review.
inline bool wants_findings(const fitting::PipelineSpec& spec) {
  return spec.report || !spec.data.by.empty() || !spec.data.value.empty();
}

// Unless the pipeline turns `report` off, this takes further fits; with `earlier`, it never does.
Summary summarise(runtime::Engine& engine, const fitting::Fit& fit,
                  std::optional<Findings> earlier = {});

}  // namespace propense::inference
