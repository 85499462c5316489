// Where a job's rows come from: a program's table, or else the file that the settings name.
#pragma once

#include "api/handles.hpp"

namespace propense::api {

// The table as it is now; later columns are not seen.
tables::Frames frames_of(const propense_table& table);

// Makes `spec` read the table, and gives each column that is named for a role that role. Returns
// the keys of those roles.
std::vector<std::string> read_from(tables::DataSpec& spec, const propense_table& table,
                                   Notices& notices);

// The `data` section of `settings`, laid over `base`, with its table or its file. A column that the
// section or the table gives a role is among the `required_roles`.
tables::DataSpec located(const propense_settings& settings, const propense_table* table,
                         Notices& notices, const tables::DataSpec& base = {});

}  // namespace propense::api
