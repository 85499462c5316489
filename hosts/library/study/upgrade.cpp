#include "study/upgrade.hpp"

#include <fmt/format.h>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"
#include "study/label_findings.hpp"
#include "tables/record_reader.hpp"

namespace propense::study {
namespace {

namespace fs = std::filesystem;
using fitting::Standing;

// The table as it was last fitted: the id, the label and p_positive of each row.
std::vector<std::vector<std::string>> scores_in(const fs::path& folder, runtime::ThreadPool& pool) {
  std::vector<std::vector<std::string>> lines;
  if (!fs::is_regular_file(folder / "scores.csv")) return lines;
  tables::RecordReader reader({.file = folder / "scores.csv"}, pool);
  for (std::vector<std::string> cells; reader.next(cells);) lines.emplace_back(cells).resize(3);
  return lines;
}

// A record knew its table by 1 plus the sum of these.
std::uint64_t part_of_digest(std::string_view name, bool is_labeled) {
  return derive_seed(is_labeled ? 1 : 0, tables::bare_id(name));
}

// A model of the first release has no digest of its table, so its scores stand in.
bool gave_its_scores(const fitting::Model& model, const tables::Dataset& data,
                     const fs::path& folder, runtime::ThreadPool& pool) {
  const auto lines = scores_in(folder, pool);
  if (std::ssize(lines) != data.rows) return false;
  Notices of_encoder;
  std::set<std::string> of_plugins;
  const auto scores =
      model.predict(model.encoder.encode(data.features, pool, of_encoder), of_plugins);
  return std::ranges::all_of(runtime::all_rows(data.rows), [&](auto row) {
    return runtime::parse_number(lines[row][1]) == data.facts.label[row] &&
           std::abs(runtime::parse_number(lines[row][2]).value_or(-1) - scores.p_positive[row]) <
               1e-6;
  });
}

}  // namespace

bool is_review_folder(const fs::path& folder) {
  return fs::exists(folder / ledger_name) || fs::exists(folder / "records");
}

void Upgrade::take_records(const fs::path& review_folder) {
  std::map<std::int64_t, fs::path> records;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(review_folder / "records", absent)) {
    const std::string stem = entry.path().stem();
    if (const auto number = runtime::parse_integer(stem.substr(stem.find('-') + 1)))
      records[*number] = entry.path();
  }
  for (const auto& [number, file] : records) {
    try {
      take_round(nlohmann::json::parse(runtime::read_file(file)), number, review_folder);
    } catch (const std::exception& error) {
      throw InputError(fmt::format("{}: the record of a draw cannot be used: {}",
                                   runtime::printable(file.string()), error.what()));
    }
  }
}

void Upgrade::take_rounds(std::string_view text) {
  try {
    for (std::int64_t number = 0; const auto& record : nlohmann::json::parse(text))
      take_round(record, ++number, {});
  } catch (const nlohmann::json::exception& error) {
    throw InputError(std::string("the stored rounds cannot be read: ") + error.what());
  }
}

