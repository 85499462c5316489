#include "fitting/ranked_lines.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <queue>
#include <system_error>

#include "runtime/text.hpp"

namespace propense::fitting {
namespace {

constexpr std::size_t lines_at_a_time = 4096;

void check_scratch(bool succeeded, const std::filesystem::path& folder) {
  if (succeeded) return;
  throw std::system_error(errno, std::generic_category(),
                          "cannot keep a scratch file in " + runtime::printable(folder.string()));
}

}  // namespace

RankedLines::RankedLines(const std::filesystem::path& folder, std::size_t run_lines,
                         const runtime::ThreadPool& pool)
    : folder_(folder), run_lines_(run_lines), pool_(pool) {
  std::string name = folder / ".ranks.XXXXXX";
  const int descriptor = mkstemp(name.data());
  check_scratch(descriptor >= 0, folder_);
  file_.open(name, std::ios::in | std::ios::out | std::ios::binary);
  unlink(name.c_str());
  close(descriptor);
  check_scratch(file_.is_open(), folder_);
}

template <class T>
void RankedLines::put(std::int64_t at, std::span<const T> values) {
  file_.seekp(at).write(reinterpret_cast<const char*>(values.data()), values.size_bytes()).flush();
  check_scratch(file_.good(), folder_);
  end_ = std::max<std::int64_t>(end_, at + values.size_bytes());
}

template <class T>
std::vector<T> RankedLines::get(std::int64_t at, std::size_t count) {
  pool_.throw_if_cancelled();
  std::vector<T> values(count);
  file_.seekg(at).read(reinterpret_cast<char*>(values.data()), count * sizeof(T));
  check_scratch(file_.good(), folder_);
  return values;
}

void RankedLines::add(std::string_view line, double score) {
  if (!std::isnan(score)) entries_.push_back({-score, std::ssize(lengths_)});
  lengths_.push_back(line.size());
  text_ += line;
  if (lengths_.size() % lines_at_a_time == 0) set_down_text();
  if (lengths_.size() == run_lines_) end_run();
}

void RankedLines::set_down_text() {
  put<char>(end_, text_);
  text_.clear();
}

void RankedLines::end_run() {
  set_down_text();
  std::ranges::sort(entries_);
  Run& run = runs_.back();
  run.lines = lengths_.size();
  run.ranked = entries_.size();
  put<std::uint32_t>(run.lengths = end_, lengths_);
  put<Entry>(run.entries = end_, entries_);
  run.ranks = end_;
  end_ += run.ranked * sizeof(std::int64_t);
  runs_.push_back({.text = end_});
  lengths_.clear();
  entries_.clear();
}

void RankedLines::merge() {
  struct Reader {
    std::size_t done = 0;  // entries before these
    std::vector<Entry> entries;
    std::vector<std::int64_t> ranks;
  };
  std::vector<Reader> readers(runs_.size());
  using Head = std::pair<double, std::size_t>;  // a key, and its run
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto offer_next = [&](std::size_t k) {
    auto& [done, entries, ranks] = readers[k];
    if (ranks.size() == entries.size()) {
      put<std::int64_t>(runs_[k].ranks + done * sizeof(std::int64_t), ranks);
      done += ranks.size();
      ranks.clear();
      entries = get<Entry>(runs_[k].entries + done * sizeof(Entry),
                           std::min(lines_at_a_time, runs_[k].ranked - done));
    }
    if (!entries.empty()) heads.emplace(entries[ranks.size()].key, k);
  };
  for (std::size_t k = 0; k < runs_.size(); ++k) offer_next(k);
  for (std::int64_t rank = 1; !heads.empty(); ++rank) {
    const std::size_t k = heads.top().second;
    heads.pop();
    readers[k].ranks.push_back(rank);
    offer_next(k);
  }
}

void RankedLines::write(const std::function<void(std::string_view)>& out) && {
  end_run();
  entries_ = {};
  merge();
  for (const Run& run : runs_) {
    std::vector<std::int64_t> rank_of(run.lines);
    const auto ranks = get<std::int64_t>(run.ranks, run.ranked);
    for (std::size_t k = 0; const Entry& entry : get<Entry>(run.entries, run.ranked))
      rank_of[entry.place] = ranks[k++];
    const auto lengths = get<std::uint32_t>(run.lengths, run.lines);
    std::int64_t at = run.text;
    for (std::size_t first = 0; first < run.lines; first += lines_at_a_time) {
      const std::size_t end = std::min(run.lines, first + lines_at_a_time);
      const auto text = get<char>(
          at, std::accumulate(lengths.begin() + first, lengths.begin() + end, std::size_t{0}));
      at += std::ssize(text);
      std::string lines;
      const char* line = text.data();
      for (std::size_t k = first; k < end; line += lengths[k++]) {
        lines.append(line, lengths[k]) += ',';
        if (rank_of[k] > 0) lines += std::to_string(rank_of[k]);
        lines += '\n';
      }
      out(lines);
    }
  }
}

}  // namespace propense::fitting
