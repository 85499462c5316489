#pragma once

#include <functional>
#include <string_view>

#include "excel/workbook.hpp"
#include "kit/protocol.hpp"

namespace propense::readers {

// Chooses a sheet, and hands over its description and then its rows, a line for each from row 1 on.
// Unless the request names one, it is the first visible sheet with the most columns that have
// roles.
void read_worksheet(const Workbook& workbook, const Request& request, std::int64_t allowance,
                    const std::function<void(const Description&)>& describe,
                    const std::function<void(std::string_view rows)>& take);

}  // namespace propense::readers
