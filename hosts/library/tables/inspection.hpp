#pragma once

#include <nlohmann/json_fwd.hpp>

#include "runtime/thread_pool.hpp"
#include "tables/data_spec.hpp"

namespace propense::tables {

// Reads the file as a fit would, and tells how it was understood. docs/tables.md lists the keys.
nlohmann::ordered_json inspect(const DataSpec& spec, runtime::ThreadPool& pool);

}  // namespace propense::tables
