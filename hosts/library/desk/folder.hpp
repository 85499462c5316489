// A review's folder while the screen has it: the study that counts, and what others do to its
// files.
#pragma once

#include "desk/cases.hpp"

namespace propense::desk {

// It is not for two threads at once.
class Folder {
 public:
  // What the rest of the desk needs of a study.
  struct Opened {
    study::Handover handover;
    std::shared_ptr<Cases> cases;
    std::shared_ptr<study::Study> dealing;
  };

  Folder(study::Study study, runtime::ThreadPool& pool);

  study::Study& study() { return study_; }
  Opened take_opened() { return std::move(opened_); }

  // Whether the table, a sheet, the model or the pipeline has changed since it was last opened.
  bool has_changed() const { return inputs() != inputs_ || outputs() != outputs_; }
  // Reads it all again, and perhaps makes a draw. After a failure the earlier study goes on.
  void reopen(const std::optional<study::Request>& draw);
  // Writes the results, unless they might overwrite a later fit's.
  void save();

 private:
  using Stamps = std::map<std::filesystem::path, std::filesystem::file_time_type>;
  Stamps inputs() const;
  Stamps outputs() const;
  Opened let_go(study::Study& study) const;

  runtime::ThreadPool& pool_;
  study::Study study_;
  std::vector<std::filesystem::path> tables_;
  Stamps inputs_, outputs_;
  bool is_outdated_ = false;
  Opened opened_;
};

}  // namespace propense::desk
