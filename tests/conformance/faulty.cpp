// Components that each break one rule, which their name gives, and sound ones to compare with.
// Those that are fitted are all one kernel smoother.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <string_view>
#include <vector>

#include "propense/abi.h"
#include "propense/random.hpp"

namespace {

struct Toy {
  const propense_host* host;
  propense_node* self;
  std::vector<double> rows{};  // the features, the target and the weight of each
  double shift = 0;

  bool is(std::string_view name) const { return name == host->name(self); }
  propense::Random random() const { return propense::Random(host->seed(self, "", 0)); }

  std::vector<double> row_of(const propense_matrix& x, std::int64_t i) const {
    std::vector<double> row(x.columns);
    if (x.layout == PROPENSE_SPARSE_ROWS) {
      for (auto k = x.row_starts[i]; k < x.row_starts[i + 1]; ++k) {
        row[is("misreads_sparse") ? k - x.row_starts[i] : x.column_indices[k]] = x.values[k];
      }
      return row;
    }
    for (std::int64_t j = 0; j < x.columns; ++j) {
      row[j] = x.values[is("ignores_strides") ? i * x.columns + j
                                              : i * x.row_stride + j * x.column_stride];
    }
    return row;
  }

  double score(const std::vector<double>& x) const {
    const double sharpness = is("memorises") || is("echoes_labels") ? 50 : 0.5;
    double targets = 0;
    double total = 1e-300;
    for (std::size_t at = 0; at + x.size() + 2 <= rows.size(); at += x.size() + 2) {
      double squares = 0;
      for (std::size_t j = 0; j < x.size(); ++j) squares += std::pow(x[j] - rows[at + j], 2);
      const double weight = rows[at + x.size() + 1] * std::exp(-sharpness * squares);
      targets += weight * rows[at + x.size()];
      total += weight;
    }
    return std::clamp(targets / total + shift, 0.0, 1.0);
  }
};

Toy& toy(void* instance) { return *static_cast<Toy*>(instance); }

double unseeded() {
  static std::atomic<int> calls = 0;
  return 1e-6 * ++calls;
}

propense_status fit(void* instance, const propense_fit_input* input) {
  Toy& self = toy(instance);
  if (self.is("crashes")) std::raise(SIGSEGV);
  if (self.is("fails_on_one_row") && input->x->rows == 1) return PROPENSE_FAILED;
  if (self.is("sound_refuser") && input->x->rows < 50) return PROPENSE_BAD_INPUT;
  if (self.is("writes_to_input")) const_cast<double*>(input->target)[0] = 0.5;
  if (!self.is("remembers")) self.rows.clear();
  const bool is_random = self.is("sound_and_random") || self.is("random_and_unweighted");
  self.shift = self.is("unseeded") ? unseeded() : self.is("forgets_a_member") ? 0.01 : 0;
  propense::Random random = self.random();
  const auto count = self.is("restarts") && input->step_limit > 0 ? 5 : input->x->rows;
  for (std::int64_t i = 0; i < count; ++i) {
    double target = input->target[i];
    if (self.is("rounds_targets")) target = std::round(target);
    if (self.is("clips_targets")) target = std::min(target, 1.0);
    if (self.is("inverted")) target = 1 - target;
    double weight =
        input->weight != nullptr && !self.is("random_and_unweighted") ? input->weight[i] : 1;
    if (self.is("floors_weights")) weight = std::max(weight, 1.0);
    if (self.is("caps_weights")) weight = std::min(weight, 1.0);
    if (is_random) weight *= random.uniform(0.5, 1.5);
    std::ranges::copy(self.row_of(*input->x, i), std::back_inserter(self.rows));
    self.rows.insert(self.rows.end(), {target, weight});
  }
  return PROPENSE_OK;
}

propense_status predict(void* instance, const char* /*output*/, const propense_matrix* x,
                        double* scores) {
  const Toy& self = toy(instance);
  for (std::int64_t i = 0; i < x->rows; ++i) {
    const auto row = self.row_of(*x, i);
    scores[i] = self.is("overflows") && row[0] > 1000 ? std::nan("") : self.score(row);
    if (self.is("mixes_rows") && i > 0) scores[i] = 0.9 * scores[i] + 0.1 * scores[i - 1];
  }
  return PROPENSE_OK;
}

propense_status out_of_sample(void* instance, const propense_fit_input* input, double* scores) {
  return predict(instance, "", input->x, scores);
}

propense_status state(void* instance, propense_archive* archive) {
  Toy& self = toy(instance);
  std::int64_t count = std::ssize(self.rows);
  std::int64_t width = 1;
  if (self.host->is_loading(archive) == 0) {
    return self.host->save_array(archive, "rows", self.rows.data(), count, width);
  }
  const double* values = nullptr;
  const auto status = self.host->load_array(archive, "rows", &values, &count, &width);
  if (status == PROPENSE_OK) self.rows.assign(values, values + count);
  return status;
}

propense_status generate(void* instance, const propense_fit_input* input, propense_sink* sink) {
  const Toy& self = toy(instance);
  const auto put = [&](const char* product, const std::vector<double>& column) {
    const propense_matrix view{
        sizeof view, PROPENSE_DENSE, std::ssize(column), 1, column.data(), 1, 1, nullptr, nullptr};
    self.host->put(sink, product, &view);
  };
  propense::Random random = self.random();
  std::vector<double> labels(input->x->rows);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    labels[i] = random.bernoulli(self.is("overlabels") ? 0.7 : 0.5) ? input->target[i] : 0;
  }
  put(PROPENSE_PRODUCT_LABELS, labels);
  put(PROPENSE_PRODUCT_PROPENSITY, std::vector(labels.size(), 0.5));
  put(PROPENSE_PRODUCT_FEATURES, {self.is("unseeded_sampler") ? unseeded() : 0, 1});
  put(PROPENSE_PRODUCT_CLASSES, {0, 1});
  return PROPENSE_OK;
}

