#include "desk/desk.hpp"

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>

#include "desk/lists.hpp"
#include "propense/errors.hpp"
#include "review/progress.hpp"
#include "runtime/decoder.hpp"
#include "runtime/text.hpp"

namespace propense::desk {

using ledger::Pick;
using ledger::Verdict;
using Shared = Office::Shared;

class Desk::Request {
 public:
  explicit Request(const Json& members) : members_(members) {}

  bool has(const char* key) const { return members_.contains(key); }
  std::string text(const char* key) const {
    return get(key, &Json::is_string, "a text", std::string());
  }
  bool flag(const char* key) const { return get(key, &Json::is_boolean, "true or false", false); }
  double number(const char* key) const { return get(key, &Json::is_number, "a number", 0.0); }
  std::int64_t count(const char* key, std::int64_t otherwise = 0) const {
    return std::max<std::int64_t>(0,
                                  get(key, &Json::is_number_unsigned, "a whole number", otherwise));
  }

 private:
  template <class Value>
  Value get(const char* key, bool (Json::*fits)() const noexcept, const char* expected,
            Value otherwise) const {
    if (!has(key)) return otherwise;
    if (!(members_[key].*fits)()) throw InputError(fmt::format("{}: expected {}", key, expected));
    return members_[key].template get<Value>();
  }

