#pragma once

#include <filesystem>
#include <vector>

#include "runtime/component.hpp"

namespace propense::runtime {

// Loads a plugin for the rest of the process's life. Throws InputError, naming the file and the
// cause, if it is broken, foreign or too new.
std::vector<Component> load_library(const std::filesystem::path& file);

// The same for a plugin that is in memory already. `file` is where its code is.
std::vector<Component> adopt_plugin(const propense_plugin& plugin,
                                    const std::filesystem::path& file);

// The prefix that holds the host library: PREFIX/lib/propense/plugins and PREFIX/share/propense.
std::filesystem::path install_prefix();

}  // namespace propense::runtime
