// Any bytes are a pipeline or an InputError, and what is read can be written and read again.
#include <cstdint>
#include <cstdlib>

#include "fitting/pipeline_spec.hpp"
#include "propense/errors.hpp"
#include "runtime/yaml.hpp"

using namespace propense;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const runtime::Registry registry;
  std::string resolved;
  try {
    const auto config = runtime::parse_yaml({reinterpret_cast<const char*>(data), size}, "fuzz");
    resolved = to_yaml(fitting::PipelineSpec::resolve(registry, config).to_config());
  } catch (const InputError&) {
    return 0;
  }
  const auto again =
      fitting::PipelineSpec::resolve(registry, runtime::parse_yaml(resolved, "again"));
  if (to_yaml(again.to_config()) != resolved) std::abort();
  return 0;
}
