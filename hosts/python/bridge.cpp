// The client API as C functions for ctypes, so that one build serves every version of Python.
// It is private to the package. Each function returns an object that the caller releases, or null
// after a failure.
#include <algorithm>
#include <any>
#include <map>
#include <vector>

#include "propense/conformance.hpp"
#include "propense/experiment.hpp"
#include "propense/model.hpp"

namespace {

using propense::Fit;
using propense::Labels;
using propense::Model;
using propense::Pipeline;
using propense::Session;
using propense::Table;
using Object = std::any;

struct Failure {
  propense_status status = PROPENSE_OK;
  std::string message;
};
thread_local Failure failure;
thread_local propense::Cancellation watcher;

template <class Make>
Object* made(const Make& make) {
  Object* object = nullptr;
  failure.status =
      propense::detail::guard([](const char* message) { failure.message = message; },
                              [&] { watcher.watch([&] { object = new Object(make()); }); });
  return object;
}

template <class Action>
Object* done(const Action& action) {
  return made([&] {
    action();
    return Object();
  });
}

template <class Type>
Type& as(Object* object) {
  return std::any_cast<Type&>(*object);
}

template <class Number>
std::string bytes_of(std::span<const Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

using Texts = std::vector<std::string>;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

propense_status bridge_status() { return failure.status; }
const char* bridge_message() { return failure.message.c_str(); }
void bridge_release(Object* object) { delete object; }

const char* bridge_data(Object* text) { return as<std::string>(text).data(); }
std::size_t bridge_size(Object* text) { return as<std::string>(text).size(); }

// Text i is bytes[starts[i]] up to bytes[starts[i + 1]].
Object* bridge_texts(const char* bytes, const std::int64_t* starts, std::size_t count) {
  return made([&] {
    Texts texts(count);
    for (std::size_t i = 0; i < count; ++i)
      texts[i].assign(bytes + starts[i], bytes + starts[i + 1]);
    return texts;
  });
}

Object* bridge_version() {
  return made([] { return std::string(propense::version()); });
}

Object* bridge_session(int threads, Object* folders) {
  return made([&] {
    const Texts& names = as<Texts>(folders);
    return Session(threads, std::vector<std::filesystem::path>(names.begin(), names.end()));
  });
}

Object* bridge_session_with_plugin(Object* session, const propense_plugin* plugin,
                                   const char* code_file) {
  return made([&] { return as<Session>(session).with_plugin(*plugin, code_file); });
}

Object* bridge_check_component(Object* session, const char* name) {
  return made([&] { return check_component(as<Session>(session), name); });
}

Object* bridge_run_experiment(Object* session, Object* settings, const char* folder) {
  return made([&] { return run_experiment(as<Session>(session), as<Pipeline>(settings), folder); });
}

Object* bridge_simulate(Object* session, Object* settings, Object* table, const double* classes,
                        double* labels, double* propensity, std::size_t rows) {
  return made([&] {
    return simulate_table(as<Session>(session), as<Pipeline>(settings), as<Table>(table),
                          {classes, rows}, {labels, rows}, {propensity, rows});
  });
}

Object* bridge_session_problems(Object* session) {
  return made([&] { return as<Session>(session).problems(); });
}

Object* bridge_session_catalogue(Object* session) {
  return made([&] { return as<Session>(session).catalogue(); });
}

// It stops the later calls of this thread.
Object* bridge_cancellation() {
  return made([] { return watcher; });
}

Object* bridge_cancel(Object* cancellation) {
  return done([&] { as<propense::Cancellation>(cancellation).cancel(); });
}

Object* bridge_pipeline_from_file(const char* file) {
  return made([&] { return Pipeline::from_file(file); });
}

Object* bridge_pipeline_from_yaml(const char* yaml) {
  return made([&] { return Pipeline::from_yaml(yaml); });
}

// The text is empty if it has not.
Object* bridge_pipeline_has(Object* pipeline, const char* key) {
  return made([&] { return std::string(as<Pipeline>(pipeline).has(key) ? "yes" : ""); });
}

Object* bridge_pipeline_set(Object* pipeline, const char* key, const char* yaml) {
  return done([&] { as<Pipeline>(pipeline).set(key, yaml); });
}

Object* bridge_matrix(const propense_matrix* matrix, Object* names) {
  return made([&] { return Table(*matrix, as<Texts>(names)); });
}

Object* bridge_table(std::int64_t rows) {
  return made([&] { return Table(rows); });
}

Object* bridge_table_add_numbers(Object* table, const char* name, const double* values,
                                 std::size_t rows) {
  return done([&] { as<Table>(table).add_numbers(name, {values, rows}); });
}

Object* bridge_table_add_categories(Object* table, const char* name, const std::int32_t* codes,
                                    std::size_t rows, Object* levels) {
  return done([&] { as<Table>(table).add_categories(name, {codes, rows}, as<Texts>(levels)); });
}

Object* bridge_table_add_texts(Object* table, const char* name, const std::int32_t* codes,
                               std::size_t rows, Object* texts) {
  return done([&] { as<Table>(table).add_texts(name, {codes, rows}, as<Texts>(texts)); });
}

Object* bridge_labels(const double* s, std::size_t rows) {
  return made([&] { return Labels({s, rows}); });
}

Object* bridge_labels_set(Object* labels, const char* name, const double* values,
                          std::size_t rows) {
  static const std::map<std::string_view, Labels& (Labels::*)(std::span<const double>)> setters{
      {"sample_weight", &Labels::set_weights}, {"known", &Labels::set_known},
      {"weight", &Labels::set_survey_weights}, {"group", &Labels::set_groups},
      {"strata", &Labels::set_strata},         {"cluster", &Labels::set_clusters}};
  return done([&] { (as<Labels>(labels).*setters.at(name))({values, rows}); });
}

// `probabilities` may be null.
Object* bridge_labels_set_verified(Object* labels, const double* classes,
                                   const double* probabilities, std::size_t rows) {
  return done([&] {
    as<Labels>(labels).set_verified({classes, rows},
                                    {probabilities, probabilities != nullptr ? rows : 0});
  });
}

Object* bridge_labels_set_positives(Object* labels, Object* table) {
  return done([&] { as<Labels>(labels).set_positives(as<Table>(table)); });
}

Object* bridge_fit(Object* session, Object* pipeline, Object* table, Object* labels) {
  return made([&] {
    return fit(as<Session>(session), as<Pipeline>(pipeline), as<Table>(table), as<Labels>(labels));
  });
}

Object* bridge_restore(Object* model, Object* pipeline, Object* table, Object* labels) {
  return made([&] {
    return restore(as<Model>(model), as<Pipeline>(pipeline), as<Table>(table), as<Labels>(labels));
  });
}

Object* bridge_fit_draw(Object* fit, std::int64_t rows, const char* goal, std::uint64_t seed) {
  return made([&] { return as<Fit>(fit).draw(rows, goal, seed); });
}

Object* bridge_fit_drawn(Object* fit) {
  return made([&] { return bytes_of<std::int64_t>(as<Fit>(fit).drawn()); });
}

Object* bridge_fit_p_hidden(Object* fit) {
  return made([&] { return bytes_of(as<Fit>(fit).scores().p_hidden()); });
}

Object* bridge_fit_answer(Object* fit, const std::int64_t* rows, const double* classes,
                          std::size_t count) {
  return made([&] { return as<Fit>(fit).answer({rows, count}, {classes, count}); });
}

Object* bridge_fit_rounds(Object* fit) {
  return made([&] { return as<Fit>(fit).rounds(); });
}

Object* bridge_fit_with_rounds(Object* fit, const char* rounds) {
  return made([&] { return as<Fit>(fit).with_rounds(rounds); });
}

Object* bridge_fit_summary(Object* fit) {
  return made([&] { return as<Fit>(fit).summary(); });
}

Object* bridge_fit_report(Object* fit) {
  return made([&] { return as<Fit>(fit).report(); });
}

Object* bridge_fit_model(Object* fit) {
  return made([&] { return as<Fit>(fit).model(); });
}

Object* bridge_model_load(Object* session, const char* file) {
  return made([&] { return Model::load(as<Session>(session), file); });
}

Object* bridge_model_from_bytes(Object* session, const char* bytes, std::size_t size) {
  return made([&] { return Model::from_bytes(as<Session>(session), {bytes, size}); });
}

Object* bridge_model_save(Object* model, const char* file) {
  return done([&] { as<Model>(model).save(file); });
}

Object* bridge_model_bytes(Object* model) {
  return made([&] { return as<Model>(model).bytes(); });
}

Object* bridge_model_describe(Object* model) {
  return made([&] { return as<Model>(model).describe(); });
}

Object* bridge_model_estimate(Object* model, Object* table, const double* weights,
                              std::size_t count) {
  return made([&] { return as<Model>(model).estimate(as<Table>(table), {weights, count}); });
}

// Returns the warnings, and leaves `propensity` alone if the method has none.
Object* bridge_model_predict(Object* model, Object* table, double* p_positive, double* propensity,
                             double* p_hidden) {
  return made([&] {
    const auto scores = as<Model>(model).predict(as<Table>(table));
    std::ranges::copy(scores.p_positive(), p_positive);
    std::ranges::copy(scores.propensity(), propensity);
    std::ranges::copy(scores.p_hidden(), p_hidden);
    return scores.warnings();
  });
}

}  // extern "C"
#pragma GCC visibility pop
