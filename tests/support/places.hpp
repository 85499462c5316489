// Where tests find their inputs and leave their outputs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace propense::testing {

std::filesystem::path source_dir();
std::filesystem::path build_dir();

// Says why, and makes CTest count the test as skipped unless it fails. The test should then return.
void skip(const std::string& reason);
bool has_skipped();

// A public data set from PROPENSE_DATA. If it is absent, the test is skipped.
std::optional<std::filesystem::path> data_set(std::string_view name);

// An empty folder that goes away with the object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  std::filesystem::path write(std::string_view name, std::string_view bytes) const;
  std::string read(std::string_view name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace propense::testing
