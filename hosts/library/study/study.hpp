// Rows, a method and a ledger. Every command and every language calls this one object, whether it
// lives in a folder or in memory.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "review/round.hpp"
#include "study/export.hpp"
#include "study/rows.hpp"

namespace propense::study {

// What a reviewer says of a drawn row. The key finds the row, or else the place does.
struct Reply {
  std::string key{};
  std::optional<std::int64_t> place{};  // in the table, from 0
  std::string verified{};               // a word for yes, no or unsure; a blank changes nothing
  std::string note{}, reviewer{};
};

struct Drawn {
  std::int64_t place = 0;
  std::string key;
};

// The goal and the recall are by default those of the last round, and the seed that of the fit.
// A recall that is given makes the default goal `find`, and one of 0 drops the target.
struct Request {
  std::int64_t rows = 0;
  std::optional<std::string> goal{};
  std::optional<std::uint64_t> seed{};
  double budget = 0;            // of cost, in place of a number of rows
  bool is_second_look = false;  // at rows that were answered before
  std::optional<double> recall{};
  bool is_on_screen = false;  // and so on no sheet
};

// Where a study keeps its ledger and its results.
struct Home {
  std::filesystem::path folder{};         // empty for a study in memory
  std::filesystem::path pipeline_file{};  // that the settings came from, if any
  bool is_as_written = false;             // nothing was set on top of that file
  std::string ledger{};                   // an earlier study's ledger_text(), to go on from
};

// What it takes to add to a folder's ledger without the study.
struct Handover {
  std::size_t draws = 0;      // that the study knows of
  std::int64_t snapshot = 0;  // of the table
  std::shared_ptr<const ledger::RowIndex> index{};
  std::unordered_map<std::string, std::int64_t> places{};  // of the picks in the table, by key
};

// A study holds its folder while it lives, and another that wants the folder waits. It is not for
// two threads at once, and the engine must outlive it.
class Study {
 public:
  // A table beyond the spec's budget is sampled.
  static Study fit(runtime::Engine& engine, fitting::PipelineSpec spec, const Home& home = {},
                   Notices of_settings = {});
  // With a stored model in place of a fit. Throws InputError if that is of another table.
  static Study restore(runtime::Engine& engine, fitting::PipelineSpec spec, fitting::Model model,
                       const Home& home = {});
  // The folder of a fit, which is made again if its table has changed. `changes` may say where the
  // files are now, and have `data.by`, `top`, `report_rows` and `review`.
  static Study open(runtime::Engine& engine, const std::filesystem::path& folder,
                    const runtime::Config& changes);
  // In memory, with a ledger of its own.
  Study copy() const;
  // With this ledger added to the folder's.
  Study copy_into(const std::filesystem::path& folder) const;

  Study(Study&& other) noexcept;
  Study& operator=(Study&& other) noexcept;
  ~Study();

  // Takes the request's goal and recall. The ledger has them from the next draw or save on.
  review::Aim aim_at(const Request& request);
  // In the order in which to check them. Empty, with a notice, if no row is left.
  std::vector<Drawn> draw(const Request& request);
  std::vector<Drawn> last_drawn() const;
  // All of them, or none.
  void answer(std::span<const Reply> replies);

  // Commits the ledger, and lets go of it and of the folder. From then on it is told of draws and
  // answers, and whoever saves its results holds the folder meanwhile.
  Handover let_go();
  void follow(std::vector<ledger::Entry> draws);
  void save_results();
  // Far quicker, but the study is then good for nothing else.
  review::Deck follow_to_deal(std::vector<ledger::Entry> draws, review::Aim aim);
  // Of the same folder as it is now.
  Study reopened() const;
  const std::filesystem::path& folder() const;  // empty in memory

  // Valid until the next draw or answer.
  const fitting::Fit& fitted() const;
  std::string model_bytes() const { return fitted().model.to_bytes(); }
  nlohmann::ordered_json summary();
  std::string report();
  // The summary, with its review in plain words as `html`.
  nlohmann::ordered_json progress();
  std::string ledger_text() const;
  // Hands over the table for analysis, and returns what export_rows does.
  nlohmann::ordered_json export_to(const ExportSink& sink);
  // The files that an output must not replace.
  std::vector<std::filesystem::path> own_files() const;

  // Writes the ledger, the results and the sheets, in this order: a kill at any point leaves a
  // folder that the next call makes whole. Returns the summary with its timing, and the `sheets`
  // that an opened study wrote.
  nlohmann::ordered_json save();

 private:
  struct State;
  explicit Study(std::unique_ptr<State> state);
  State& ready() const;  // with a fit
  std::unique_ptr<State> state_;
};

}  // namespace propense::study
