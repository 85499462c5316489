// One draw of rows with the answers to it, and how several are pooled.
#pragma once

#include <cmath>
#include <nlohmann/json_fwd.hpp>
#include <span>

#include "fitting/study.hpp"
#include "review/draw.hpp"
#include "tables/dataset.hpp"

namespace propense::review {

enum class Answer { blank, no, yes, unsure };

struct Round {
  struct Entry {
    std::string id;
    double chance = std::nan("");  // unknown for a row that someone added by hand
    Answer answer = Answer::blank;
    std::vector<Answer> earlier{};  // that it replaced

    // Returns "changed from yes to no" if it replaces an answer, and else nothing.
    std::string set(Answer given);
  };

  std::string source{};  // for messages
  Goal goal = Goal::estimate;
  // Of the ids and labels of the table that it was drawn from. A sheet of `audit` has none, and
  // may not have been drawn from the rows that earlier ones left.
  std::uint64_t table = 0;
  bool by_position = false;  // whether the ids are row numbers
  std::vector<Entry> entries{};
  std::vector<std::string> header{};  // of its sheet, as it was written

  std::int64_t count(Answer answer) const {
    return std::ranges::count(entries, answer, &Entry::answer);
  }

  nlohmann::json to_json() const;
  static Round from_json(const nlohmann::json& stored, const std::string& source);
};

const char* name_of(Goal goal);
const char* name_of(Answer answer);
// Throws InputError for another name.
Goal goal_named(std::string_view name);

// How the rows of a table are told apart on a sheet, and which of them one answer settles.
class Cases {
 public:
  // Keeps a reference to `data`.
  Cases(const tables::Dataset& data, tables::Design design);

  // Ids will not do if there are none, or if rows share one and may differ in class.
  bool by_position() const { return by_position_; }
  std::string id_name() const { return by_position_ ? "row" : data_.id_name; }
  std::string id(std::int64_t row) const {
    return by_position_ ? std::to_string(row + 1) : data_.id(row);
  }
  std::uint64_t digest() const;

  // For each entry, the rows that its answer settles; none if the table has no such id.
  std::vector<std::vector<std::int64_t>> rows_of(const Round& round) const;

  // The unlabeled cases that have no answer, and are on none of these rounds' sheets.
  std::vector<Candidate> candidates(std::span<const double> p_hidden,
                                    std::span<const Round> rounds) const;

  Round round_of(const std::vector<Pick>& picks, Goal goal) const;

 private:
  std::int64_t leader(std::int64_t row) const {
    return study_.cases_share_a_class() ? study_.case_of(row) : row;
  }

  const tables::Dataset& data_;
  fitting::Study study_;
  bool by_position_ = false;
};

// Gives the rows their answers, and each answer its reach. Throws InputError for an id that fits no
// row, and for two answers that disagree.
void add_rounds(tables::Dataset& data, tables::Design design, std::span<const Round> rounds);

}  // namespace propense::review
