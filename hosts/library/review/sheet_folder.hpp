// The folder in which a review keeps its sheets, and the records of their draws.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "review/round.hpp"

namespace propense::review {

// round-1.csv, round-2.csv and so on, as far as the sheet or its record is there.
std::vector<std::filesystem::path> sheets_in(const std::filesystem::path& folder);
// One past the last of those.
std::filesystem::path next_sheet_in(const std::filesystem::path& folder);

bool is_among(const std::filesystem::path& sheet, std::span<const std::filesystem::path> sheets);

void save_record(const Round& round, const std::filesystem::path& sheet);

// Keeps a second review out of a folder, and ends with the process however that ends.
class FolderLock {
 public:
  // Throws InputError if another holds it.
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace propense::review
