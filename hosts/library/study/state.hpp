// What a study holds, and how its fit and its summary follow from the ledger.
#pragma once

#include "study/answers.hpp"
#include "study/result_folder.hpp"
#include "study/study.hpp"

namespace propense::study {

struct Study::State {
  State(runtime::Engine& own_engine, fitting::PipelineSpec spec, Home own_home,
        std::unique_ptr<FolderLock> held = nullptr);
  State(const State& other);

  // Reads the table and its answers. Keeps the stored model if it is of these rows, and otherwise
  // fits if it may.
  using Stored = std::function<std::optional<fitting::Model>(const tables::Dataset&)>;
  bool load(const Stored& stored, bool may_fit);
  // After the ledger has gained answers.
  void take_in_answers();
  // A sample must hold the checked rows as themselves, so it is drawn again for new answers. Memory
  // holds only one, and after a failure the study has no fit until this succeeds.
  void sample_again();
  // The screen may have written to the ledger since this study last saved it.
  ledger::Ledger& ledger_to_write();

  // The further fits of the first summary serve all later ones.
  inference::Summary summarise();
  void keep_findings();

  review::Aim aim_now() { return aim.value_or(review::aim_in(answers.ledger())); }
  void keep_aim();
  review::Pool pool() {
    return {*fit, findings ? findings->holes : review::Holes(), answers.ledger(), answers.roll(),
            engine.pool()};
  }

  ResultFolder result_folder() const;
  // Makes every file of the results, and returns the summary with its timing.
  nlohmann::ordered_json prepare(ResultFolder& out);

  runtime::Engine& engine;
  fitting::PipelineSpec stated;
  Home home{};
  std::unique_ptr<FolderLock> lock{};
  fitting::Stopwatch total{};
  TableStamp stamp{stated.data};
  Answers answers;
  std::optional<fitting::Fit> fit{};
  std::optional<fitting::Model> set_aside{};  // while there is no fit
  std::optional<inference::Findings> findings{};
  Notices notices{};                                 // of the last change
  std::optional<review::Aim> aim{};                  // that was asked for since the study was made
  runtime::Config changes = runtime::Config::map();  // with which its folder was opened
  bool is_opened = false;
  bool is_exhausted = false;  // the last draw found no row
  std::int64_t rows_drawn = 0;
  double read_seconds = 0;

 private:
  bool fit_to(tables::Dataset data, const fitting::PipelineSpec& spec,
              std::optional<fitting::Model> stored, bool may_fit);
  Notices of_unused_answers() const;
  std::string pipeline_text() const;
  bool is_rerun() const;
};

}  // namespace propense::study
