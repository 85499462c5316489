// A workbook stores dates and zero-padded codes as plain numbers. Only a cell's format tells.
#pragma once

#include <string>
#include <vector>

#include "excel/xml.hpp"

namespace propense::readers {

struct NumberFormat {
  bool is_date = false;
  bool is_time = false;          // of day, or a duration
  std::size_t least_digits = 0;  // 5 for the format 00000
};

// One for each style that a cell may have.
std::vector<NumberFormat> read_number_formats(const Archive& archive, const std::string& part);

}  // namespace propense::readers