void Upgrade::take_round(const nlohmann::json& record, std::int64_t number,
                         const fs::path& review_folder) {
  if (record.at("version") != 1) throw InputError("it is from a newer Propense");
  const std::string sheet_name = fmt::format("round-{}.csv", number);
  ledger::Entry draw{.round = number, .goal = record.at("goal")};
  ledger::Sheet names{.spec = {.file = review_folder / sheet_name},
                      .by_position = record.at("by_position")};
  for (const auto& row : record.at("rows")) {
    draw.picks.push_back({0, row.at("id"), row.at("chance")});
    names.lines.push_back({.name = row.at("id")});
    if (draw.picks.back().chance <= 0 || draw.picks.back().chance > 1)
      throw InputError("a chance is not a probability");
  }
  const auto is_it = [&](const ledger::Entry& other) {
    return other.round == number && std::ranges::equal(other.picks, draw.picks, {},
                                                       &ledger::Pick::name, &ledger::Pick::name);
  };
  if (std::ranges::any_of(ledger.draws(), is_it)) return;

  // The table is as it was; or scores.csv says how it was; or only the picks can tell.
  const std::string digest = record.at("table");
  std::uint64_t now = 1;
  for (std::int64_t row = 0; row < data.rows; ++row)
    now += part_of_digest(names.by_position ? std::to_string(row + 1) : data.id(row),
                          data.facts.label[row] == 1);
  const bool is_unchanged = std::to_string(now) == digest;
  std::vector<std::int64_t> places;
  ledger::Roll::Then then;
  if (is_unchanged && names.by_position) {
    for (const auto& pick : draw.picks) {
      places.push_back(runtime::parse_integer(pick.name).value_or(0) - 1);
      if (!ledger::row_at(data, std::max<std::int64_t>(places.back(), -1)))
        throw InputError("it names a row that is not there");
    }
  } else if (names.by_position) {
    Notices of_sheet;
    const auto sheet = fs::exists(names.spec.file)
                           ? ledger::Sheet::read(names.spec.file, {"row"}, pool, of_sheet)
                           : std::nullopt;
    if (!sheet ||
        std::ranges::count(record.at("header"), "row") + 1 >= std::ssize(record["header"])) {
      throw InputError(
          "it names rows by position, and the table has changed; restore that table "
          "for one call of the review, after which it may change");
    }
    std::map<std::string, std::int64_t> place_of;
    const auto found = intake.places_of(*sheet);
    for (std::size_t i = 0; i < found.size(); ++i) place_of[sheet->lines[i].name] = found[i];
    for (const auto& pick : draw.picks)
      places.push_back(place_of.try_emplace(pick.name, fitting::Draw::gone).first->second);
  } else {
    places = intake.places_of(names);
  }
  if (!is_unchanged) {
    std::map<std::string, Standing, std::less<>> standing;
    std::uint64_t before = 1;
    for (const auto& line : scores_in(review_folder.parent_path(), pool)) {
      before += part_of_digest(line[0], line[1] == "1");
      standing[std::string(tables::bare_id(line[0]))] =
          line[1] == "1" ? Standing::labeled : Standing::unlabeled;
    }
    if (std::to_string(before) != digest || names.by_position || data.sampling) {
      then = intake.likely_reach(draw, places);
    } else {
      then = [this, standing = std::move(standing)](std::int64_t place, Standing /*now*/) {
        const auto found = standing.find(tables::bare_id(data.ids[place]));
        return found == standing.end() ? Standing::absent : found->second;
      };
    }
  }

  roll.add_draw(ledger, data, std::move(draw), places, then);
  for (std::size_t k = 0; const auto& row : record.at("rows")) {
    auto verdicts = row.value("earlier", std::vector<std::string>());
    verdicts.push_back(row.at("answer"));
    const std::string key = ledger.draws().back().picks[k++].key;
    for (const std::string& verdict : verdicts) {
      if (!verdict.empty()) ledger.add(key, {ledger::verdict_named(verdict), "", "", sheet_name});
    }
  }
}

std::optional<inference::Findings> findings_before_ledgers(const fs::path& folder,
                                                           const fitting::Model& model,
                                                           const tables::Dataset& data,
                                                           runtime::ThreadPool& pool) {
  try {
    const auto summary = nlohmann::json::parse(runtime::read_file(folder / "summary.json"));
    if (summary.contains("notices")) return std::nullopt;  // a later release wrote it
    if (!model.profile && !gave_its_scores(model, data, folder, pool)) return std::nullopt;
    inference::Findings findings = findings_in(summary);
    const auto& said =
        summary.contains("review") ? summary["review"].at("fit_warnings") : summary.at("warnings");
    for (const std::string text : said)
      findings.warnings.push_back({"message", {{"text", Notice::Detail{text}}}});
    return findings;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void remake_correction(fitting::Fit& fit) {
  const runtime::Config stated = std::exchange(
      fit.model.spec.review,
      runtime::parse_yaml_value("{corrector: {use: logistic_correction, influence: true}}", ""));
  take_in(fit, fit.draws);
  fit.model.spec.review = stated;
  fitting::Correction& correction = *fit.model.correction;
  if (fit.rests_on_checks()) {
    // That release left one answer out at a time.
    runtime::State saved;
    correction.of_hidden.save("", saved);
    const auto& influence = std::get<std::vector<double>>(saved.children[0].results["influence"]);
    fitting::Checks& checks = *fit.checks;
    std::vector<double> open = fit.design.counts();
    checks.expected = checks.taught;
    for (std::int64_t row = 0; row < fit.data.rows; ++row) {
      double& p = checks.expected[row];
      if (checks.has_answer(row)) p /= p + (1 - p) * std::exp(influence[fit.design.unit_of(row)]);
      if (checks.has_answer(row) || fit.data.facts.label[row] == 1) open[row] = 0;
    }
    const fitting::Remainder rest = checks.remainder(fit.design);
    fit.level.hidden = rest.found + rest.estimate;
    fit.model.prevalence = fit.level.prevalence();
    const fitting::ScoredRows rows(fit.x, fit.own_scores);
    if (rest.size > 0) {
      correction.of_hidden.shift_to_mean(correction.of_hidden.predict(rows), open,
                                         std::clamp(rest.estimate / rest.size, 1e-4, 1 - 1e-4));
    }
  }
  correction.digest = 0;
  take_in(fit, fit.draws);
}

}  // namespace propense::study
