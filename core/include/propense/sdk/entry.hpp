// Turns component classes into the C structs of abi.h.
#pragma once

#include <array>
#include <cstring>
#include <memory>

#include "propense/sdk/components.hpp"

namespace propense::detail {

template <class Class>
class Entry {
 public:
  static const propense_component* descriptor() {
    static const Entry entry;
    return &entry.component_;
  }

 private:
  template <class Base>
  static constexpr bool is = std::is_base_of_v<Base, Class>;

  Entry() {
    Class prototype;
    static_cast<Component&>(prototype).declare(declaration_);
    component_ = declaration_.describe();
    component_.kind = Class::kind;
    component_.create = &create;
    component_.destroy = [](void* instance) { delete static_cast<Class*>(instance); };
    if constexpr (is<Trainable>) {
      component_.fit = &fit;
      component_.predict = &predict;
      component_.out_of_sample = &out_of_sample;
      component_.state = &state;
      if constexpr (is<PropensityEstimator>) component_.predict_both = &predict_both;
    } else if constexpr (is<Corrector>) {
      component_.fit_corrector = &fit_corrector;
      component_.correct = &correct;
      component_.state = &state;
    } else if constexpr (is<Chooser>) {
      component_.choose = &choose;
    } else {
      component_.generate = &generate;
    }
  }

  // Calls body(Base&, const Context&). Going through the base lets authors keep overrides private.
  template <class Base, class Body>
  static propense_status call(void* instance, const Body& body) {
    Base& self = *static_cast<Class*>(instance);
    const Context& context = static_cast<Component&>(self).context_;
    return guard(context.host().set_error, [&] { body(self, context); });
  }

  static void expect_rows(const arma::vec& values, std::int64_t rows) {
    if (static_cast<std::int64_t>(values.n_elem) == rows) return;
    throw std::logic_error("returned " + std::to_string(values.n_elem) + " values for " +
                           std::to_string(rows) + " rows");
  }

  static void deliver(const arma::vec& values, std::int64_t rows, double* scores) {
    expect_rows(values, rows);
    std::copy(values.begin(), values.end(), scores);
  }

  // A later host may ask for an output that this SDK does not know.
  static void expect_output(const char* asked, const char* known) {
    if (std::strcmp(asked, known) == 0) return;
    throw std::runtime_error(std::string("has no output '") + asked + "'");
  }

  static propense_status create(const propense_host* host, propense_node* node, void** instance) {
    return guard(host->set_error, [&] {
      auto created = std::make_unique<Class>();
      Component& self = *created;
      self.context_ = Context(host, node);
      Declaration binding(self.context_);
      self.declare(binding);
      *instance = created.release();
    });
  }

  static propense_status fit(void* instance, const propense_fit_input* input) {
    return call<Trainable>(instance, [&](auto& self, auto&) { self.fit(from_abi(*input)); });
  }

  static propense_status predict(void* instance, const char* output, const propense_matrix* x,
                                 double* scores) {
    if constexpr (is<PropensityEstimator>) {
      return call<PropensityEstimator>(instance, [&](auto& self, auto&) {
        const Features rows(*x);
        const bool wants_class = std::strcmp(output, PROPENSE_OUTPUT_CLASS) == 0;
        if (!wants_class) expect_output(output, PROPENSE_OUTPUT_PROPENSITY);
        deliver(wants_class ? self.class_posterior(rows) : self.propensity(rows), x->rows, scores);
      });
    } else {
      return call<std::conditional_t<is<Learner>, Learner, LabelPosterior>>(
          instance, [&](auto& self, auto&) {
            expect_output(output, is<Learner> ? PROPENSE_OUTPUT_CLASS : PROPENSE_OUTPUT_TARGET);
            deliver(self.predict(Features(*x)), x->rows, scores);
          });
    }
  }

  static propense_status predict_both(void* instance, const propense_matrix* x, double* y,
                                      double* e) {
    return call<PropensityEstimator>(instance, [&](auto& self, auto&) {
      const arma::mat both = self.class_and_propensity(Features(*x));
      deliver(both.unsafe_col(0), x->rows, y);
      deliver(both.unsafe_col(1), x->rows, e);
    });
  }

  static propense_status out_of_sample(void* instance, const propense_fit_input* input,
                                       double* scores) {
    return call<Trainable>(instance, [&](auto& self, auto&) {
      deliver(self.out_of_sample(from_abi(*input)), input->x->rows, scores);
    });
  }

  static propense_status state(void* instance, propense_archive* handle) {
    using Base = std::conditional_t<is<Corrector>, Corrector, Trainable>;
    return call<Base>(instance, [&](auto& self, const Context& context) {
      Archive archive(context, handle);
      self.state(archive);
    });
  }

  static propense_status generate(void* instance, const propense_fit_input* input,
                                  propense_sink* sink) {
    using Base = std::conditional_t<is<Sampler>, Sampler, LabelGenerator>;
    return call<Base>(instance, [&](auto& self, const Context& context) {
      const auto put = [&](const char* product, const Features& values) {
        context.check(context.host().put(sink, product, &values.view()));
      };
      const FitInput data = from_abi(*input);
      if constexpr (is<Sampler>) {
        const Sample sample = self.sample(data);
        put(PROPENSE_PRODUCT_FEATURES, sample.x);
        put(PROPENSE_PRODUCT_CLASSES, Features(sample.y));
      } else {
        const arma::vec e = self.propensity(data);
        expect_rows(e, input->x->rows);
        put(PROPENSE_PRODUCT_PROPENSITY, Features(e));
        put(PROPENSE_PRODUCT_LABELS, Features(self.labels(data, e)));
      }
    });
  }

  static propense_status fit_corrector(void* instance, const propense_corrector_input* input) {
    return call<Corrector>(instance, [&](auto& self, auto&) { self.fit(from_abi(*input)); });
  }

  static propense_status correct(void* instance, const propense_scored_rows* rows,
                                 double* p_hidden) {
    return call<Corrector>(instance, [&](auto& self, auto&) {
      deliver(self.predict(from_abi(*rows)), rows->x->rows, p_hidden);
    });
  }

  static propense_status choose(void* instance, const propense_chooser_input* input,
                                double* weights) {
    return call<Chooser>(instance, [&](auto& self, auto&) {
      deliver(self.choose(from_abi(*input)), input->x->rows, weights);
    });
  }

  Declaration declaration_;
  propense_component component_{};
};

template <class... Classes>
const propense_plugin* plugin_of() noexcept {
  try {
    static const std::array<const propense_component*, sizeof...(Classes) + 1> components{
        Entry<Classes>::descriptor()..., nullptr};
    static const propense_plugin plugin{sizeof plugin, PROPENSE_ABI_VERSION, components.data()};
    return &plugin;
  } catch (...) {
    return nullptr;
  }
}

}  // namespace propense::detail

// Makes a library of the given component classes. Write it once, outside any namespace.
#define PROPENSE_PLUGIN(...)                             \
  extern "C" const propense_plugin* propense_entry() {   \
    return ::propense::detail::plugin_of<__VA_ARGS__>(); \
  }
