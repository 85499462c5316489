// A posterior on the bare C ABI that goes wrong in the way that a macro or its parameter asks for.
#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

#include "propense/abi.h"

#ifndef FAULT_NO_ENTRY
namespace {

struct Model {
  const propense_host* host;
  std::string fault;
};

propense_status create(const propense_host* host, propense_node* self, void** instance) {
  *instance = new Model{host, host->parameter(self, "fault")->word};
  return PROPENSE_OK;
}

void destroy(void* instance) { delete static_cast<Model*>(instance); }

propense_status fit(void* instance, const propense_fit_input* input) {
  const Model& model = *static_cast<Model*>(instance);
  if (model.fault == "throws") throw std::runtime_error("a bug");
  if (model.fault == "refuses") model.host->set_error("too few rows");
  if (model.fault == "refuses") return PROPENSE_BAD_INPUT;
  return input->x->layout == PROPENSE_DENSE ? PROPENSE_OK : PROPENSE_FAILED;
}

propense_status predict(void* instance, const char* /*output*/, const propense_matrix* x,
                        double* scores) {
  const std::string& fault = static_cast<Model*>(instance)->fault;
  if (fault != "silent") std::fill_n(scores, x->rows, fault == "above_one" ? 1.5 : 0.25);
  return PROPENSE_OK;
}

propense_status state(void* /*instance*/, propense_archive* /*archive*/) { return PROPENSE_OK; }

constexpr std::array<const char*, 6> faults{"none", "throws", "refuses", "silent", "above_one"};
constexpr propense_parameter fault{sizeof fault,  "fault", "",     PROPENSE_TYPE_WORD,
                                   "none",        0,       0,      0,
                                   faults.data(), nullptr, nullptr};
constexpr std::array<const propense_parameter*, 2> parameters{&fault};

// It claims to end before `generate`, as a descriptor from an older release would. A host that read
// past its size would find a function there.
constexpr propense_component component{
    offsetof(propense_component, generate),
    PROPENSE_KIND_POSTERIOR,
    "misbehaving",
    "",
    "",
    "",
    nullptr,
    parameters.data(),
    create,
    destroy,
    fit,
    predict,
    nullptr,
    state,
    [](auto*, auto*, auto*) -> propense_status { return -1; },
    [](auto*, auto*, auto*, auto*) -> propense_status { return -1; },
    nullptr,
    nullptr,
    nullptr};
constexpr std::array<const propense_component*, 2> components{&component};

#ifdef FAULT_THROWING_CONSTRUCTOR
const int never_made = []() -> int { throw std::runtime_error("a bug"); }();
#endif

}  // namespace

void defined_nowhere();

const propense_plugin* propense_entry() {
  static propense_plugin plugin{sizeof plugin, PROPENSE_ABI_VERSION, components.data()};
#if defined(FAULT_NEWER_ABI)
  plugin.abi_version = 99;
#elif defined(FAULT_THROWING_ENTRY)
  throw std::runtime_error("a bug");
#elif defined(FAULT_UNRESOLVED)
  defined_nowhere();
#endif
  return &plugin;
}
#endif
