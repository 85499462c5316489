#include "report/telling.hpp"

#include <cctype>
#include <cmath>

#include "report/html.hpp"

namespace propense::report {

Telling::Telling(const inference::Summary& of_fit, const inference::HiddenList& to_check)
    : summary(of_fit), list(to_check) {
  double by_scores = 0;
  for (std::int64_t row = 0; row < fit.data.rows; ++row)
    by_scores +=
        fit.study.counts()[row] * (1 - fit.data.facts.label[row]) * fit.scores.p_hidden[row];
  if (fit.rests_on_checks()) {
    basis = Basis::checks;
  } else if (spec.gives_level()) {
    basis = Basis::given;
  } else if (fit.scores.propensity.empty() && level.hidden < 0.25 * by_scores) {
    basis = Basis::none;
  }
  has_chances = std::abs(by_scores - level.hidden) <= 0.25 * std::max(by_scores, level.hidden);
}

std::string Telling::marked() const {
  if (!spec.data.label.empty()) return "marked in " + name_html(spec.data.label);
  if (!spec.positives.empty()) return "listed in " + name_html(spec.positives.filename().string());
  return "labeled";
}

std::string Telling::hedged(std::string sentence) const {
  if (basis != Basis::checks) return "If the method’s assumption holds, " + sentence;
  sentence[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence[0])));
  return sentence;
}

std::string value_html(std::string_view text) { return "<bdi>" + escape_html(text) + "</bdi>"; }

std::string name_html(std::string_view text) { return "<code>" + value_html(text) + "</code>"; }

bool is_on_disk(const std::filesystem::path& file) {
  std::error_code absent;
  return file != "-" && std::filesystem::is_regular_file(file, absent);
}

}  // namespace propense::report
