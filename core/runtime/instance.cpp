#include "runtime/instance.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/blas.hpp"
#include "runtime/call.hpp"
#include "runtime/cross_fit.hpp"
#include "runtime/host.hpp"
#include "runtime/library.hpp"
#include "runtime/text.hpp"

namespace propense::runtime {
namespace {

constexpr double largest = std::numeric_limits<double>::max();
constexpr double unwritten = std::numeric_limits<double>::quiet_NaN();

// The first position whose value is NaN or outside [0, high], else `count`.
std::int64_t first_outside(const double* values, std::int64_t count, double high) {
  const auto inside = [&](double value) { return value >= 0 && value <= high; };
  return std::find_if_not(values, values + count, inside) - values;
}

bool is_binary(const double* values, std::int64_t count) {
  return std::all_of(values, values + count, [](double v) { return v * (1 - v) == 0; });
}

}  // namespace

propense_fit_input fit_input(const propense_matrix& x, const std::vector<double>& target) {
  propense_fit_input input{};
  input.size = sizeof input;
  input.x = &x;
  input.target = target.empty() ? nullptr : target.data();
  return input;
}

template <class Error>
void Instance::fail(std::string_view problem) const {
  // A child's failure that merely passes through has its place already.
  if (problem.starts_with(spec_->path + ".")) throw Error(std::string(problem));
  throw Error(fmt::format("{}: {}", spec_->label(), printable(problem, true)));
}

template <class Body>
void Instance::call(const Body& into_plugin) const {
  const SerialBlas serial_blas;
  host().set_error("failed without saying why");
  propense_status status = PROPENSE_OK;
  // A plugin that does without the SDK may let an exception out.
  const auto escaped = detail::guard(host().set_error, [&] { status = into_plugin(); });
  if (escaped != PROPENSE_OK) status = escaped;
  if (status == PROPENSE_CANCELLED) throw Cancelled();
  if (status == PROPENSE_BAD_INPUT) fail<InputError>(host().last_error());
  if (status != PROPENSE_OK) fail<std::runtime_error>(host().last_error());
}

// Calls use(the plugin's functions, x or a dense copy of it) as one task.
template <class Use>
void Instance::with_usable_layout(const propense_matrix& x, const Use& use) const {
  propense_matrix usable = widened(x);
  Matrix copy;
  if (usable.layout != PROPENSE_DENSE && !can(PROPENSE_CAN_SPARSE_INPUT)) {
    try {
      copy = dense_copy(usable);
    } catch (const InputError& error) {
      fail<InputError>(std::string("takes no sparse input, and ") + error.what());
    }
    usable = copy.view();
  }
  call([&] { return use(spec_->component->functions, &usable); });
  task_.finish();
}

Instance::Instance(Engine& engine, std::shared_ptr<const Spec> spec, std::uint64_t seed)
    : Instance(engine, std::move(spec), seed, nullptr) {}

Instance::Instance(Engine& engine, std::shared_ptr<const Spec> spec, std::uint64_t seed,
                   const Instance* parent)
    : engine_(engine),
      spec_(std::move(spec)),
      seed_(seed),
      parent_(parent),
      task_(engine, spec_->component->name) {
  call([&] { return spec_->component->functions.create(&host(), this, &object_); });
  if (parent_ == nullptr) return;
  const std::lock_guard lock(parent_->mutex_);
  parent_->children_.insert(this);
}

Instance::~Instance() {
  spec_->component->functions.destroy(object_);
  if (parent_ == nullptr) return;
  const std::lock_guard lock(parent_->mutex_);
  parent_->children_.erase(this);
  parent_->warnings_.merge(warnings_);
}

std::unique_ptr<Instance> Instance::spawn(std::string_view parameter, std::int64_t item,
                                          std::uint64_t copy) const {
  const auto* setting = spec_->find(parameter);
  if (setting == nullptr || item < 0 || item >= std::ssize(setting->children)) {
    throw InputError(fmt::format("has no child {} number {}", in_quotes(parameter), item));
  }
  const auto seed = derive_seed(derive_seed(seed_, parameter, item), "copy", copy);
  std::unique_ptr<Instance> child(new Instance(engine_, setting->children[item], seed, this));
  child->parameter_ = parameter;
  child->item_ = item;
  return child;
}

std::unique_ptr<Instance> Instance::twin(std::uint64_t copy) const {
  return std::unique_ptr<Instance>(
      new Instance(engine_, spec_, derive_seed(seed_, "twin", copy), this));
}

// Drops the knowledge and the hints that the component has no use for, so that a parent can pass
// its input on. Weights and targets are the problem itself, so those are refused.
propense_fit_input Instance::admitted(const propense_fit_input& input) const {
  propense_fit_input checked = widened(input);
  const std::int64_t rows = checked.x->rows;
  if (parent_ != nullptr) parent_->lend_groups(checked);
  const auto require = [&](bool is_given, const char* capability) {
    if (!is_given || can(capability)) return;
    fail<InputError>(fmt::format("lacks the capability {}, which this fit needs", capability));
  };
  require(checked.weight != nullptr, PROPENSE_CAN_WEIGHTS);
  if (can(PROPENSE_CAN_NEEDS_PROPENSITY) && checked.propensity == nullptr) {
    fail<InputError>("needs a propensity, and was given none");
  }
  for (const double* values : {checked.target, checked.weight}) {
    if (values != nullptr && first_outside(values, rows, largest) < rows) {
      fail<std::runtime_error>("was given a target or a weight that is negative or not finite");
    }
  }
  if (checked.target != nullptr && !can(PROPENSE_CAN_TARGETS_ABOVE_ONE)) {
    require(first_outside(checked.target, rows, 1) < rows, PROPENSE_CAN_TARGETS_ABOVE_ONE);
    require(!is_binary(checked.target, rows), PROPENSE_CAN_SOFT_TARGETS);
  }
  if (!can(PROPENSE_CAN_VERIFIED_ROWS)) checked.verified = nullptr;
  if (!can(PROPENSE_CAN_COLUMN_ROLES)) {
    checked.class_columns = checked.propensity_columns = nullptr;
    checked.class_column_count = checked.propensity_column_count = 0;
  }
  if (!can(PROPENSE_CAN_KNOWN_PREVALENCE)) checked.prevalence = checked.label_frequency = 0;
  if (!can(PROPENSE_CAN_WARM_START)) checked.step_limit = 0;
  if (!can(PROPENSE_CAN_WARM_START) || columns_ != checked.x->columns) checked.warm_start = 0;
  return checked;
}

void Instance::lend_groups(propense_fit_input& input) const {
  if (input.group == nullptr && input.x->rows == std::ssize(groups_)) input.group = groups_.data();
}

void Instance::check_probabilities(const double* values, std::int64_t count,
                                   std::string_view what) const {
  const auto row = first_outside(values, count, 1);
  if (row == count) return;
  fail<std::runtime_error>(fmt::format(
      "gave {} as its {} output for row {}; expected a probability", values[row], what, row + 1));
}

template <class Learn>
void Instance::fit_to(const propense_matrix& x, const std::int64_t* group,
                      const Learn& into_plugin) {
  columns_ = -1;
  results_.clear();
  groups_.assign(group, group + (group != nullptr ? x.rows : 0));
  warnings_.clear();
  with_usable_layout(x, into_plugin);
  columns_ = x.columns;
}

void Instance::fit(const propense_fit_input& input) {
  engine_.pool().throw_if_cancelled();
  propense_fit_input checked = admitted(input);
  const std::int64_t rows = checked.x->rows;
  const double* weight = checked.weight;
  if (rows == 0 || checked.target == nullptr ||
      (weight != nullptr && first_outside(weight, rows, 0) == rows)) {
    fail<InputError>("has no rows to learn from");
  }
  fit_to(*input.x, checked.group, [&](auto& plugin, auto* x) {
    checked.x = x;
    return plugin.fit(object_, &checked);
  });
}

void Instance::fit(const propense_corrector_input& input) {
  engine_.pool().throw_if_cancelled();
  fit_to(*input.rows->x, input.group, [&](auto& plugin, auto* x) {
    propense_scored_rows rows = *input.rows;
    propense_corrector_input usable = input;
    rows.x = x;
    usable.rows = &rows;
    return plugin.fit_corrector(object_, &usable);
  });
}

template <class Score>
void Instance::score(const propense_matrix& x, const Score& into_plugin) const {
  if (columns_ < 0) fail<InputError>("was asked to predict before it was fitted");
  if (x.columns != columns_) {
    fail<InputError>(fmt::format("was fitted on {} columns, but given {}", columns_, x.columns));
  }
  if (x.rows > 0) with_usable_layout(x, into_plugin);
}

void Instance::predict(const char* output, const propense_matrix& x, double* scores) const {
  std::fill_n(scores, x.rows, unwritten);
  score(x, [&](auto& plugin, auto* rows) { return plugin.predict(object_, output, rows, scores); });
  check_probabilities(scores, x.rows, output);
}

std::pair<std::vector<double>, std::vector<double>> Instance::predict_both(
    const propense_matrix& x) const {
  if (spec_->component->functions.predict_both == nullptr) {
    return {predict(PROPENSE_OUTPUT_CLASS, x), predict(PROPENSE_OUTPUT_PROPENSITY, x)};
  }
  std::vector<double> y(x.rows, unwritten);
  std::vector<double> e = y;
  score(x, [&](auto& plugin, auto* rows) {
    return plugin.predict_both(object_, rows, y.data(), e.data());
  });
  check_probabilities(y.data(), x.rows, PROPENSE_OUTPUT_CLASS);
  check_probabilities(e.data(), x.rows, PROPENSE_OUTPUT_PROPENSITY);
  return {std::move(y), std::move(e)};
}

std::vector<double> Instance::predict(const char* output, const propense_matrix& x) const {
  std::vector<double> scores(x.rows);
  predict(output, x, scores.data());
  return scores;
}

std::vector<double> Instance::correct(const propense_scored_rows& rows) const {
  std::vector<double> p_hidden(rows.x->rows, unwritten);
  score(*rows.x, [&](auto& plugin, auto* x) {
    propense_scored_rows usable = rows;
    usable.x = x;
    return plugin.correct(object_, &usable, p_hidden.data());
  });
  check_probabilities(p_hidden.data(), rows.x->rows, "p_hidden");
  return p_hidden;
}

std::vector<double> Instance::choose(const propense_chooser_input& input) {
  std::vector<double> weights(input.x->rows, unwritten);
  with_usable_layout(*input.x, [&](auto& plugin, auto* x) {
    propense_chooser_input usable = input;
    usable.x = x;
    return plugin.choose(object_, &usable, weights.data());
  });
  return weights;
}

void Instance::out_of_sample(const propense_fit_input& input, double* scores) const {
  propense_fit_input checked = admitted(input);
  if (!can(PROPENSE_CAN_OUT_OF_SAMPLE) || (checked.group != nullptr && !can(PROPENSE_CAN_GROUPS))) {
    return cross_fit(*this, checked, scores);
  }
  if (columns_ != input.x->columns) {
    fail<std::runtime_error>(
        "was asked for out-of-sample scores of rows that it was not fitted on");
  }
  with_usable_layout(*input.x, [&](auto& plugin, auto* x) {
    checked.x = x;
    return plugin.out_of_sample(object_, &checked, scores);
  });
  check_probabilities(scores, input.x->rows, "out-of-sample");
}

Products Instance::generate(const propense_fit_input& input) {
  propense_fit_input checked = admitted(input);
  propense_sink sink;
  with_usable_layout(*input.x, [&](auto& plugin, auto* x) {
    checked.x = x;
    return plugin.generate(object_, &checked, &sink);
  });
  const auto product = [&](const char* name) -> const Matrix& {
    const auto found = sink.products.find(name);
    if (found == sink.products.end()) fail<std::runtime_error>(fmt::format("gave no {}", name));
    return found->second;
  };
  const auto check_column = [&](const char* name, std::int64_t rows, bool binary) {
    const Matrix& column = product(name);
    if (column.is_sparse() || column.columns != 1 || column.rows != rows ||
        (binary && !is_binary(column.values.data(), rows))) {
      fail<std::runtime_error>(
          fmt::format("its {} are not {} values{}", name, rows, binary ? ", each 0 or 1" : ""));
    }
    check_probabilities(column.values.data(), rows, name);
  };
  if (spec_->component->kind == PROPENSE_KIND_LABELER) {
    check_column(PROPENSE_PRODUCT_PROPENSITY, input.x->rows, false);
    check_column(PROPENSE_PRODUCT_LABELS, input.x->rows, true);
    const auto& labels = product(PROPENSE_PRODUCT_LABELS).values;
    if (!std::equal(labels.begin(), labels.end(), input.target, std::less_equal())) {
      fail<std::runtime_error>("labeled a negative row");
    }
  } else {
    const Matrix& x = product(PROPENSE_PRODUCT_FEATURES);
    check_column(PROPENSE_PRODUCT_CLASSES, x.rows, true);
    if (!std::ranges::all_of(x.values, [](double value) { return std::isfinite(value); })) {
      fail<std::runtime_error>("gave features that are not finite");
    }
  }
  return std::move(sink.products);
}

State Instance::save() const {
  State state{{}, parameter_, item_, seed_, columns_, {}, results_, {}};
  if (columns_ < 0) return state;
  propense_archive archive{*this, &state, nullptr};
  call([&] { return spec_->component->functions.state(object_, &archive); });
  return state;
}

void Instance::load(const State& state) {
  seed_ = state.seed;
  results_ = state.results;
  if (state.columns < 0) return;
  propense_archive archive{*this, nullptr, &state};
  call([&] { return spec_->component->functions.state(object_, &archive); });
  columns_ = state.columns;
}

std::vector<std::string> Instance::warnings() const {
  const std::lock_guard lock(mutex_);
  std::set<std::string> all = warnings_;
  for (const Instance* child : children_) {
    for (auto& warning : child->warnings()) all.insert(std::move(warning));
  }
  return {all.begin(), all.end()};
}

void Instance::warn(std::string_view message) {
  std::string line = fmt::format("{}: {}", spec_->label(), printable(message));
  if (Call::take_warning(line)) return;
  const std::lock_guard lock(mutex_);
  warnings_.insert(std::move(line));
}

void Instance::report(const std::string& name, Result result) {
  const std::lock_guard lock(mutex_);
  results_.insert_or_assign(name, std::move(result));
}

}  // namespace propense::runtime
