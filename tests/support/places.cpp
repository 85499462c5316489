#include "support/places.hpp"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "runtime/files.hpp"

namespace propense::testing {
namespace fs = std::filesystem;

fs::path source_dir() { return PROPENSE_SOURCE_DIR; }
fs::path build_dir() { return PROPENSE_BUILD_DIR; }

namespace {
bool skipped = false;
}

void skip(const std::string& reason) {
  std::printf("SKIPPED: %s\n", reason.c_str());
  skipped = true;
}

bool has_skipped() { return skipped; }

std::optional<fs::path> data_set(std::string_view name) {
  for (const auto& folder : runtime::folders_in("PROPENSE_DATA")) {
    if (fs::exists(folder / name)) return fs::absolute(folder / name);
  }
  skip(std::string(name) + " is not in PROPENSE_DATA");
  return std::nullopt;
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "propense-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(std::string_view name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::FILE* stream = std::fopen(file.c_str(), "wb");
  if (stream == nullptr) throw std::runtime_error("cannot write " + file.string());
  std::fwrite(bytes.data(), 1, bytes.size(), stream);
  std::fclose(stream);
  return file;
}

std::string Scratch::read(std::string_view name) const { return runtime::read_file(path_ / name); }

}  // namespace propense::testing
