// XGBoost's C interface. Each booster runs on the one thread that made it: XGBoost keeps its caches
// by thread, and its sums depend on how many it has.
#pragma once

#include <fmt/format.h>
#include <xgboost/c_api.h>

#include <bit>
#include <memory>
#include <nlohmann/json.hpp>

#include "propense/numerics/probability.hpp"
#include "trees.hpp"

namespace propense::boosted {

using Handle = std::unique_ptr<void, int (*)(void*)>;

inline void check(int status) {
  if (status == 0) return;
  const std::string message = XGBGetLastError();
  throw std::runtime_error("XGBoost failed: " + message.substr(0, message.find('\n')));
}

// Some rows of a fit. Zeros are left out, which XGBoost takes for missing, so dense and sparse
// input give the same trees.
class Rows {
 public:
  Rows(const FitInput& data, const arma::uvec& rows)
      : count_(rows.n_elem), stored_(data.x.columns()) {
    std::vector<std::uint64_t> starts{0};
    std::vector<std::uint32_t> columns;
    std::vector<float> values;
    for (const arma::uword i : rows) {
      data.x.for_each_entry(i, [&](arma::uword j, double value) {
        if (single(value) == 0) return;
        columns.push_back(j);
        values.push_back(single(value));
        ++stored_[j];
      });
      starts.push_back(values.size());
    }
    DMatrixHandle created = nullptr;
    check(XGDMatrixCreateFromCSR(described(starts).c_str(), described(columns).c_str(),
                                 described(values).c_str(), data.x.columns(),
                                 R"({"missing": 0.0, "nthread": 1})", &created));
    matrix_.reset(created);
    set("label", data.target(rows));
    set("weight", data.weight(rows));
  }

  DMatrixHandle handle() const { return matrix_.get(); }
  bool has_zeros(std::size_t column) const { return stored_.at(column) < count_; }

 private:
  // In NumPy's array interface.
  template <class Number>
  static std::string described(const std::vector<Number>& values) {
    return fmt::format(
        R"({{"data": [{}, true], "shape": [{}], "typestr": "{}{}{}", "version": 3}})",
        std::bit_cast<std::uintptr_t>(values.data()), values.size(),
        std::endian::native == std::endian::little ? '<' : '>',
        std::is_integral_v<Number> ? 'u' : 'f', sizeof(Number));
  }

  void set(const char* field, const arma::vec& values) {
    const auto narrow = arma::conv_to<arma::fvec>::from(values);
    check(XGDMatrixSetFloatInfo(handle(), field, narrow.memptr(), narrow.n_elem));
  }

  std::size_t count_;
  std::vector<std::size_t> stored_;  // for each column
  Handle matrix_{nullptr, XGDMatrixFree};
};

struct Growth {
  double learning_rate = 0.1;
  std::int64_t depth = 4;
  double min_child_weight = 1;
  double l2 = 5;
};

class Booster {
 public:
  // `watched` may be null. Both must outlive the booster.
  Booster(const Rows& training, const Rows* watched, double mean_target, const Growth& growth)
      : training_(training), watched_(watched), base_(std::clamp(mean_target, 1e-6, 1 - 1e-6)) {
    std::vector<DMatrixHandle> cached{training.handle()};
    if (watched != nullptr) cached.push_back(watched->handle());
    BoosterHandle created = nullptr;
    check(XGBoosterCreate(cached.data(), cached.size(), &created));
    booster_.reset(created);
    set("verbosity", 0);
    set("nthread", 1);
    set("objective", "binary:logistic");
    set("tree_method", "hist");
    set("base_score", base_);
    set("eta", growth.learning_rate);
    set("max_depth", growth.depth);
    set("min_child_weight", growth.min_child_weight);
    set("lambda", growth.l2);
  }

  void add_tree() { check(XGBoosterUpdateOneIter(booster_.get(), rounds_++, training_.handle())); }

  arma::vec watched_log_odds() const {
    constexpr int untransformed = 1;
    bst_ulong count = 0;
    const float* values = nullptr;
    check(
        XGBoosterPredict(booster_.get(), watched_->handle(), untransformed, 0, 0, &count, &values));
    return arma::conv_to<arma::vec>::from(arma::fvec(values, count));
  }

  Trees trees() const {
    bst_ulong size = 0;
    const char* text = nullptr;
    check(XGBoosterSaveModelToBuffer(booster_.get(), R"({"format": "json"})", &size, &text));
    const auto model = nlohmann::json::parse(text, text + size);
    Trees all{numerics::logit(base_), {}};
    for (const auto& tree : model.at("learner").at("gradient_booster").at("model").at("trees")) {
      all.trees.push_back(converted(tree));
    }
    return all;
  }

 private:
  template <class Value>
  void set(const char* name, const Value& value) {
    check(XGBoosterSetParam(booster_.get(), name, fmt::format("{}", value).c_str()));
  }

  Tree converted(const nlohmann::json& source) const {
    Tree tree;
    std::vector<std::size_t> order{0};  // breadth first
    while (tree.size() < order.size()) {
      const auto field = [&, id = order[tree.size()]](const char* name) -> const nlohmann::json& {
        return source.at(name).at(id);
      };
      Node& node = tree.emplace_back();
      node.value = field("split_conditions").get<float>();
      if (field("left_children") < 0) continue;
      node.left = order.size();
      node.column = field("split_indices").get<std::uint32_t>();
      // Where training met no zero, XGBoost's side for one is arbitrary.
      node.zero_goes_right = training_.has_zeros(node.column)
                                 ? field("default_left").get<int>() == 0
                                 : node.value <= 0;
      order.push_back(field("left_children").get<std::size_t>());
      order.push_back(field("right_children").get<std::size_t>());
    }
    return tree;
  }

  const Rows& training_;
  const Rows* watched_;
  double base_;
  int rounds_ = 0;
  Handle booster_{nullptr, XGBoosterFree};
};

}  // namespace propense::boosted
