#include "desk/folder.hpp"

#include "ledger/intake.hpp"
#include "propense/errors.hpp"
#include "study/result_folder.hpp"
#include "tables/record_reader.hpp"

namespace propense::desk {
namespace {

namespace fs = std::filesystem;

std::map<fs::path, fs::file_time_type> stamps_of(const std::set<fs::path>& files) {
  std::map<fs::path, fs::file_time_type> stamps;
  for (const fs::path& file : files) stamps[file] = tables::last_change(file);
  return stamps;
}

std::vector<fs::path> tables_of(const study::Study& study) {
  const fitting::PipelineSpec& spec = study.fitted().model.spec;
  return spec.data.frames ? std::vector<fs::path>() : std::vector{spec.data.file, spec.positives};
}

}  // namespace

Folder::Folder(study::Study study, runtime::ThreadPool& pool)
    : pool_(pool), study_(std::move(study)), tables_(tables_of(study_)) {
  study_.save();
  inputs_ = inputs();
  outputs_ = outputs();
  opened_ = let_go(study_);
}

Folder::Stamps Folder::inputs() const {
  std::set<fs::path> files = ledger::possible_sheets_in(study_.folder() / "review");
  files.insert(tables_.begin(), tables_.end());
  return stamps_of(files);
}

Folder::Stamps Folder::outputs() const {
  return stamps_of({study_.folder() / "model.propense", study_.folder() / "pipeline.yaml"});
}

Folder::Opened Folder::let_go(study::Study& study) const {
  Opened opened{study.let_go(), nullptr, std::make_shared<study::Study>(study.copy())};
  opened.cases = std::make_shared<Cases>(study.fitted(), opened.handover.index, pool_);
  std::vector<std::int64_t> picked;
  picked.reserve(opened.handover.places.size());
  for (const auto& [key, place] : opened.handover.places) picked.push_back(place);
  opened.cases->hold(std::move(picked));
  return opened;
}

void Folder::reopen(const std::optional<study::Request>& draw) {
  {
    // A command that is at work would leave other files than it has now.
    const study::FolderLock wait(study_.folder(), pool_);
    is_outdated_ = is_outdated_ || outputs() != outputs_;
    inputs_ = inputs();
    outputs_ = outputs();
  }
  study::Study next = study_.reopened();
  if (draw) next.draw(*draw);
  opened_ = let_go(next);
  study_ = std::move(next);
  tables_ = tables_of(study_);
  is_outdated_ = false;
}

void Folder::save() {
  const study::FolderLock lock(study_.folder(), pool_);
  if (is_outdated_ || outputs() != outputs_)
    throw std::runtime_error("another command has changed the folder, which is not yet read again");
  study_.save_results();
  outputs_ = outputs();
}

}  // namespace propense::desk
