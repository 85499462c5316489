#include "study/study.hpp"

#include <fmt/format.h>

#include "propense/errors.hpp"
#include "report/report.hpp"
#include "report/summary_text.hpp"
#include "report/summary_view.hpp"
#include "review/progress.hpp"
#include "review/second_draw.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "study/label_findings.hpp"
#include "study/state.hpp"
#include "study/upgrade.hpp"

namespace propense::study {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

Study::Study(std::unique_ptr<State> state) : state_(std::move(state)) {}
Study::Study(Study&&) noexcept = default;
Study& Study::operator=(Study&&) noexcept = default;
Study::~Study() = default;

Study::State& Study::ready() const {
  if (!state_->fit) state_->sample_again();
  return *state_;
}

Study Study::fit(runtime::Engine& engine, fitting::PipelineSpec spec, const Home& home,
                 Notices of_settings) {
  auto state = std::make_unique<State>(engine, std::move(spec), home);
  if (!home.folder.empty()) state->result_folder();  // a bad name fails before the work
  state->notices = std::move(of_settings);
  state->load([](const auto&) { return std::nullopt; }, true);
  return Study(std::move(state));
}

Study Study::restore(runtime::Engine& engine, fitting::PipelineSpec spec, fitting::Model model,
                     const Home& home) {
  tables::DataSpec& table = spec.data;
  table.earlier = std::make_shared<tables::Encoder>(model.encoder);
  if (table.design == tables::Design::unstated) table.design = model.spec.data.design;
  if (table.label_per == tables::LabelPer::guess) table.label_per = model.spec.data.label_per;
  auto state = std::make_unique<State>(engine, std::move(spec), home);
  if (!model.profile || !state->load([&](const auto&) { return model; }, false))
    throw InputError("the model was not fitted on this table and these labels");
  if (Upgrade::is_list_of_rounds(home.ledger) && state->fit->checks) remake_correction(*state->fit);
  if (const auto stored = state->answers.ledger().findings_of(digest_of(model)))
    state->findings = findings_in(nlohmann::json::parse(*stored));
  return Study(std::move(state));
}

Study Study::open(runtime::Engine& engine, const fs::path& folder, const runtime::Config& changes) {
  auto lock = std::make_unique<FolderLock>(folder, engine.pool());
  if (!fs::is_regular_file(folder / "pipeline.yaml") ||
      !fs::is_regular_file(folder / "model.propense")) {
    throw InputError(
        runtime::printable(folder.string()) +
        ": expected the folder that a fit wrote, with its pipeline.yaml and model.propense");
  }
  auto model = fitting::Model::load(engine, folder);  // first, since it can say what to install
  auto state = std::make_unique<State>(engine, spec_of_folder(engine.registry(), folder, changes),
                                       Home{folder}, std::move(lock));
  state->is_opened = true;
  state->changes = changes;
  state->stated.data.earlier = std::make_shared<tables::Encoder>(model.encoder);
  const auto stored = [&](const tables::Dataset& data) -> std::optional<fitting::Model> {
    const auto text = state->answers.ledger().findings_of(digest_of(model));
    state->findings = text ? findings_in(nlohmann::json::parse(*text))
                           : findings_before_ledgers(folder, model, data, engine.pool());
    return state->findings ? std::optional(std::move(model)) : std::nullopt;
  };
  if (!state->load(stored, true)) state->notices.push_back({"refitted", {}});
  return Study(std::move(state));
}

Study Study::copy() const { return Study(std::make_unique<State>(ready())); }

Study Study::copy_into(const fs::path& folder) const {
  require_no_other_table(folder, state_->stated.data);
  return restore(state_->engine, state_->stated, fitted().model,
                 {.folder = folder, .ledger = ledger_text()});
}

review::Aim Study::aim_at(const Request& request) {
  const review::Aim before = state_->aim_now();
  const review::Aim aim{request.goal         ? review::goal_named(*request.goal)
                        : request.recall > 0 ? review::Goal::find
                                             : before.goal,
                        request.recall.value_or(before.recall)};
  if (aim.recall > 0) review::require_countable_recall(fitted());
  return state_->aim.emplace(aim);
}

std::vector<Drawn> Study::draw(const Request& request) {
  State& state = ready();
  if (request.budget > 0 && state.fit->data.facts.cost.empty()) {
    throw InputError(fmt::format("{} needs {}, the column of what checking each row costs",
                                 runtime::setting("budget"), runtime::setting("data.cost")));
  }
  if (request.rows < 1 && request.budget <= 0)
    throw InputError(fmt::format("expected at least 1 row to check, not {}", request.rows));
  ledger::Ledger& ledger = state.ledger_to_write();
  if (state.home.folder.empty()) state.notices.clear();
  for (const ledger::Placed& round : state.answers.placed()) {
    const ledger::Entry& entry = ledger.draws()[round.entry];
    if (entry.origin != ledger::Origin::review || entry.is_on_screen) continue;
    const auto blank =
        std::ranges::count(entry.picks, ledger::Verdict::blank, &ledger::Pick::verdict);
    if (blank > 0)
      state.notices.push_back({"round_waits", {{"round", entry.round}, {"answers", blank}}});
  }
  const review::Aim aim = aim_at(request);
  const std::size_t draws_before = ledger.draws().size();
  const std::uint64_t seed = request.seed.value_or(state.stated.seed);
  if (request.is_second_look) {
    review::draw_second_look(state.pool(), state.answers.placed(), request.rows,
                             request.is_on_screen, seed, state.notices);
  } else {
    review::draw_round(state.pool(),
                       {.goal = aim.goal, .count = request.rows, .budget = request.budget},
                       aim.recall, seed, state.notices);
  }
  if (aim == review::aim_in(ledger)) state.aim.reset();
  state.stamp.require_unchanged();
  state.answers.place(state.fit->data);
  state.fit->draws = state.answers.draws();  // without answers, the new one changes no figure
  state.rows_drawn = request.rows;
  state.is_exhausted = ledger.draws().size() == draws_before;
  return last_drawn();
}

std::vector<Drawn> Study::last_drawn() const {
  std::vector<Drawn> drawn;
  for (const ledger::Placed& round : ready().answers.placed()) {
    if (state_->is_exhausted ||
        state_->answers.ledger().draws()[round.entry].origin != ledger::Origin::review)
      continue;
    drawn.clear();
    for (std::size_t k = 0; k < round.picks.size(); ++k) {
      if (round.places[k] != fitting::Draw::gone)
        drawn.push_back({round.places[k], round.picks[k]->key});
    }
  }
  return drawn;
}

void Study::answer(std::span<const Reply> replies) {
  State& state = ready();
  ledger::Ledger& ledger = state.ledger_to_write();
  std::map<std::int64_t, const ledger::Pick*> pick_at;
  for (const ledger::Placed& round : state.answers.placed()) {
    for (std::size_t k = 0; k < round.picks.size(); ++k) pick_at[round.places[k]] = round.picks[k];
  }
  pick_at.erase(fitting::Draw::gone);
  std::vector<std::pair<const ledger::Pick*, ledger::Answer>> given;
  for (const auto& [key, place, verified, note, reviewer] : replies) {
    const std::string row =
        place ? fmt::format("row {}", *place) : "the key " + runtime::in_quotes(key);
    const auto verdict = tables::verdict_in(verified);
    if (!verdict) {
      throw InputError(fmt::format("{}: expected yes, no, unsure or a blank, not {}", row,
                                   runtime::in_quotes(verified)));
    }
    const auto found = place ? pick_at.find(*place) : pick_at.end();
    const ledger::Pick* pick = !key.empty()             ? ledger.find(key)
                               : found != pick_at.end() ? found->second
                                                        : nullptr;
    if (pick == nullptr && *verdict == ledger::Verdict::blank) continue;
    if (pick == nullptr) {
      throw InputError(fmt::format("{} was not drawn{}; give rows that you chose yourself in {}",
                                   row, key.empty() ? "" : " by this review",
                                   runtime::setting("data.known")));
    }
    given.emplace_back(pick, ledger::Answer{*verdict, note, reviewer});
  }
  state.notices.clear();
  for (const auto& [pick, answer] : given) enter(ledger, *pick, answer, state.notices);
  state.take_in_answers();
}

Handover Study::let_go() {
  State& state = ready();
  ledger::Ledger& ledger = state.ledger_to_write();
  if (!state.findings) state.summarise();
  state.keep_findings();
  ledger::Roll& roll = state.answers.roll();
  Handover handover{ledger.draws().size(), roll.add_snapshot(ledger, state.fit->data),
                    roll.index(ledger, state.fit->data)};
  for (const ledger::Placed& draw : state.answers.placed()) {
    for (std::size_t k = 0; k < draw.picks.size(); ++k) {
      if (draw.places[k] != fitting::Draw::gone)
        handover.places[draw.picks[k]->key] = draw.places[k];
    }
  }
  state.stamp.require_unchanged();
  state.answers.let_go(state.fit->data);
  state.lock.reset();
  state.aim.reset();
  state.rows_drawn = 0;
  state.is_opened = true;
  return handover;
}

void Study::follow(std::vector<ledger::Entry> draws) {
  ready().answers.ledger().follow(std::move(draws));
  state_->take_in_answers();
}

review::Deck Study::follow_to_deal(std::vector<ledger::Entry> draws, review::Aim aim) {
  State& state = ready();
  state.answers.ledger().follow(std::move(draws));
  state.answers.place(state.fit->data);
  take_in_to_draw(*state.fit, state.answers.draws(), name_of(aim.goal));
  return review::deck_of(state.pool(), aim);
}

Study Study::reopened() const {
  const State& state = *state_;
  if (!state.stated.data.frames) return open(state.engine, state.home.folder, state.changes);
  return restore(state.engine, state.stated, fitted().model, {state.home.folder});
}

const fs::path& Study::folder() const { return state_->home.folder; }

const fitting::Fit& Study::fitted() const { return *ready().fit; }

Json Study::summary() { return report::to_json(ready().summarise()); }

Json Study::progress() {
  const auto summary = ready().summarise();
  Json progress = report::to_json(summary);
  progress["html"] = report::render("{{>progress}}", report::view_of(summary), report::escape_html);
  return progress;
}

std::string Study::report() {
  if (!state_->stated.report) throw InputError("the pipeline says 'report: false'");
  auto summary = ready().summarise();
  const auto list = inference::list_hidden(*state_->fit, summary.warnings);
  const auto lists = report::lists_of(*state_->fit, list, state_->engine.pool());
  return report::render_report(summary, list, lists, report::Home::memory);
}

std::string Study::ledger_text() const {
  ready().keep_findings();
  return state_->answers.text();
}

Json Study::export_to(const ExportSink& sink) {
  Json result = export_rows(fitted(), state_->answers, state_->notices, sink);
  state_->stamp.require_unchanged();
  return result;
}

std::vector<fs::path> Study::own_files() const {
  const auto& [folder, pipeline_file, is_as_written, ledger] = state_->home;
  std::vector<fs::path> files = state_->stated.verified_sheets;
  files.insert(files.end(), {state_->stated.data.file, state_->stated.positives, pipeline_file});
  if (folder.empty()) return files;
  files.insert(files.end(), {folder / "model.propense", folder / "pipeline.yaml",
                             folder / "review" / ledger_name});
  return files;
}

void Study::save_results() {
  ResultFolder out = ready().result_folder();
  state_->prepare(out);
  out.commit();
}

Json Study::save() {
  State& state = ready();
  ResultFolder out = state.result_folder();
  runtime::ThreadPool& pool = state.engine.pool();
  state.ledger_to_write();
  Json result = state.prepare(out);
  const auto sheets = state.is_opened ? state.answers.missing_sheets(*state.fit, pool)
                                      : std::vector<std::pair<fs::path, std::string>>();
  if (!sheets.empty()) state.stamp.require_unchanged();
  if (!state.lock->is_held()) state.lock = std::make_unique<FolderLock>(state.home.folder, pool);
  pool.throw_if_cancelled();
  state.keep_findings();
  state.keep_aim();
  state.answers.save();
  out.commit();
  if (state.is_opened) result["sheets"] = Json::array();
  for (const auto& [sheet, text] : sheets) {
    runtime::AtomicFile file(sheet);
    file.write(text);
    file.commit();
    result["sheets"].push_back(sheet.string());
  }
  return result;
}

}  // namespace propense::study
