// The changelog's upgrade step for `audit_file`, which the first release's client program calls.
#pragma once

#include <filesystem>
#include <string>

#include "propense/jobs.hpp"

inline void draw_by_review(const propense::Session& session, const std::filesystem::path& folder,
                           const propense::Pipeline& /*table*/, int rows,
                           const std::filesystem::path& sheet) {
  propense::review_folder(session, folder, propense::Pipeline().set("rows", std::to_string(rows)));
  std::filesystem::copy_file(folder / "review/round-1.csv", sheet);
}

#define audit_file draw_by_review  // NOLINT(readability-identifier-naming)