propense_status fit_corrector(void* instance, const propense_corrector_input* input) {
  Toy& self = toy(instance);
  self.rows.clear();
  for (std::int64_t i = 0; i < input->rows->x->rows; ++i) {
    if (input->answer_weight[i] == 0) continue;
    std::ranges::copy(self.row_of(*input->rows->x, i), std::back_inserter(self.rows));
    self.rows.insert(self.rows.end(), {input->answer[i], input->answer_weight[i]});
  }
  return PROPENSE_OK;
}

propense_status correct(void* instance, const propense_scored_rows* rows, double* p_hidden) {
  if (!toy(instance).is("ignores_answers")) return predict(instance, "", rows->x, p_hidden);
  std::copy_n(rows->p_hidden, rows->x->rows, p_hidden);
  return PROPENSE_OK;
}

propense_status choose(void* instance, const propense_chooser_input* input, double* weights) {
  const Toy& self = toy(instance);
  const bool gives_up = self.is("only_estimates") && std::string_view(input->goal) == "find";
  for (std::int64_t i = 0; i < input->x->rows; ++i)
    weights[i] = gives_up ? 0 : input->p_hidden[i] - (self.is("weighs_below_zero") ? 0.5 : 0);
  return PROPENSE_OK;
}

struct Catalogue {
  std::deque<std::vector<const char*>> capabilities;
  std::deque<propense_component> components;
  std::vector<const propense_component*> list{nullptr};

  void add(const char* kind, std::initializer_list<const char*> names,
           std::vector<const char*> can = {}) {
    can.push_back(nullptr);
    capabilities.push_back(std::move(can));
    const auto create = [](const propense_host* host, propense_node* self, void** instance) {
      *instance = new Toy{host, self};
      return propense_status{PROPENSE_OK};
    };
    const auto destroy = [](void* instance) { delete &toy(instance); };
    for (const char* name : names) {
      components.push_back({sizeof(propense_component), kind, name, "A toy.", "None.", "",
                            capabilities.back().data(), nullptr, create, destroy, fit, predict,
                            out_of_sample, state, generate, nullptr, fit_corrector, correct,
                            choose});
      list.insert(list.end() - 1, &components.back());
    }
  }

  Catalogue() {
    // A crash ends the whole run, so that fault comes only on request.
    if (std::getenv("FAULTY_CRASH") != nullptr) add("posterior", {"crashes"});
    add("posterior", {"sound", "sound_and_random"},
        {"weights", "soft_targets", "sparse_input", "out_of_sample", "warm_start"});
    add("posterior",
        {"sound_refuser", "overflows", "unseeded", "ignores_strides", "inverted", "remembers",
         "mixes_rows", "forgets_a_member", "fails_on_one_row", "writes_to_input", "memorises"});
    add("posterior", {"misspells"}, {"wieghts"});
    add("posterior", {"floors_weights", "caps_weights", "random_and_unweighted"}, {"weights"});
    add("posterior", {"misreads_sparse"}, {"sparse_input"});
    add("posterior", {"rounds_targets"}, {"soft_targets"});
    add("posterior", {"clips_targets"}, {"targets_above_one"});
    add("posterior", {"restarts"}, {"warm_start"});
    add("posterior", {"echoes_labels"}, {"out_of_sample", "overfits"});
    add("propensity", {"sound_estimator"}, {"class_posterior"});
    add("propensity", {"ignores_verified"}, {"verified_rows"});
    add("propensity", {"ignores_roles"}, {"column_roles"});
    add("propensity", {"ignores_prevalence"}, {"known_prevalence"});
    add("learner", {"sound_learner"});
    add("learner", {"ignores_propensity"}, {"needs_propensity"});
    add("labeler", {"sound_labeler", "overlabels"});
    add("sampler", {"sound_sampler", "unseeded_sampler"});
    add("corrector", {"sound_corrector", "ignores_answers"});
    add("chooser", {"sound_chooser", "only_estimates", "weighs_below_zero"});
  }
};

}  // namespace

const propense_plugin* propense_entry() {
  static const Catalogue catalogue;
  static const propense_plugin plugin{sizeof plugin, PROPENSE_ABI_VERSION, catalogue.list.data()};
  return &plugin;
}
