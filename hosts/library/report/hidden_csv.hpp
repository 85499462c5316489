#pragma once

#include <string>

#include "inference/hidden_list.hpp"

namespace propense::report {

// ",reason_1,reason_2", and a row's cells under that.
std::string reason_header(std::size_t count);
std::string reason_cells(const inference::Reasons& reasons, std::size_t count);

// The content of hidden.csv.
std::string hidden_csv(const fitting::Fit& fit, const inference::HiddenList& list,
                       runtime::ThreadPool& pool);

}  // namespace propense::report
