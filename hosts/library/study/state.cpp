#include "study/state.hpp"

#include "fitting/foreign_components.hpp"
#include "fitting/review_traces.hpp"
#include "review/progress.hpp"
#include "runtime/yaml.hpp"
#include "study/label_findings.hpp"
#include "study/upgrade.hpp"

namespace propense::study {

namespace fs = std::filesystem;

Study::State::State(runtime::Engine& own_engine, fitting::PipelineSpec spec, Home own_home,
                    std::unique_ptr<FolderLock> held)
    : engine(own_engine),
      stated(std::move(spec)),
      home(std::move(own_home)),
      lock(held || home.folder.empty() ? std::move(held)
                                       : std::make_unique<FolderLock>(home.folder, engine.pool())),
      answers(home.folder.empty() ? "" : home.folder / "review", std::move(home.ledger)) {}

Study::State::State(const State& other)
    : engine(other.engine),
      stated(other.stated),
      answers(other.answers),
      fit(other.fit),
      findings(other.findings),
      notices(other.notices),
      aim(other.aim) {
  answers.place(fit->data);
}

bool Study::State::load(const Stored& stored, bool may_fit) {
  const fitting::Stopwatch reading;
  fitting::PipelineSpec spec = stated;
  tables::Dataset data = answers.read(engine, spec, notices);
  stated.data.content = spec.data.content;
  stated.data.settle_as(spec.data);
  read_seconds = reading.seconds();
  if (!answers.placed().empty()) stamp.require_unchanged();
  auto model = stored(data);
  return fit_to(std::move(data), spec, std::move(model), may_fit);
}

bool Study::State::fit_to(tables::Dataset data, const fitting::PipelineSpec& spec,
                          std::optional<fitting::Model> stored, bool may_fit) {
  if (stored) fit = fitting::restore(engine, spec, std::move(*stored), data, answers.draws());
  if (fit || !may_fit) return fit.has_value();
  findings.reset();
  fitting::leave_out_as_traces(
      data, spec.data, answers.roll().edited_columns(answers.ledger(), answers.placed(), data));
  if (!home.folder.empty()) fitting::rehearse_saving(engine, spec, data);
  fit = fitting::fit(engine, spec, std::move(data), answers.draws());
  if (fit->model.spec.data.design != spec.data.design)
    stated.data.design = fit->model.spec.data.design;
  return false;
}

void Study::State::take_in_answers() {
  if (answers.place(fit->data)) return take_in(*fit, answers.draws());
  set_aside = std::move(fit->model);
  fit.reset();
  sample_again();
}

void Study::State::sample_again() {
  stamp.require_unchanged();
  fitting::PipelineSpec spec = stated;
  tables::Dataset data = answers.read_with_picks(engine, spec);
  answers.place(data);
  stamp.require_unchanged();
  fit_to(std::move(data), spec, set_aside, true);
  set_aside.reset();
}

ledger::Ledger& Study::State::ledger_to_write() {
  if (answers.ledger().resume(std::chrono::minutes(1))) take_in_answers();
  return answers.ledger();
}

void Study::State::keep_findings() {
  if (findings) answers.ledger().add_findings(digest_of(fit->model), text_of(*findings));
}

// As a round without picks, which is what the screen writes too.
void Study::State::keep_aim() {
  ledger::Ledger& ledger = answers.ledger();
  const auto wanted = std::exchange(aim, std::nullopt);
  if (!wanted || wanted == review::aim_in(ledger)) return;
  answers.roll().add_draw(ledger, fit->data,
                          {.chances = fitting::Draw::Chances::in_turn,
                           .round = ledger.next_round(),
                           .goal = name_of(wanted->goal),
                           .recall = wanted->recall,
                           .is_on_screen = true},
                          {});
  answers.place(fit->data);
}

inference::Summary Study::State::summarise() {
  const auto is_round = [](const ledger::Placed& own) { return own.draw.is_in_order; };
  const bool is_review = is_opened || std::ranges::any_of(answers.placed(), is_round);
  std::optional<inference::Summary> first;
  if (!findings) {
    findings = first.emplace(inference::summarise(engine, *fit)).findings;
    // What reading the table gives is said anew each time, and what fitting gave is kept.
    const auto of_method = std::span(fit->own_warnings).subspan(fit->data.warnings.size());
    findings->warnings.insert(findings->warnings.begin(), of_method.begin(), of_method.end());
  }
  const bool is_as_fitted = first && !is_review && !fit->rests_on_checks();
  const bool has_findings = is_review || inference::wants_findings(fit->model.spec);
  if (has_findings) inference::allow_for_unreached(*fit, *findings);
  if (is_review) review::bound_count_by_recall(*fit);
  inference::Summary summary =
      is_as_fitted ? std::move(*first)
                   : inference::summarise(engine, *fit, has_findings ? findings : std::nullopt);
  if (is_review) {
    summary.review = review::progress_of(summary, answers.ledger(), answers.placed(), rows_drawn,
                                         aim_now().recall);
    summary.review->fit_warnings = texts_of(findings->warnings);
  }
  summary.warnings = fit->warnings;
  std::set<std::string> said;
  for (const Notice& notice : summary.warnings) said.insert(notice.text());
  for (const Notices& more : {summary.findings.doubts, findings->warnings,
                              summary.findings.warnings, notices, of_unused_answers()}) {
    for (const Notice& notice : more) {
      if (said.insert(notice.text()).second) summary.warnings.push_back(notice);
    }
  }
  return summary;
}

Notices Study::State::of_unused_answers() const {
  std::int64_t gone = 0;
  for (const auto& [entry, draw, picks, places, is_second_look] : answers.placed()) {
    for (std::size_t k = 0; k < picks.size(); ++k)
      gone += places[k] == fitting::Draw::gone && fitting::is_class(picks[k]->verdict) ? 1 : 0;
  }
  if (gone > 0) return {Notice{"rows_gone", {{"rows", gone}}}};
  const auto is_outside = [](const fs::path& sheet) {
    return !is_review_folder(sheet.parent_path());
  };
  if (fit->checks || ((stated.data.verified + stated.data.known).empty() &&
                      std::ranges::none_of(stated.verified_sheets, is_outside)))
    return {};
  return {Notice{"nothing_verified"}};
}

std::string Study::State::pipeline_text() const {
  fitting::PipelineSpec spec = stated;
  spec.verified_sheets = answers.sheets(stated.verified_sheets);
  return runtime::to_yaml(spec.to_config());
}

// A rerun of the folder's own pipeline.yaml has no need to write over its input.
bool Study::State::is_rerun() const {
  std::error_code absent;
  return fs::equivalent(home.pipeline_file, home.folder / "pipeline.yaml", absent) &&
         (runtime::read_file(home.pipeline_file) == pipeline_text() ||
          (home.is_as_written && fs::exists(home.folder / "model.propense")));
}

ResultFolder Study::State::result_folder() const {
  if (home.folder.empty()) throw InputError("this study is in memory, and has no folder");
  std::vector<fs::path> inputs = stated.verified_sheets;
  inputs.insert(inputs.end(), {stated.data.file, stated.positives});
  if (!is_rerun()) inputs.push_back(home.pipeline_file);
  return {home.folder, inputs, stated.report};
}

nlohmann::ordered_json Study::State::prepare(ResultFolder& out) {
  const fitting::Stopwatch analysing;
  auto summary = summarise();
  return out.prepare(summary, is_rerun() ? "" : pipeline_text(),
                     {{"read", read_seconds},
                      {"encode", fit->encode_seconds},
                      {"fit", fit->fit_seconds},
                      {"analysis", analysing.seconds()}},
                     total, engine.pool());
}

}  // namespace propense::study
