#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "propense/sdk/child.hpp"

namespace propense {

// Saves or loads, so that one `state` method serves both: archive("beta", beta_).
// Everything is stored as doubles, which hold integers below 2^53.
class Archive {
 public:
  Archive(const Context& context, propense_archive* archive)
      : context_(context), archive_(archive) {}

  bool loading() const { return context_.host().is_loading(archive_) != 0; }

  // For a key that older versions of a plugin did not write. Always true while saving.
  bool holds(const std::string& key) const {
    return !loading() || context_.host().holds(archive_, key.c_str()) != 0;
  }

  // Refuses a loaded state that does not make sense, before it can be used as an index.
  void require(bool condition, const std::string& what) const {
    if (!condition && loading()) throw InputError("the saved state is damaged: " + what);
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void operator()(const std::string& key, Number& number) {
    std::vector<double> one{static_cast<double>(number)};
    (*this)(key, one);
    require(one.size() == 1, key + " is not one number");
    if (loading()) number = narrowed<Number>(one[0], key);
  }

  // Any Armadillo matrix or column, of doubles or of integers.
  template <class Number>
  void operator()(const std::string& key, arma::Mat<Number>& matrix) {
    transfer(key, matrix, matrix.n_rows, matrix.n_cols, [&](auto rows, auto columns) {
      require(matrix.vec_state != 1 || columns == 1, key + " is not a column");
      matrix.set_size(rows, columns);
    });
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void operator()(const std::string& key, std::vector<Number>& values) {
    transfer(key, values, values.size(), 1,
             [&](auto rows, auto columns) { values.resize(rows * columns); });
  }

  template <class Kind>
  void operator()(const std::string& key, Child<Kind>& child) {
    if (!loading()) {
      context_.check(context_.host().save_child(archive_, key.c_str(), child.node_.get()));
      return;
    }
    propense_node* node = nullptr;
    context_.check(context_.host().load_child(archive_, key.c_str(), &node));
    child.adopt(context_, node);
  }

  template <class Kind>
  void operator()(const std::string& key, std::vector<Child<Kind>>& children) {
    std::size_t count = children.size();
    (*this)(key, count);
    for (std::size_t i = 0; i < count; ++i) {
      if (i == children.size()) children.emplace_back();
      (*this)(key + "." + std::to_string(i), children[i]);
    }
    children.resize(count);
  }

 private:
  template <class Number>
  Number narrowed(double value, const std::string& key) const {
    if constexpr (std::is_integral_v<Number>) {
      using Limits = std::numeric_limits<Number>;
      const bool fits = value >= static_cast<double>(Limits::lowest()) &&
                        value <= std::min(0x1p53, static_cast<double>(Limits::max()));
      if (!fits || value != std::trunc(value)) require(false, key + " is not a whole number");
    }
    return static_cast<Number>(value);
  }

  template <class Container, class Resize>
  void transfer(const std::string& key, Container& values, std::int64_t rows, std::int64_t columns,
                const Resize& resize) {
    const propense_host& host = context_.host();
    if (!loading()) {
      const std::vector<double> wide(values.begin(), values.end());
      using Number = std::remove_cvref_t<decltype(*values.begin())>;
      if constexpr (std::is_integral_v<Number>) {
        const auto is_exact = [](double value) { return std::abs(value) < 0x1p53; };
        if (!std::ranges::all_of(wide, is_exact)) {
          throw std::logic_error(key +
                                 " holds a whole number of 2^53 or more, which cannot be saved");
        }
      }
      context_.check(host.save_array(archive_, key.c_str(), wide.data(), rows, columns));
      return;
    }
    const double* stored = nullptr;
    context_.check(host.load_array(archive_, key.c_str(), &stored, &rows, &columns));
    resize(rows, columns);
    for (auto& value : values)
      value = narrowed<std::remove_cvref_t<decltype(value)>>(*stored++, key);
  }

  Context context_;
  propense_archive* archive_;
};

}  // namespace propense
