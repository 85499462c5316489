// The columns of a survey's design, where the file or their names leave no doubt.
#pragma once

#include <span>

#include "notices/notice.hpp"
#include "tables/data_spec.hpp"

namespace propense::tables {

// Gives them their roles in `spec`, among the columns of which it says nothing. Throws InputError
// where two readings are about as likely.
Notices find_survey_columns(std::span<const std::string> header, const std::string& declared_weight,
                            DataSpec& spec);

}  // namespace propense::tables
