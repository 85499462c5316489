// Drives loaded plugins the way the host does.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fitting/method.hpp"
#include "runtime/instance.hpp"

namespace propense::testing {

using Column = std::vector<double>;

// Knows the built-in plugins and presets. One for each thread count, made on first use.
runtime::Engine& engine(int threads = 2);

// `yaml` is such as "logistic" or "{use: gp, inducing: all}".
std::unique_ptr<runtime::Instance> component(std::string_view yaml, std::uint64_t seed = 0,
                                             int threads = 2);

// A fitted posterior, estimator or learner.
std::unique_ptr<runtime::Instance> fitted(std::string_view yaml, const runtime::Matrix& x,
                                          const Column& target, const Column& weight = {});

// The scores of a posterior.
Column scores(const runtime::Instance& posterior, const runtime::Matrix& x);

// `yaml` is a pipeline's method, such as "method: pg" or "{propensity: joint}".
fitting::Method method(std::string_view yaml, std::uint64_t seed = 0, int threads = 2);

// The same method after a trip through the bytes of a model file.
fitting::Method reloaded(const fitting::Method& original);

// A number that the instance reported.
double result(const runtime::Instance& instance, const std::string& name);

}  // namespace propense::testing
