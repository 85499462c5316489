// All that a plugin's author includes. Derive from one of the classes in sdk/components.hpp and
// name the result in PROPENSE_PLUGIN. The SDK is headers only: abi.h is all that a host sees.
#pragma once

#include "propense/sdk/components.hpp"  // IWYU pragma: export
#include "propense/sdk/entry.hpp"       // IWYU pragma: export