  const Json& members_;
};

namespace {

constexpr std::int64_t usual_lines = 50;

Json status_of(const Shared& all, const std::string& reviewer) {
  const review::Aim aim = review::aim_in(all.books.ledger);
  Json status{{"reviewer", reviewer},
              {"goal", name_of(aim.goal)},
              {"recall", aim.recall},
              {"review", all.progress.contains("review") ? all.progress["review"] : Json()},
              {"changes", all.changes},
              {"ordered", all.ordered},
              {"counted", all.counted},
              {"problems", Json::array()},
              {"undo", nullptr}};
  if (status["review"].is_object()) status["review"].erase("history");
  for (const auto& problem : {all.folder_problem, all.order_problem, all.count_problem}) {
    if (!problem.empty()) status["problems"].push_back(problem);
  }
  if (const auto [pick, answer] = last_answer(all.books, reviewer); pick != nullptr)
    status["undo"] = {
        {"number", answer->number}, {"id", pick->name}, {"verdict", name_of(answer->verdict)}};
  return status;
}

std::string note_of(const Pick& pick, const std::string& reviewer) {
  const auto last =
      std::ranges::find(pick.said.rbegin(), pick.said.rend(), reviewer, &ledger::Said::reviewer);
  return last != pick.said.rend() ? last->note : "";
}

// A request that is sent again, because its reply was lost, changes nothing.
bool is_news(const Pick& pick, const ledger::Answer& answer) {
  if (answer.verdict == Verdict::blank) return answer.note != note_of(pick, answer.reviewer);
  return pick.said.empty() || answer != pick.said.back();
}

// Nothing in it tells how the case was drawn, or what anyone else has said of it.
Json with_next_case(Shared& all, const std::string& reviewer, bool from_sheets) {
  const Pick* pick = all.dealer.case_for(reviewer, from_sheets);
  Json state = status_of(all, reviewer);
  state["case"] = nullptr;
  if (pick == nullptr) {
    const auto open = all.dealer.open();
    const auto on_screen =
        std::ranges::count_if(open, [](auto look) { return look.draw->is_on_screen; });
    state["waiting"] = {{"for_model", !all.dealer.has_deck()},
                        {"with_others", on_screen},
                        {"on_sheets", std::ssize(open) - on_screen}};
    return state;
  }
  Json& shown = state["case"] = all.books.cases->shown(all.books.places.at(pick->key));
  shown["key"] = pick->key;
  shown["note"] = note_of(*pick, reviewer);
  return state;
}

// A reviewer's change goes to the look in which they spoke, and a settlement to the deciding one.
const Pick& pick_to_answer(Shared& all, std::int64_t place, const ledger::Answer& answer) {
  const Dossier dossier = all.books.dossier_of(place);
  if (dossier.looks.empty()) return all.dealer.add_chosen(place, answer.reviewer);
  if (dossier.awaits(answer.reviewer)) return *dossier.looks.back().pick;
  for (auto look = dossier.looks.rbegin(); look != dossier.looks.rend(); ++look) {
    if (answer.source != ledger::settlement && !dossier.is_settled() &&
        std::ranges::count(look->pick->said, answer.reviewer, &ledger::Said::reviewer) > 0)
      return *look->pick;
  }
  return dossier.deciding();
}

}  // namespace

Settings Settings::take_from(runtime::Config& config) {
  Settings settings;
  if (const auto* goal = config.find("goal"))
    settings.goal = review::goal_named(goal->as_text("goal"));
  if (const auto* recall = config.find("recall")) settings.recall = recall->as_number("recall");
  if (settings.recall > 0 && !settings.goal) settings.goal = review::Goal::find;
  if (const auto* criteria = config.find("criteria")) {
    const std::string file = criteria->as_text("criteria");
    settings.criteria = runtime::plain_text(runtime::read_file(file), runtime::printable(file));
  }
  if (const auto* hold = config.find("hold")) {
    const std::int64_t seconds = hold->as_integer("hold");
    if (seconds < 1 || seconds > 86'400) hold->fail("hold", "expected 1 to 86400 seconds");
    settings.hold = std::chrono::seconds(seconds);
  }
  if (config.find("seed") != nullptr) settings.seed = fitting::version_checked_seed(config);
  for (const std::string& key : keys) config.erase(key);
  return settings;
}

Desk::Desk(study::Study study, runtime::ThreadPool& pool, const Settings& settings)
    : label_(study.fitted().model.spec.data.label),
      office_(std::move(study), pool, settings.hold, settings.seed) {
  review::Aim earlier;
  office_.write([&](Shared& all) {
    earlier = review::aim_in(all.books.ledger);
    if (settings.criteria) all.books.ledger.set_criteria(*settings.criteria);
    criteria_ = all.books.ledger.criteria();
  });
  aim_at({settings.goal.value_or(earlier.goal), settings.recall.value_or(earlier.recall)});
}

Json Desk::ask(std::string_view name, const Json& request) {
  static const std::map<std::string_view, Json (Desk::*)(const Request&)> handlers{
      {"setup", &Desk::setup},     {"status", &Desk::status},
      {"next", &Desk::next},       {"answer", &Desk::answer},
      {"undo", &Desk::undo},       {"case", &Desk::show},
      {"history", &Desk::history}, {"search", &Desk::search},
      {"team", &Desk::team},       {"progress", &Desk::progress},
      {"aim", &Desk::aim},         {"second_look", &Desk::second_look}};
  const auto handler = handlers.find(name);
  if (handler == handlers.end())
    throw InputError("there is no request " + runtime::in_quotes(name));
  if (!request.is_object()) throw InputError("expected a request as an object in JSON");
  return (this->*handler->second)(Request(request));
}

std::string Desk::reviewer_of(const Request& request) {
  std::string name = request.text("reviewer");
  if (runtime::trimmed(name).empty() || name.size() > 200)
    throw InputError("reviewer: expected a name of 1 to 200 bytes");
  office_.read([&](Shared& all) { name = all.dealer.hear_of(name); });
  return name;
}

std::shared_ptr<Cases> Desk::cases() {
  std::shared_ptr<Cases> cases;
  office_.read([&](Shared& all) { cases = all.books.cases; });
  return cases;
}

std::int64_t Desk::place_in(const Request& request) {
  std::int64_t place = request.count("row");
  office_.read([&](Shared& all) {
    const auto picked = all.books.places.find(request.text("key"));
    if (picked != all.books.places.end()) {
      place = picked->second;
    } else if (!request.has("row") || place >= all.books.cases->rows() ||
               request.text("table") != all.books.cases->digest()) {
      throw InputError("this case is not in the table as it is now; look it up again");
    }
  });
  return place;
}

Json Desk::setup(const Request& /*request*/) {
  return {{"title", std::filesystem::weakly_canonical(office_.path() / ".").filename().string()},
          {"label", tables::is_role_in_brackets(label_) ? "" : label_},
          {"criteria", criteria_}};
}

Json Desk::status(const Request& request) {
  const std::string reviewer = reviewer_of(request);
  const std::string key = request.text("key");
  Json status;
  office_.read([&](Shared& all) {
    status = status_of(all, reviewer);
    const Pick* pick = all.books.ledger.find(key);
    if (pick != nullptr) all.dealer.renew(reviewer);
    const std::string* holder = all.dealer.holder_of(key);
    status["is_held"] = pick != nullptr && pick->verdict == Verdict::blank && holder != nullptr &&
                        *holder == reviewer;
  });
  return status;
}

Json Desk::next(const Request& request) {
  const std::string reviewer = reviewer_of(request);
  const bool from_sheets = request.flag("from_sheets");
  Json state;
  office_.write([&](Shared& all) { state = with_next_case(all, reviewer, from_sheets); });
  return state;
}

Json Desk::answer(const Request& request) {
  const auto verdict = tables::verdict_in(request.text("verdict"));
  if (!verdict) throw InputError("verdict: expected yes, no, unsure or a blank");
  const ledger::Answer answer{*verdict, request.text("note"), reviewer_of(request),
                              request.flag("settles") ? ledger::settlement : ledger::on_screen};
  const auto [wants_next, from_sheets] =
      std::pair(request.flag("next"), request.flag("from_sheets"));
  const std::string key = request.text("key");
  const auto table = cases();
  const std::int64_t place = place_in(request);
  if (key.empty()) table->hold({place});
  if (key.empty() && (*verdict == Verdict::blank || table->is_labeled(place)))
    throw InputError("expected yes, no or unsure, for a case that has no label");
  Json state;
  office_.write([&](Shared& all) {
    if (all.books.cases != table) throw std::runtime_error("the table has just changed");
    const Pick* pick =
        key.empty() ? &pick_to_answer(all, place, answer) : all.books.ledger.find(key);
    if (pick == nullptr) throw InputError("key: is not one of this review");
    if (is_news(*pick, answer)) {
      all.books.ledger.add(pick->key, answer);
      all.changes += answer.verdict != Verdict::blank ? 1 : 0;
    }
    state = wants_next ? with_next_case(all, answer.reviewer, from_sheets)
                       : status_of(all, answer.reviewer);
  });
  return state;
}

Json Desk::undo(const Request& request) {
  const std::string reviewer = reviewer_of(request);
  const auto [number, from_sheets] =
      std::pair(request.count("number"), request.flag("from_sheets"));
  Json state;
  office_.write([&](Shared& all) {
    const auto [pick, answer] = last_answer(all.books, reviewer);
    if (pick != nullptr && answer->number == number) {
      const std::string note = answer->note;
      all.books.ledger.withdraw(pick->key, reviewer);
      if (!note.empty() && pick->verdict == Verdict::blank)
        all.books.ledger.add(pick->key, {Verdict::blank, note, reviewer, ledger::on_screen});
      all.dealer.give(pick->key, reviewer);
      ++all.changes;
    }
    state = with_next_case(all, reviewer, from_sheets);
  });
  return state;
}

Json Desk::show(const Request& request) {
  const std::string reviewer = reviewer_of(request);
  const std::int64_t place = place_in(request);
  cases()->hold({place});
  Json shown;
  office_.read([&](Shared& all) {
    if (place >= all.books.cases->rows()) throw std::runtime_error("the table has just changed");
    shown = line_of(all.books, all.books.dossier_of(place), reviewer);
    shown.update(all.books.cases->shown(place));
  });
  return shown;
}

Json Desk::history(const Request& request) {
  const std::string reviewer = reviewer_of(request);
  const Filter filter{Query(request.text("query")), request.text("verdict"), request.flag("mine"),
                      static_cast<std::size_t>(request.count("most", usual_lines))};
  Json lines;
  office_.read([&](Shared& all) { lines = history_of(all.books, reviewer, filter); });
  return lines;
}

Json Desk::search(const Request& request) {
  const std::string reviewer = reviewer_of(request);
  const auto most =
      static_cast<std::size_t>(std::min<std::int64_t>(request.count("most", usual_lines), 5000));
  const auto table = cases();
  auto places = table->search(Query(request.text("query")), most + 1);
  Json found{{"cases", Json::array()}, {"has_more", places.size() > most}};
  places.resize(std::min(most, places.size()));
  office_.read([&](Shared& all) {
    if (all.books.cases != table) throw std::runtime_error("the table has just changed");
    auto dossiers = all.books.dossiers();
    for (const auto place : places) {
      const Dossier& own =
          dossiers.try_emplace(table->unit_of(place), Dossier{place}).first->second;
      found["cases"].push_back(line_of(all.books, own, reviewer));
    }
  });
  return found;
}

Json Desk::team(const Request& request) {
  const std::string reviewer = reviewer_of(request);
  Json team;
  office_.read([&](Shared& all) {
    team = team_of(all.books, reviewer);
    team["present"] = all.dealer.present();
    team["second_looks"] = std::ranges::count_if(all.dealer.open(), &Dossier::Look::is_second);
    team["kappa"] = all.progress.is_object()
                        ? all.progress.value("/review/agreement/kappa"_json_pointer, Json())
                        : Json();
  });
  return team;
}

Json Desk::progress(const Request& request) {
  const std::string reviewer = reviewer_of(request);
  Json progress;
  office_.read([&](Shared& all) {
    progress = status_of(all, reviewer);
    for (const char* key : {"html", "warnings", "prevalence", "hidden_positives"})
      progress[key] = all.progress.contains(key) ? all.progress[key] : Json();
    progress["curve"] = curve_of(all.books);
    progress["on_sheets"] = std::ranges::count_if(
        all.dealer.open(), [](auto look) { return !look.draw->is_on_screen; });
  });
  return progress;
}

void Desk::aim_at(review::Aim aim) {
  if (review::checked_recall(aim.recall) > 0) office_.with_fit(review::require_countable_recall);
  office_.write([&](Shared& all) { all.changes += all.dealer.aim_at(aim) ? 1 : 0; });
}

Json Desk::aim(const Request& request) {
  aim_at({review::goal_named(request.text("goal")), request.number("recall")});
  return status(request);
}

Json Desk::second_look(const Request& request) {
  reviewer_of(request);
  if (request.count("rows") < 1) throw InputError("rows: expected a whole number of at least 1");
  office_.draw({.rows = request.count("rows"), .is_second_look = true, .is_on_screen = true});
  return team(request);
}

std::string Desk::ledger_text() {
  std::string image;
  office_.write([&](Shared& all) { image = all.books.ledger.image(); });
  return boost::algorithm::hex(image);
}

void Desk::close() {
  office_.stop();
  office_.with_results([](study::Study&) {});
}

}  // namespace propense::desk
