#include "study/answers.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/hex.hpp>

#include "propense/errors.hpp"
#include "study/result_folder.hpp"
#include "study/rows.hpp"
#include "study/upgrade.hpp"
#include "tables/record_reader.hpp"

namespace propense::study {

namespace fs = std::filesystem;

Answers::Answers(fs::path folder, std::string stored)
    : folder_(std::move(folder)),
      is_on_disk_(!folder_.empty() && fs::exists(folder_ / ledger_name)),
      ledger_(std::make_unique<ledger::Ledger>(is_on_disk_ ? folder_ / ledger_name : "")) {
  if (Upgrade::is_list_of_rounds(stored)) {
    rounds_before_ledgers_ = std::move(stored);
  } else if (!stored.empty()) {
    try {
      ledger_->merge(boost::algorithm::unhex(stored));
    } catch (const boost::algorithm::hex_decode_error&) {
      throw InputError("expected the text in which a review's rounds were stored");
    }
  }
}

Answers::Answers(const Answers& other)
    : ledger_(std::make_unique<ledger::Ledger>()), roll_(other.roll_) {
  ledger_->merge(other.ledger_->image());
}

std::string Answers::text() const { return boost::algorithm::hex(ledger_->image()); }

bool Answers::is_own(const fs::path& sheet) const {
  return !folder_.empty() &&
         fs::weakly_canonical(sheet.parent_path()) == fs::weakly_canonical(fs::absolute(folder_));
}

// Its own ledger takes in its sheets too, since whoever has had them read may delete them.
void Answers::take_review(const fs::path& folder, const ledger::Sheet::Expected& expected,
                          runtime::ThreadPool& pool, Notices& notices) {
  const fs::path file = folder / ledger_name;
  if (access(file.c_str(), W_OK) != 0 || access(folder.c_str(), W_OK) != 0)
    return ledger_->merge(runtime::read_file(file));
  const FolderLock lock(folder.parent_path(), pool);
  ledger::Ledger other(file);
  read_sheets_in(folder, other, expected, pool, notices);
  other.commit();
  ledger_->merge(other.image());
}

tables::Dataset Answers::read(runtime::Engine& engine, fitting::PipelineSpec& spec,
                              Notices& notices) {
  runtime::ThreadPool& pool = engine.pool();
  const bool has_columns = !spec.data.verified.empty() || !spec.data.known.empty();
  if (has_columns || !spec.verified_sheets.empty() || !ledger_->draws().empty() ||
      (!folder_.empty() && fs::exists(folder_ / "records")))
    spec.data = tables::rereadable(spec.data, pool);
  if (!roll_) roll_.emplace(spec.data, pool);
  tables::Dataset data = read_with_picks(engine, spec);

  ledger::Intake intake(*ledger_, *roll_, data, spec.data, pool, notices);
  Upgrade upgrade{*ledger_, *roll_, intake, data, pool};
  ledger::Sheet::Expected expected{data.id_name};
  std::vector<fs::path> reviews;
  std::vector<fs::path> from_elsewhere;
  for (const fs::path& sheet : spec.verified_sheets) {
    const fs::path folder = sheet.parent_path();
    if (is_own(sheet) || std::ranges::count(reviews, folder) > 0) continue;
    is_review_folder(folder) ? reviews.push_back(folder) : from_elsewhere.push_back(sheet);
  }
  if (!folder_.empty()) reviews.push_back(folder_);
  if (!spec.data.frames && (spec.data.content || tables::is_stored(spec.data.file)) &&
      std::ranges::any_of(reviews, [](const auto& folder) { return fs::exists(folder); }))
    expected.of_table = tables::RecordReader(spec.data, pool).header();

  // In the order in which they came about: a review draws from the rows that the others left.
  for (const fs::path& folder : reviews) {
    if (folder != folder_ && fs::exists(folder / ledger_name))
      take_review(folder, expected, pool, notices);
  }
  intake.take_columns();
  for (const fs::path& sheet : from_elsewhere) intake.take_sheet(sheet);
  if (!rounds_before_ledgers_.empty())
    upgrade.take_rounds(std::exchange(rounds_before_ledgers_, ""));
  for (const fs::path& folder : reviews) {
    upgrade.take_records(folder);
    on_sheets_.merge(read_sheets_in(folder, *ledger_, expected, pool, notices));
  }

  if (place(data)) return data;
  data = {};
  data = read_with_picks(engine, spec);
  place(data);
  return data;
}

tables::Dataset Answers::read_with_picks(runtime::Engine& engine, fitting::PipelineSpec& spec) {
  auto places = roll_->picked_places(*ledger_);
  return read_rows(engine, spec, std::move(places), roll_->bytes());
}

bool Answers::place(const tables::Dataset& data) {
  placed_ = roll_->place(*ledger_, data);
  for (const auto& [entry, draw, picks, places, is_second_look] : placed_) {
    for (std::size_t k = 0; data.sampling && k < draw.worked(); ++k) {
      const auto row = draw.picks[k].row;
      if (places[k] != fitting::Draw::gone &&
          (row == fitting::Draw::gone || data.sampling->counts[row] != 1))
        return false;
    }
  }
  return true;
}

std::vector<fs::path> Answers::sheets(const std::vector<fs::path>& given) const {
  std::vector<fs::path> all = given;
  std::erase_if(all, [&](const fs::path& sheet) { return is_own(sheet); });
  for (const ledger::Entry& draw : ledger_->draws()) {
    const fs::path file =
        folder_.filename() /
        (draw.is_on_screen ? ledger_name : fmt::format("round-{}.csv", draw.round));
    if (draw.origin == ledger::Origin::review && !draw.picks.empty() &&
        std::ranges::count(all, file) == 0)
      all.push_back(file);
  }
  return all;
}

std::vector<std::pair<fs::path, std::string>> Answers::missing_sheets(
    const fitting::Fit& fit, runtime::ThreadPool& pool) const {
  std::vector<std::pair<fs::path, std::string>> missing;
  const bool is_back =
      !placed_.empty() && !ledger_->draws().back().is_on_screen && FolderLock(folder_).is_held();
  for (ledger::Placed round : placed_) {
    const ledger::Entry& draw = ledger_->draws()[round.entry];
    for (auto k = std::ssize(round.picks) - 1; draw.is_on_screen && k >= 0; --k) {
      if (is_back && !fitting::is_class(round.picks[k]->verdict)) continue;
      round.picks.erase(round.picks.begin() + k);
      round.places.erase(round.places.begin() + k);
    }
    const auto is_on_a_sheet = [&](const auto& pick) { return on_sheets_.contains(pick.key); };
    if (draw.origin != ledger::Origin::review || round.picks.empty() ||
        std::ranges::any_of(draw.picks, is_on_a_sheet))
      continue;
    fs::path file = folder_ / fmt::format("round-{}.csv", draw.round);
    for (int copy = 2;
         fs::exists(file) ||
         std::ranges::count(missing, file, [](const auto& other) { return other.first; }) > 0;
         ++copy)
      file = folder_ / fmt::format("round-{} ({}).csv", draw.round, copy);
    missing.emplace_back(file, sheet_text(round, fit, pool));
  }
  return missing;
}

void Answers::save() {
  if (is_on_disk_) return ledger_->commit();
  fs::create_directories(folder_);
  ledger::Ledger stored(folder_ / ledger_name);
  stored.merge(ledger_->image());
  stored.commit();
}

void Answers::let_go(const tables::Dataset& data) {
  auto copy = std::make_unique<ledger::Ledger>();
  copy->merge(ledger_->image());
  save();
  ledger_ = std::move(copy);
  place(data);
}

}  // namespace propense::study
