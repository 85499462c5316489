#pragma once

#include <optional>

#include "runtime/files.hpp"
#include "runtime/thread_pool.hpp"

namespace propense::api {

// Standard output if the path is "-", else a file that appears whole or not at all.
class Output {
 public:
  // Refuses to replace one of `inputs`, or a sheet that holds answers.
  Output(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs,
         runtime::ThreadPool& pool);

  void write(std::string_view bytes);
  void commit();

 private:
  runtime::ThreadPool& pool_;
  std::optional<runtime::AtomicFile> file_;
};

}  // namespace propense::api
