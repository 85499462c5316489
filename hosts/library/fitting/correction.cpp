#include "fitting/correction.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "propense/errors.hpp"
#include "propense/numerics/shift.hpp"
#include "runtime/yaml.hpp"
#include "statistics/odds.hpp"

namespace propense::fitting {
namespace {

using Column = std::vector<double>;

Column p_label_of(const Prediction& scores) {
  Column h = scores.p_positive;
  for (std::size_t row = 0; row < scores.propensity.size(); ++row) h[row] *= scores.propensity[row];
  return h;
}

}  // namespace

ScoredRows::ScoredRows(const runtime::Matrix& x, const Prediction& scores)
    : x_(x.view()),
      p_label_(p_label_of(scores)),
      view_{sizeof view_, &x_, scores.p_hidden.data(), p_label_.data(), scores.p_positive.data()} {}

Lesson::Lesson(const Evidence& evidence)
    : label(evidence.labels),
      weight(evidence.weights),
      answer(label.size(), std::nan("")),
      answer_weight(label.size()),
      group(evidence.groups),
      column_infos(evidence.column_infos) {
  weight.resize(label.size(), 1);
}

void Corrector::fit(const ScoredRows& rows, const Lesson& lesson, Notices& warnings) {
  column_infos_ = lesson.column_infos;
  instance_->fit(propense_corrector_input{
      sizeof(propense_corrector_input), &rows.view(), lesson.goal.c_str(), lesson.label.data(),
      lesson.weight.data(), lesson.answer.data(), lesson.answer_weight.data(),
      lesson.group.empty() ? nullptr : lesson.group.data(), lesson.is_sample ? 1 : 0,
      column_info_for(*rows.view().x, column_infos_)});
  add_component_warnings(warnings, instance_->warnings());
}

Column Corrector::predict(const ScoredRows& rows) const {
  Column scores = instance_->correct(rows.view());
  for (double& p : scores) {
    if (p * (1 - p) == 0) p = std::clamp(p, 1e-30, std::nextafter(1.0, 0.0));
  }
  return shifted(std::move(scores));
}

Column Corrector::shifted(Column scores) const {
  const double factor = std::exp(shift_);
  for (double& p : scores) {
    if (shift_ != 0) p = p * factor / (p * factor + (1 - p));
    p *= ceiling_;
  }
  return scores;
}

void Corrector::shift_to_mean(std::span<const double> predicted, std::span<const double> weights,
                              double mean, double ceiling) {
  Column z;
  for (const double p : predicted) z.push_back(std::log(p / (ceiling_ - p)));
  ceiling_ = std::max(ceiling, std::min(1.0, 1.25 * mean));
  shift_ += numerics::shift_to_mean(z, weights, mean / ceiling_);
}

std::string Corrector::settings() const { return runtime::to_yaml(config()); }

nlohmann::json Corrector::save(const std::string& key, runtime::State& parent) const {
  const std::lock_guard lock(*saving_);
  parent.children.emplace_back(instance_->save()).key = key;
  return {{"component", settings()}, {"shift", shift_}, {"ceiling", ceiling_}};
}

Corrector Corrector::load(runtime::Engine& engine, const nlohmann::json& stored,
                          const std::string& key, const runtime::State& parent) {
  const nlohmann::json& own = stored.at(key);
  const auto config = runtime::parse_yaml_value(own.at("component").get<std::string>(), "");
  Corrector corrector(
      engine, runtime::resolve(engine.registry(), config, PROPENSE_KIND_CORRECTOR, "review." + key),
      0);
  const auto state = std::ranges::find(parent.children, key, &runtime::State::key);
  corrector.shift_ = own.at("shift");
  corrector.ceiling_ = own.value("ceiling", 1.0);
  if (state == parent.children.end() || corrector.ceiling_ <= 0 || corrector.ceiling_ > 1 ||
      std::abs(corrector.shift_) > 200)
    throw InputError("the model file is damaged: its " + key + " is not whole");
  corrector.instance_->load(*state);
  return corrector;
}

Prediction scores_of(Column h, Column hidden) {
  Column y(h.size());
  for (std::size_t row = 0; row < y.size(); ++row) {
    y[row] = std::min(1.0, h[row] + (1 - h[row]) * hidden[row]);
    h[row] = y[row] > 0 ? h[row] / y[row] : 0;
  }
  return {std::move(y), std::move(h), std::move(hidden)};
}

void shift_hidden(Prediction& scores, double shift) {
  const auto shifted = [](Column column, double by) {
    for (double& p : column) p = statistics::sigmoid(statistics::log_odds(p) + by);
    return column;
  };
  scores = scores_of(shifted(p_label_of(scores), 0), shifted(scores.p_hidden, shift));
}

}  // namespace propense::fitting
