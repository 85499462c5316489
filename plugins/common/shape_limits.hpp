// Lets a costly posterior keep to the tables on which it earns its time, so that one list of
// posteriors can serve every shape.
#pragma once

#include <optional>

#include "propense/sdk/components.hpp"

namespace propense::common {

// A posterior that reports 1 under this name has learned nothing, and predicts the mean target.
inline constexpr const char* stands_aside = "stands_aside";

class ShapeLimits {
 public:
  void declare(Declaration& about);

  // The columns to learn from, where empty means all; or nothing, if the table is out of bounds.
  std::optional<arma::uvec> columns_for(const FitInput& data) const;

 private:
  std::int64_t min_rows_ = 0;
  CountOrWord max_rows_{"any"}, rare_columns_{"all"};
};

template <class Posterior>
class WithinShapeLimits final : public Posterior {
 public:
  void declare(Declaration& about) override {
    Posterior::declare(about);
    limits_.declare(about);
  }

  void fit(const FitInput& data) override {
    const auto columns = limits_.columns_for(data);
    columns_ = columns.value_or(arma::uvec());
    constant_.reset();
    if (columns) return Posterior::fit(narrowed(data));
    constant_ = {arma::dot(data.target, data.weight) / arma::accu(data.weight)};
    this->context().report(stands_aside, 1.0);
  }

  arma::vec predict(const Features& x) const override {
    if (!constant_.is_empty()) return arma::repmat(constant_, x.rows(), 1);
    return Posterior::predict(x.select_columns(columns_));
  }

  arma::vec out_of_sample(const FitInput& data) const override {
    return constant_.is_empty() ? Posterior::out_of_sample(narrowed(data)) : predict(data.x);
  }

  void state(Archive& archive) override {
    if (archive.holds("constant")) archive("constant", constant_);
    if (archive.holds("kept_columns")) archive("kept_columns", columns_);
    archive.require(constant_.n_elem <= 1, "a constant is one number");
    if (constant_.is_empty()) Posterior::state(archive);
  }

 private:
  FitInput narrowed(FitInput data) const {
    data.x = data.x.select_columns(columns_);
    return data;
  }

  ShapeLimits limits_;
  arma::uvec columns_;
  arma::vec constant_;  // empty, unless it stands aside
};

}  // namespace propense::common
