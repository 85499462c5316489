#include "runtime/host.hpp"

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/cross_fit.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"

namespace propense::runtime {
namespace {

thread_local std::string error_message;

const char* last_error() { return error_message.c_str(); }
void set_error(const char* message) { error_message = message != nullptr ? message : ""; }

template <class Body>
propense_status guarded(const Body& body) {
  return detail::guard(set_error, body);
}

Instance& instance(propense_node* node) {
  if (node == nullptr) throw std::logic_error("a child was used before it was made");
  return *static_cast<Instance*>(node);
}

// ---- Services ----

const propense_value* parameter(propense_node* self, const char* name) {
  const auto* setting = instance(self).spec().find(name);
  return setting != nullptr ? &setting->value : nullptr;
}

std::uint64_t seed(propense_node* self, const char* stream, std::uint64_t index) {
  return derive_seed(derive_seed(instance(self).seed(), "stream"), stream, index);
}

propense_status parallel_for(propense_node* self, std::int64_t count, propense_task task,
                             void* closure) {
  return guarded([&] {
    instance(self).engine().pool().parallel_for(count, [&](std::int64_t index) {
      const auto status = task(closure, index);
      if (status != PROPENSE_OK) detail::raise(status, last_error());
    });
  });
}

propense_status progress(propense_node* self, std::int64_t done, std::int64_t total) {
  return guarded([&] { instance(self).progress(done, total); });
}

propense_status check_memory(double bytes, const char* purpose) {
  return guarded([&] { require_memory(bytes, purpose); });
}

propense_status warn(propense_node* self, const char* message) {
  return guarded([&] { instance(self).warn(message); });
}

propense_status report_text(propense_node* self, const char* name, const char* text) {
  return guarded([&] { instance(self).report(printable(name), printable(text)); });
}

propense_status report_number(propense_node* self, const char* name, double number) {
  return guarded([&] { instance(self).report(printable(name), number); });
}

propense_status report_numbers(propense_node* self, const char* name, const double* numbers,
                               std::int64_t count) {
  return guarded(
      [&] { instance(self).report(printable(name), std::vector(numbers, numbers + count)); });
}

propense_status folds(propense_node* self, const propense_fit_input* input, std::int64_t count,
                      std::int64_t* fold_of) {
  return guarded([&] {
    if (count < 1 || input->target == nullptr)
      throw std::logic_error("folds need targets and a count");
    const auto root = derive_seed(instance(self).seed(), "folds");
    propense_fit_input whole = widened(*input);
    instance(self).lend_groups(whole);
    std::ranges::copy(stratified_folds(whole, count, root), fold_of);
  });
}

// ---- Children ----

propense_status spawn(propense_node* self, const char* name, std::int64_t item, std::uint64_t copy,
                      propense_node** child) {
  return guarded([&] { *child = instance(self).spawn(name, item, copy).release(); });
}

void release(propense_node* child) { delete static_cast<Instance*>(child); }

const char* name_of(propense_node* child) {
  return instance(child).spec().component->functions.name;
}

std::int64_t can(propense_node* child, const char* capability) {
  return instance(child).can(capability) ? 1 : 0;
}

propense_status fit(propense_node* child, const propense_fit_input* input) {
  return guarded([&] { instance(child).fit(*input); });
}

propense_status predict(propense_node* child, const char* output, const propense_matrix* x,
                        double* scores) {
  return guarded([&] { instance(child).predict(output, *x, scores); });
}

propense_status out_of_sample(propense_node* child, const propense_fit_input* input,
                              double* scores) {
  return guarded([&] { instance(child).out_of_sample(*input, scores); });
}

const double* result(propense_node* child, const char* name, std::int64_t* count) {
  const Results& results = instance(child).results();
  const auto found = results.find(name);
  *count = 0;
  if (found == results.end()) return nullptr;
  if (const auto* numbers = std::get_if<std::vector<double>>(&found->second)) {
    *count = std::ssize(*numbers);
    return numbers->data();
  }
  const double* number = std::get_if<double>(&found->second);
  *count = number != nullptr ? 1 : 0;
  return number;
}

// ---- Saving and loading ----

const State* child_state(const State& state, std::string_view key) {
  const auto found = std::ranges::find(state.children, key, &State::key);
  return found == state.children.end() ? nullptr : &*found;
}

std::int64_t is_loading(propense_archive* archive) { return archive->loading != nullptr ? 1 : 0; }

std::int64_t holds(propense_archive* archive, const char* key) {
  const State& state = archive->loading != nullptr ? *archive->loading : *archive->saving;
  return state.arrays.contains(key) || child_state(state, key) != nullptr ? 1 : 0;
}

State& state_to_save(propense_archive* archive, const char* key) {
  if (archive->saving == nullptr) throw std::logic_error("tried to save while loading");
  if (holds(archive, key) != 0) throw std::logic_error("saved " + in_quotes(key) + " twice");
  return *archive->saving;
}

const State& state_to_load(propense_archive* archive) {
  if (archive->loading == nullptr) throw std::logic_error("tried to load while saving");
  return *archive->loading;
}

propense_status save_array(propense_archive* archive, const char* key, const double* values,
                           std::int64_t rows, std::int64_t columns) {
  return guarded([&] {
    state_to_save(archive, key).arrays[key] = {rows, columns, {values, values + rows * columns}};
  });
}

propense_status load_array(propense_archive* archive, const char* key, const double** values,
                           std::int64_t* rows, std::int64_t* columns) {
  return guarded([&] {
    const auto& arrays = state_to_load(archive).arrays;
    const auto found = arrays.find(key);
    if (found == arrays.end()) throw InputError("the saved state lacks " + in_quotes(key));
    *values = found->second.values.data();
    *rows = found->second.rows;
    *columns = found->second.columns;
  });
}

propense_status save_child(propense_archive* archive, const char* key, propense_node* child) {
  return guarded(
      [&] { state_to_save(archive, key).children.emplace_back(instance(child).save()).key = key; });
}

propense_status load_child(propense_archive* archive, const char* key, propense_node** child) {
  return guarded([&] {
    const State* state = child_state(state_to_load(archive), key);
    if (state == nullptr) throw InputError("the saved state lacks the child " + in_quotes(key));
    auto loaded = archive->owner.spawn(state->parameter, state->item, 0);
    loaded->load(*state);
    *child = loaded.release();
  });
}

propense_status put(propense_sink* sink, const char* product, const propense_matrix* values) {
  return guarded([&] { sink->products[product] = select_rows(*values, all_rows(values->rows)); });
}

}  // namespace

const propense_host& host() {
  static constexpr propense_host functions{.size = sizeof(propense_host),
                                           .last_error = last_error,
                                           .set_error = set_error,
                                           .parameter = parameter,
                                           .seed = seed,
                                           .parallel_for = parallel_for,
                                           .progress = progress,
                                           .require_memory = check_memory,
                                           .warn = warn,
                                           .report_text = report_text,
                                           .report_number = report_number,
                                           .report_numbers = report_numbers,
                                           .spawn = spawn,
                                           .release = release,
                                           .name = name_of,
                                           .can = can,
                                           .fit = fit,
                                           .predict = predict,
                                           .out_of_sample = out_of_sample,
                                           .result = result,
                                           .is_loading = is_loading,
                                           .holds = holds,
                                           .save_array = save_array,
                                           .load_array = load_array,
                                           .save_child = save_child,
                                           .load_child = load_child,
                                           .put = put,
                                           .folds = folds};
  return functions;
}

}  // namespace propense::runtime
