// What a fit found. The JSON, the terminal's text and the page are all written from this.
#pragma once

#include "fitting/fit.hpp"
#include "inference/findings.hpp"

namespace propense::inference {

struct Truth {
  double prevalence = 0;
  std::int64_t hidden_positives = 0;
  std::int64_t hidden_found = 0;  // among as many rows from the top of the ranking
  double hidden_auc = 0, accuracy = 0, auc = 0;
};

struct Summary {
  const fitting::Fit& fit;
  std::int64_t labeled = 0;  // rows
  std::optional<Truth> truth{};
  Findings findings{};  // empty if the pipeline turns `report` off
  std::vector<std::string> warnings{};
};

Summary summarise(runtime::Engine& engine, const fitting::Fit& fit);

}  // namespace propense::inference
