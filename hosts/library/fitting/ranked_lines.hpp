// Lines that each end in their rank, when there are too many to sort in memory. Runs of them are
// sorted and set down in a scratch file, and one merge of the runs then counts off the ranks.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "runtime/thread_pool.hpp"

namespace propense::fitting {

class RankedLines {
 public:
  // The scratch file is made in `folder`, and has no name there.
  RankedLines(const std::filesystem::path& folder, std::size_t run_lines,
              const runtime::ThreadPool& pool);

  // The highest score gets rank 1, and ties keep their order. NaN gets no rank.
  void add(std::string_view line, double score);
  // Hands over all lines in the order in which they came, each with a comma, its rank and a break.
  void write(const std::function<void(std::string_view)>& out) &&;

 private:
  struct Entry {
    double key;          // the score, negated
    std::int64_t place;  // in its run

    auto operator<=>(const Entry&) const = default;
  };
  // Where each part stands in the file. The ranks are in the order of the sorted entries.
  struct Run {
    std::int64_t text = 0, lengths = 0, entries = 0, ranks = 0;
    std::size_t lines = 0, ranked = 0;
  };

  template <class T>
  void put(std::int64_t at, std::span<const T> values);
  template <class T>
  std::vector<T> get(std::int64_t at, std::size_t count);
  void set_down_text();
  void end_run();
  void merge();

  std::filesystem::path folder_;
  std::size_t run_lines_;
  const runtime::ThreadPool& pool_;
  std::fstream file_;
  std::int64_t end_ = 0;
  std::vector<Run> runs_{1};
  std::string text_;  // these three are of the last run
  std::vector<std::uint32_t> lengths_;
  std::vector<Entry> entries_;
};

}  // namespace propense::fitting
