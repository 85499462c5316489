// A correction of a method's scores by rows whose class is known.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fitting/method.hpp"

namespace propense::fitting {

// Rows with a method's own scores. It borrows both.
class ScoredRows {
 public:
  ScoredRows(const runtime::Matrix& x, const Prediction& scores);
  ScoredRows(const ScoredRows&) = delete;
  ScoredRows& operator=(const ScoredRows&) = delete;
  ~ScoredRows() = default;

  const propense_scored_rows& view() const { return view_; }

 private:
  propense_matrix x_;
  std::vector<double> p_label_;
  propense_scored_rows view_;
};

// What a corrector is taught. See propense_corrector_input.
struct Lesson {
  explicit Lesson(const Evidence& evidence);
  void set(std::int64_t row, double target, double count = 1) {
    answer[row] = target;
    answer_weight[row] = count;
  }

  std::vector<double> label, weight, answer, answer_weight;
  std::vector<std::int64_t> group;
  runtime::SharedColumnInfos column_infos;
  bool is_sample = false;
  std::string goal = PROPENSE_GOAL_ESTIMATE;
};

// A corrector at work. Copies share the component, so only a first one is fitted.
class Corrector {
 public:
  Corrector(runtime::Engine& engine, std::shared_ptr<const runtime::Spec> spec, std::uint64_t seed)
      : instance_(std::make_shared<runtime::Instance>(engine, std::move(spec), seed)) {}

  void fit(const ScoredRows& rows, const Lesson& lesson, Notices& warnings);
  // Never quite 0 or 1, so that the level can be moved.
  std::vector<double> predict(const ScoredRows& rows) const;
  // Moves the level, so that such predictions have this mean by these weights, and stay below the
  // ceiling if the mean leaves room for that. Their order stays as it is.
  void shift_to_mean(std::span<const double> predicted, std::span<const double> weights,
                     double mean, double ceiling = 1);
  // What it predicts now, from what it predicted before its level was ever moved.
  std::vector<double> shifted(std::vector<double> scores) const;
  const runtime::Spec& spec() const { return instance_->spec(); }
  runtime::Config config() const { return spec().to_config(); }
  std::string settings() const;  // that, as text

  // Adds its state to the parent's children, under the key, and returns the rest.
  nlohmann::json save(const std::string& key, runtime::State& parent) const;
  static Corrector load(runtime::Engine& engine, const nlohmann::json& stored,
                        const std::string& key, const runtime::State& parent);

 private:
  runtime::SharedColumnInfos column_infos_;  // the component may point into them
  std::shared_ptr<runtime::Instance> instance_;
  double shift_ = 0;  // of the log odds
  double ceiling_ = 1;
  // A component's `state` is not const.
  std::shared_ptr<std::mutex> saving_ = std::make_shared<std::mutex>();
};

struct Correction {
  Corrector of_hidden, of_label;
  std::uint64_t digest = 0;  // of what it was made from; 0 if an earlier release made it
};

// The labels show h = y e, and checked rows p_hidden, without any assumption. The rest follows:
// y = h + (1 - h) p_hidden and e = h / y.
Prediction scores_of(std::vector<double> h, std::vector<double> hidden);

// Moves the log odds of p_hidden, and keeps h.
void shift_hidden(Prediction& scores, double shift);

}  // namespace propense::fitting
