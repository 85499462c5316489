#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "fitting/checks.hpp"
#include "fitting/model.hpp"
#include "fitting/study_design.hpp"
#include "notices/notice.hpp"
#include "tables/dataset.hpp"

namespace propense::fitting {

// What a count rests on: an assumption about labeling, a figure that the user gave, or checked
// rows.
enum class Basis { assumption, given, checks };

// A model together with the rows that it learned from, and the answers.
struct Fit {
  tables::Dataset data;
  runtime::Matrix x;
  StudyDesign design;
  Evidence evidence;
  Model model;
  Draws draws{};
  // Before any answer was taken in. The scores are of the training rows.
  Notices own_warnings{};
  Prediction own_scores{};
  // After that.
  Notices warnings{};
  Prediction scores{};
  Level level{};
  Level model_level{};  // before any row's class was taken in
  double encode_seconds = 0;
  double fit_seconds = 0;  // all the fitting and scoring
  // If any unlabeled row's class is known. Its own p_hidden in `scores` is then that class.
  std::optional<Checks> checks{};

  // Whether the level owes nothing to an assumption about labeling.
  bool rests_on_checks() const { return checks && checks->is_sample; }
  Basis basis() const {
    if (rests_on_checks()) return Basis::checks;
    return model.spec.gives_level() ? Basis::given : Basis::assumption;
  }
  // Whether the user gave the rows weights; a sample of a large table has them in any case.
  bool has_own_weights() const {
    return data.sampling ? !model.spec.data.weight.empty() : !data.facts.weight.empty();
  }
  bool has_answer(std::int64_t row) const { return checks && checks->has_answer(row); }
  // Each row's part of level.hidden, for each of the population that it stands for.
  std::vector<double> hidden_by_row() const;
};

// The fit's level in cases and not in rows, if cases have several rows and one class.
std::optional<Level> level_in_cases(const Fit& fit);

// `data` has labels.
Fit fit(runtime::Engine& engine, const PipelineSpec& spec, tables::Dataset data, Draws draws = {});

// The same for rows that are encoded already. `roles` has the columns' roles and names.
Fit fit_encoded(Model model, tables::Dataset data, runtime::Matrix x, const Evidence& roles,
                Draws draws = {});

// A fit as if it had just been made, if the model was made from these rows, in whatever order. It
// then takes over `data`. Labels that drawn rows were given since make no difference.
std::optional<Fit> restore(runtime::Engine& engine, const PipelineSpec& spec, Model model,
                           tables::Dataset& data, const Draws& draws);

// Puts these draws in the place of the fit's own, without fitting the method again.
void take_in(Fit& fit, Draws draws);

// The same, but only as far as the next draw needs it: the scores and the level stay behind.
void take_in_to_draw(Fit& fit, Draws draws, std::string_view goal);

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace propense::fitting
