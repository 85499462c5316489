#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/method.hpp"
#include "table/dataset.hpp"

namespace propense::pipeline {

// The unlabeled rows, likeliest hidden positive first. Ties keep the order of the file.
std::vector<std::int64_t> hidden_ranking(const std::vector<double>& labels,
                                         const std::vector<double>& p_hidden);

enum class Ranks { omit, include };

std::string scores_header(const table::Dataset& data, Ranks ranks);

// Hands `write` the lines of all rows, in order, a few thousand at a time.
void write_scores(const table::Dataset& data, const runtime::Prediction& scores, Ranks ranks,
                  runtime::ThreadPool& pool, const std::function<void(std::string_view)>& write);

}  // namespace propense::pipeline
