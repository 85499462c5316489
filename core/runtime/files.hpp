#pragma once

#include <deque>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace propense::runtime {

// At most `limit` bytes. Throws InputError if the file cannot be read.
std::string read_file(const std::filesystem::path& file,
                      std::size_t limit = std::numeric_limits<std::size_t>::max());

// The folders in an environment variable such as PATH. Empty entries are dropped: they would mean
// the working directory.
std::vector<std::filesystem::path> folders_in(const char* variable);

// Throws InputError if `output` is one of `inputs` under any name, or a folder.
void check_output(const std::filesystem::path& output,
                  const std::vector<std::filesystem::path>& inputs);

// A file that appears whole or not at all. Where the file system allows, it has no name until
// prepare(), so a kill before then leaves nothing behind. A device or a pipe is written in place.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& target);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  // Everything that can run out of space. commit() calls it if the caller did not.
  void prepare();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool in_place_ = false;
  bool named_ = false;
};

// Files that belong together: none replaces an earlier one until all are on the disk.
class OutputFolder {
 public:
  // Touches nothing yet, but refuses a folder that could not be made.
  OutputFolder(std::filesystem::path folder, std::vector<std::filesystem::path> inputs);

  // Refuses, before any long work, a name whose file would overwrite an input.
  void expect(const std::vector<std::string>& names) const;
  AtomicFile& add(const std::string& name);
  void commit();

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> inputs_;
  std::deque<AtomicFile> files_;
};

}  // namespace propense::runtime
