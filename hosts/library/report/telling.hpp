// What kind of fit a page tells of, and the words that follow from that. Strings are HTML.
#pragma once

#include <string>

#include "inference/hidden_list.hpp"
#include "inference/summary.hpp"

namespace propense::report {

// What the number of hidden positives rests on.
enum class Basis {
  checks,
  given,
  assumption,
  none,  // the method takes unlabeled rows for negatives, and so only ranks them
};

struct Telling {
  Telling(const inference::Summary& of_fit, const inference::HiddenList& to_check);

  const inference::Summary& summary;
  const inference::HiddenList& list;
  const fitting::Fit& fit = summary.fit;
  const fitting::PipelineSpec& spec = fit.model.spec;
  const fitting::Level& level = fit.level;
  const inference::Findings& found = summary.findings;
  Basis basis = Basis::assumption;
  // Whether p_hidden adds up to the hidden positives, as chances must.
  bool has_chances = false;
  bool has_folder = true;

  bool is_settled() const { return basis == Basis::checks || basis == Basis::given; }
  bool is_case_control() const { return fit.study.is_case_control(); }
  // Whether the fit says how likely a positive is to be overlooked.
  bool has_labeling() const { return !fit.scores.propensity.empty() && !is_case_control(); }
  bool is_weighted() const { return fit.has_own_weights(); }
  bool shows_rows() const { return spec.report_rows && !list.rows.empty(); }

  // "marked in `diagnosed`"
  std::string marked() const;
  // "If the method's assumption holds, ", or nothing; and then `sentence`, in the right case.
  std::string hedged(std::string sentence) const;
};

// Users' text: a value, and the name of a column or a file.
std::string value_html(std::string_view text);
std::string name_html(std::string_view text);

// Whether a table can be read again.
bool is_on_disk(const std::filesystem::path& file);

}  // namespace propense::report
