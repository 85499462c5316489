// How the table was drawn, and so what a fit to it says of the population.
#pragma once

#include "fitting/method.hpp"
#include "tables/row_facts.hpp"

namespace propense::fitting {

// How many there are. A labeled row is positive, whatever a model says.
struct Level {
  double population = 0;
  double labeled = 0;
  double hidden = 0;

  double prevalence() const { return (labeled + hidden) / population; }
  double labeled_share() const { return labeled / population; }
  double label_frequency() const { return labeled / (labeled + hidden); }
  // The same rows, at another prevalence.
  Level at(double share) const {
    return {population, labeled, std::max(0.0, share * population - labeled)};
  }
};

class Study {
 public:
  explicit Study(tables::RowFacts facts) : facts_(std::move(facts)) {}

  Study select(std::span<const std::int64_t> rows) const { return Study(facts_.select(rows)); }

  // What a method is told of the rows. It never sees the true classes.
  Evidence evidence() const {
    return {.labels = facts_.label, .weights = facts_.frequency, .verified = facts_.verified};
  }

  Level level(const Prediction& scores) const {
    const auto population = static_cast<double>(facts_.label.size());
    const Level labeled{population, population * facts_.mean(facts_.label)};
    return labeled.at(facts_.mean(scores.p_positive));
  }

 private:
  tables::RowFacts facts_;
};

}  // namespace propense::fitting
