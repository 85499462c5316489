// Cross-validation of candidates on the labels alone.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "candidate.hpp"

namespace propense::selection {

class Selection {
 public:
  // An unfitted candidate. Each `copy` has its own random streams.
  using Maker = std::function<Candidate(arma::uword item, std::uint64_t copy)>;

  // What the two components have in common.
  void declare(Declaration& about);

  // The best of the candidates that have these names, fitted to all the rows.
  Candidate best(const Context& context, const FitInput& data,
                 const std::vector<std::string>& names, const Maker& make) const;

 private:
  double score(const Candidate& candidate, const FitInput& kept, const FitInput& held_out) const;

  std::string criterion_ = "likelihood";
  std::int64_t folds_ = 5;
};

}  // namespace propense::selection
