#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "api/access.hpp"
#include "api/fit_state.hpp"
#include "review/progress.hpp"

namespace propense {
namespace {

Fit as_fit(detail::FitState state) {
  return detail::Access::wrap<Fit>(std::make_shared<detail::FitState>(std::move(state)));
}

Fit with_answers_taken_in(detail::FitState state) {
  runtime::Engine& engine = detail::Access::engine(state.session);
  const fitting::Fit& first = *state.first;
  tables::Dataset data = first.data;
  data.warnings.clear();  // they came with the first fit
  auto model = fitting::Model::from_bytes(engine, state.model.bytes(), "model");
  state.fit = std::make_shared<fitting::Fit>(fitting::restore(
      engine, first.model.spec, std::move(model), std::move(data), [&](tables::Dataset& rows) {
        review::add_rounds(rows, first.model.spec.data.design, state.rounds);
      }));
  state.model = Model::from_bytes(state.session, state.fit->model.to_bytes());
  return as_fit(std::move(state));
}

// A table in memory has no ids, so a round names its rows 1, 2 and so on.
std::int64_t row_of(const review::Round::Entry& entry) { return std::stoll(entry.id) - 1; }

}  // namespace

Fit Fit::draw(std::int64_t rows, std::string_view goal, std::uint64_t seed) const {
  if (rows < 1) throw InputError(fmt::format("expected at least 1 row to check, not {}", rows));
  detail::FitState next = *state_;
  next.warnings.clear();
  next.rounds.push_back(review::next_round(*next.fit, next.rounds, review::goal_named(goal), rows,
                                           seed, next.warnings));
  next.rounds.back().source = fmt::format("round {}", next.rounds.size());
  return as_fit(std::move(next));
}

std::vector<std::int64_t> Fit::drawn() const {
  std::vector<std::int64_t> rows;
  if (!state_->rounds.empty())
    std::ranges::transform(state_->rounds.back().entries, std::back_inserter(rows), row_of);
  return rows;
}

Fit Fit::answer(std::span<const std::int64_t> rows, std::span<const double> classes) const {
  if (rows.size() != classes.size())
    throw InputError(fmt::format("{} answers for {} rows", classes.size(), rows.size()));
  detail::FitState next = *state_;
  next.warnings.clear();
  std::map<std::int64_t, review::Round::Entry*> entry_of;
  for (auto& round : next.rounds) {
    for (auto& entry : round.entries) entry_of[row_of(entry)] = &entry;
  }
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (!entry_of.contains(rows[k])) {
      throw InputError(
          fmt::format("row {} was not drawn; give rows that you chose yourself as known", rows[k]));
    }
    if (classes[k] != 0 && classes[k] != 1 && !std::isnan(classes[k])) {
      throw InputError(
          fmt::format("row {}: expected 1, 0, or NaN for unsure, not {}", rows[k], classes[k]));
    }
    auto given = classes[k] == 1 ? review::Answer::yes : review::Answer::no;
    if (std::isnan(classes[k])) given = review::Answer::unsure;
    if (auto change = entry_of[rows[k]]->set(given); !change.empty())
      next.warnings.push_back(fmt::format("the answer for row {} {}", rows[k], change));
  }
  return with_answers_taken_in(std::move(next));
}

std::string Fit::rounds() const {
  nlohmann::json all = nlohmann::json::array();
  for (const auto& round : state_->rounds) all.push_back(round.to_json());
  return all.dump();
}

Fit Fit::with_rounds(std::string_view rounds) const {
  const auto stored = nlohmann::json::parse(rounds, nullptr, false);
  if (!stored.is_array()) throw InputError("expected the text that Fit::rounds gave");
  detail::FitState next = *state_;
  next.rounds.clear();
  for (const auto& round : stored)
    next.rounds.push_back(
        review::Round::from_json(round, fmt::format("round {}", next.rounds.size() + 1)));
  return with_answers_taken_in(std::move(next));
}

}  // namespace propense
