// A study's ledger, together with the table that it is laid against.
#pragma once

#include "fitting/pipeline_spec.hpp"
#include "ledger/intake.hpp"

namespace propense::study {

class Answers {
 public:
  // `folder` is that of the ledger and the sheets; empty in memory. Until save(), a ledger that is
  // not there yet stays in memory.
  Answers(std::filesystem::path folder, std::string stored);
  Answers(const Answers& other);

  // Reads the spec's rows, and takes in every answer: from its columns and sheets, and the folder.
  tables::Dataset read(runtime::Engine& engine, fitting::PipelineSpec& spec, Notices& notices);
  // The rows alone, after that. A sample of them holds every pick.
  tables::Dataset read_with_picks(runtime::Engine& engine, fitting::PipelineSpec& spec);
  // After the ledger has changed. False if a sample lacks some row that has an answer.
  bool place(const tables::Dataset& data);

  ledger::Ledger& ledger() { return *ledger_; }
  ledger::Roll& roll() { return *roll_; }
  const std::vector<ledger::Placed>& placed() const { return placed_; }
  fitting::Draws draws() const { return draws_of(placed_); }

  std::string text() const;
  // As pipeline.yaml lists them: those of this folder's own rounds, and the others in `given`.
  std::vector<std::filesystem::path> sheets(const std::vector<std::filesystem::path>& given) const;
  // The text of each round's sheet, if none that was read has any of its rows. A round of the
  // screen gets one for the rows that it left open, once the review has gone back to sheets.
  std::vector<std::pair<std::filesystem::path, std::string>> missing_sheets(
      const fitting::Fit& fit, runtime::ThreadPool& pool) const;
  void save();
  // Saves, and goes on with a copy in memory.
  void let_go(const tables::Dataset& data);

 private:
  bool is_own(const std::filesystem::path& sheet) const;
  void take_review(const std::filesystem::path& folder, const ledger::Sheet::Expected& expected,
                   runtime::ThreadPool& pool, Notices& notices);

  std::filesystem::path folder_;
  bool is_on_disk_ = false;
  std::unique_ptr<ledger::Ledger> ledger_;
  std::string rounds_before_ledgers_{};
  std::optional<ledger::Roll> roll_{};
  std::vector<ledger::Placed> placed_{};
  std::set<std::string> on_sheets_{};  // by key
};

}  // namespace propense::study
