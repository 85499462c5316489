#include "experiments/runner.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "experiments/digest.hpp"
#include "propense/errors.hpp"
#include "runtime/files.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int record_format = 1;

// A notice may quote bytes that are no UTF-8.
std::string text_of(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

// Nothing if the record is damaged, of another format, or another cell's.
std::optional<Outcome> outcome_in(const std::string& text, const std::string& key) {
  try {
    const json record = json::parse(text);
    if (record.at("format") != record_format || record.at("key") != key) return std::nullopt;
    if (record.at("checksum") != digest(text_of(record.at("outcome")))) return std::nullopt;
    const json& outcome = record.at("outcome");
    Notices warnings;
    for (const json& stored : outcome.at("warnings"))
      warnings.push_back(Notice::from_stored(stored));
    return Outcome{outcome.at("values"), std::move(warnings), outcome.at("failure"),
                   outcome.value("predictions", ""), outcome.value("curve", json::array())};
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

std::optional<Outcome> without_predictions(std::optional<Outcome> outcome) {
  if (outcome) std::string().swap(outcome->predictions);
  return outcome;
}

}  // namespace

Runner::Runner(runtime::Engine& engine, Plan plan, std::string build)
    : engine_(engine),
      plan_(std::move(plan)),
      build_(std::move(build)),
      progress_(engine, "experiment") {
  constexpr double bytes_per_cell = 1000;
  double count = 0;
  for (const auto& labels : plan_.labels) {
    const auto sets = std::ranges::count_if(
        plan_.data, [&](const auto& data) { return labels.applies_to(data); });
    count += static_cast<double>(sets * plan_.repeats_of(labels));
  }
  count *= static_cast<double>(plan_.methods.size());
  runtime::require_memory(bytes_per_cell * count, fmt::format("an experiment of {} cells", count));

  for (std::size_t data = 0; data < plan_.data.size(); ++data) {
    for (std::size_t labels = 0; labels < plan_.labels.size(); ++labels) {
      if (!plan_.labels[labels].applies_to(plan_.data[data])) continue;
      for (std::int64_t repeat = 0; repeat < plan_.repeats_of(plan_.labels[labels]); ++repeat) {
        for (std::size_t method = 0; method < plan_.methods.size(); ++method) {
          cells_.push_back({{data, labels, repeat}, method});
        }
      }
    }
  }
}

std::string Runner::key_of(const Cell& cell) const {
  const DataEntry& data = plan_.data[cell.problem.data];
  const LabelsEntry& labels = plan_.labels[cell.problem.labels];
  const std::string rows = labels.fixed.empty() ? fmt::format("{} {} {}", plan_.test_fraction,
                                                              plan_.max_rows.value_or(0),
                                                              plan_.has_folds ? plan_.repeats : 0)
                                                : labels.fixed[cell.problem.data].file_digest;
  std::string parts;
  for (const std::string& part :
       {build_, std::to_string(plan_.seed), std::to_string(cell.problem.repeat), data.title.family,
        data.identity, rows, labels.identity, plan_.methods[cell.method].identity,
        plan_.reference ? plan_.reference->identity : "", std::to_string(plan_.top)}) {
    parts += fmt::format("{}:{}", part.size(), part);
  }
  for (const Metric& metric : plan_.metrics) {
    if (metric.own_measure) parts += fmt::format("\n{} {}", metric.name, metric.revision);
  }
  return digest(parts);
}

std::string Runner::record_of(const Cell& cell, const Outcome& solved) const {
  json outcome = {{"values", solved.values},
                  {"warnings", json::array()},
                  {"failure", runtime::printable(solved.failure)}};
  for (const Notice& warning : solved.warnings) outcome["warnings"].push_back(warning.stored());
  if (plan_.keeps_predictions) outcome["predictions"] = solved.predictions;
  if (plan_.review) outcome["curve"] = solved.curve;
  const json record = {{"format", record_format},
                       {"key", key_of(cell)},
                       {"outcome", outcome},
                       {"checksum", digest(text_of(outcome))}};
  return text_of(record) + "\n";
}

// A cell without its predictions will not do for a run that wants them.
std::optional<Outcome> Runner::stored(const Cell& cell) const {
  const std::string key = key_of(cell);
  const fs::path file = folder_ / (key + ".json");
  std::error_code absent;
  if (!fs::is_regular_file(file, absent)) return std::nullopt;
  auto outcome = outcome_in(runtime::read_file(file), key);
  if (outcome && plan_.keeps_predictions && outcome->predictions.empty()) return std::nullopt;
  return outcome;
}

std::string Runner::predictions_of(const Cell& cell) const {
  engine_.pool().throw_if_cancelled();
  if (auto outcome = stored(cell)) return std::move(outcome->predictions);
  throw InputError(runtime::printable(folder_.string()) +
                   ": a cell was removed or changed during the run; run again to compute it");
}

std::vector<std::int64_t> Runner::resume(const fs::path& folder) {
  const runtime::OutputFolder checked_before_any_work(folder, plan_.inputs);
  folder_ = folder;
  std::vector<std::int64_t> pending;
  for (std::int64_t index = 0; index < std::ssize(cells_); ++index) {
    engine_.pool().throw_if_cancelled();
    Cell& cell = cells_[index];
    cell.outcome = without_predictions(stored(cell));
    if (!cell.outcome) pending.push_back(index);
  }
  finished_ = std::ssize(cells_) - std::ssize(pending);
  progress_.report(finished_, std::ssize(cells_));
  return pending;
}

std::string Runner::compute(std::int64_t cell) {
  const Cell& wanted = cells_.at(cell);
  if (plan_.review) return record_of(wanted, reviews_.play(wanted.problem, wanted.method));
  std::unique_lock lock(mutex_);
  auto problem = latest_problem_;
  lock.unlock();
  if (!problem || problem->id() != wanted.problem) {
    problem = std::make_shared<const Problem>(engine_, plan_, wanted.problem);
    const std::lock_guard relock(mutex_);
    latest_problem_ = problem;
  }
  return record_of(wanted, problem->solve(plan_.methods[wanted.method]));
}

void Runner::keep(std::int64_t cell, const std::string& record) {
  Cell& kept = cells_.at(cell);
  const std::string key = key_of(kept);
  auto outcome = outcome_in(record, key);
  if (!outcome ||
      (plan_.keeps_predictions && outcome->failure.empty() && outcome->predictions.empty())) {
    throw InputError(
        "a cell was computed from other settings, data or libraries; every process needs the same");
  }
  // A failure may have come from the machine, so the next run tries again.
  if (outcome->failure.empty()) {
    runtime::OutputFolder out(folder_, plan_.inputs);
    out.add(key + ".json").write(record);
    out.commit();
  }
  const std::lock_guard lock(mutex_);
  kept.outcome = without_predictions(std::move(outcome));
  progress_.report(++finished_, std::ssize(cells_));
}

void Runner::run_missing() {
  std::vector<std::vector<std::int64_t>> by_problem;
  for (std::int64_t cell = 0; cell < std::ssize(cells_); ++cell) {
    if (cells_[cell].outcome) continue;
    if (by_problem.empty() || cells_[by_problem.back()[0]].problem != cells_[cell].problem) {
      by_problem.emplace_back();
    }
    by_problem.back().push_back(cell);
  }
  engine_.pool().parallel_for(std::ssize(by_problem), [&](std::int64_t k) {
    const auto& group = by_problem[k];
    std::optional<Problem> problem;
    if (!plan_.review) problem.emplace(engine_, plan_, cells_[group[0]].problem);
    engine_.pool().parallel_for(std::ssize(group), [&](std::int64_t i) {
      const Cell& cell = cells_[group[i]];
      keep(group[i], problem ? record_of(cell, problem->solve(plan_.methods[cell.method]))
                             : compute(group[i]));
    });
  });
  progress_.finish();
}

}  // namespace propense::experiments
