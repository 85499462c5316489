#include "review/sheet_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <set>

#include "propense/errors.hpp"
#include "review/sheet.hpp"
#include "runtime/config.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"

namespace propense::review {
namespace {

namespace fs = std::filesystem;

fs::path sheet_of(const fs::path& folder, std::int64_t round) {
  return folder / fmt::format("round-{}.csv", round);
}

std::set<std::int64_t> rounds_in(const fs::path& folder) {
  std::set<std::int64_t> numbers;
  for (const auto& place : {folder, record_of(sheet_of(folder, 1)).parent_path()}) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(place, absent)) {
      const std::string stem = entry.path().stem();
      const auto number = runtime::parse_integer(stem.substr(stem.find('-') + 1));
      if (!number) continue;
      const fs::path sheet = sheet_of(folder, *number);
      if (entry.path() == record_of(sheet) || !is_gone(sheet)) numbers.insert(*number);
    }
  }
  return numbers;
}

}  // namespace

std::vector<fs::path> sheets_in(const fs::path& folder) {
  std::vector<fs::path> sheets;
  for (const auto round : rounds_in(folder)) sheets.push_back(sheet_of(folder, round));
  return sheets;
}

fs::path next_sheet_in(const fs::path& folder) {
  const auto rounds = rounds_in(folder);
  return sheet_of(folder, rounds.empty() ? 1 : *rounds.rbegin() + 1);
}

bool is_among(const fs::path& sheet, std::span<const fs::path> sheets) {
  return std::ranges::any_of(sheets, [&](const fs::path& other) {
    return fs::weakly_canonical(record_of(other)) == fs::weakly_canonical(record_of(sheet));
  });
}

void save_record(const Round& round, const fs::path& sheet) {
  const fs::path record = record_of(sheet);
  const std::string text = round.to_json().dump(1) + "\n";
  if (fs::exists(record) && runtime::read_file(record) == text) return;
  fs::create_directories(record.parent_path());
  runtime::AtomicFile out(record);
  out.write(text);
  out.commit();
}

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  // A file system without locks is no reason to refuse.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(descriptor_);
  throw InputError(runtime::printable(folder.string()) +
                   ": another review of this folder is running");
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace propense::review
