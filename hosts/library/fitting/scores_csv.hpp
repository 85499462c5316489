#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fitting/method.hpp"
#include "tables/dataset.hpp"

namespace propense::fitting {

// The unlabeled rows, likeliest hidden positive first. Ties keep the order of the file.
std::vector<std::int64_t> hidden_ranking(const std::vector<double>& labels,
                                         const std::vector<double>& p_hidden);

void append_score(std::string& line, double score);

// A row's line, up to and with its p_hidden.
void append_scores(std::string& line, const tables::Dataset& data, const Prediction& scores,
                   std::int64_t row);

enum class Ranks { omit, include };

// `more` ends the line, and starts with a comma.
std::string scores_header(const tables::Dataset& data, Ranks ranks, std::string_view more = {});

// Hands `write` the lines of all rows, in order, a few thousand at a time. `more` is empty,
// or has the end of each.
void write_scores(const tables::Dataset& data, const Prediction& scores, Ranks ranks,
                  runtime::ThreadPool& pool, const std::function<void(std::string_view)>& write,
                  std::span<const std::string> more = {});

}  // namespace propense::fitting
