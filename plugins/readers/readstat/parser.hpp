// ReadStat's parser, with handlers that may throw.
#pragma once

#include <readstat.h>

#include <filesystem>
#include <functional>
#include <string>

namespace propense::readers {

using Parse = readstat_error_t (*)(readstat_parser_t*, const char* path, void* context);

// Each may be left empty. ReadStat skips the rows if nothing takes their values.
struct Handlers {
  std::function<void(readstat_variable_t&, const char* label_set)> variable{};
  std::function<void(readstat_variable_t&)> weight{};
  std::function<void(const char* label_set, readstat_value_t, const char* label)> label{};
  std::function<void(readstat_variable_t&, readstat_value_t)> value{};
};

// Throws Refusal if the file is damaged. An empty `encoding` means the file's own.
void parse_file(Parse parse, const std::filesystem::path& file, const std::string& encoding,
                const Handlers& handlers);

}  // namespace propense::readers
