// A round writes the records first, then the results, then the sheet. A kill at any point leaves a
// folder that the next call makes whole.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/files.hpp"
#include "api/result_folder.hpp"
#include "propense/jobs.hpp"
#include "report/summary_text.hpp"
#include "review/progress.hpp"
#include "review/sheet.hpp"
#include "review/sheet_folder.hpp"
#include "runtime/text.hpp"
#include "tables/record_reader.hpp"

namespace propense {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct Request {
  std::int64_t rows = 0;
  std::optional<review::Goal> goal{};
  std::optional<std::uint64_t> seed{};
  runtime::Config data = runtime::Config::map();
  std::vector<runtime::Config> of_list{};  // keys that go to the pipeline as they are

  explicit Request(const runtime::Config& config) {
    config.expect_keys("", {"rows", "goal", "seed", "data", "top", "report_rows"});
    for (const char* key : {"top", "report_rows"}) {
      if (const runtime::Config* given = config.find(key)) of_list.push_back(*given);
    }
    if (const runtime::Config* given = config.find("rows")) {
      rows = given->as_integer("rows");
      if (rows < 1)
        given->fail("rows", "expected a whole number at least 1, not " + given->described());
    }
    if (const runtime::Config* given = config.find("goal"))
      goal = review::goal_named(given->as_text("goal"));
    if (config.find("seed") != nullptr) seed = fitting::version_checked_seed(config);
    if (const runtime::Config* given = config.find("data")) data = *given;
    data.expect_keys("data", {"file", "by", "positives"});
  }
};

// The folder's pipeline. A table that has moved is sought in and beside the folder, and here.
detail::PipelineState pipeline_of(const fs::path& folder, const Request& request) {
  if (!fs::is_regular_file(folder / "pipeline.yaml") ||
      !fs::is_regular_file(folder / "model.propense")) {
    throw InputError(runtime::printable(folder.string()) +
                     ": expected the folder that 'propense fit' wrote, with its pipeline.yaml and "
                     "model.propense");
  }
  detail::PipelineState settings =
      detail::Access::state(Pipeline::from_file(folder / "pipeline.yaml"));
  for (const auto& change : request.of_list) settings.config.set(change.key, change);
  for (const auto& change : request.data.items)
    settings.config.set_path("data." + change.key, change);
  for (const std::string key : {"file", "positives"}) {
    const runtime::Config* data = settings.config.find("data");
    const runtime::Config* entry = data != nullptr ? data->find(key) : nullptr;
    if (entry == nullptr || request.data.find(key) != nullptr) continue;
    const fs::path file = entry->as_text("data." + key);
    if (file != "-" && (file.is_relative() || fs::exists(file))) continue;
    const std::vector<fs::path> places{folder / file.filename(), folder / ".." / file.filename(),
                                       file.filename()};
    const auto found = std::ranges::find_if(
        places, [](const fs::path& place) { return fs::is_regular_file(place); });
    if (found == places.end()) {
      throw InputError(fmt::format("{}: say where it is now with {}",
                                   file == "-" ? "the table came from standard input"
                                               : runtime::printable(file.string()) + " is gone",
                                   key == "file" ? "--data" : "--positives"));
    }
    settings.config.set_path("data." + key,
                             runtime::Config::scalar(fs::canonical(*found).string()));
  }
  return settings;
}

// A model of the first release has no digest of its table, so its scores stand in.
bool gave_its_scores(const fitting::Model& model, const tables::Dataset& data,
                     const fs::path& folder, runtime::ThreadPool& pool) {
  Notices of_encoder;
  std::set<std::string> of_plugins;
  const auto scores =
      model.predict(model.encoder.encode(data.features, pool, of_encoder), of_plugins);
  tables::RecordReader reader({.file = folder / "scores.csv"}, pool);
  std::int64_t row = 0;
  for (std::vector<std::string> cells; reader.next(cells); ++row) {
    if (row == data.rows || cells.size() < 3) return false;
    if (!data.facts.label.empty() && runtime::parse_number(cells[1]) != data.facts.label[row])
      return false;
    if (std::abs(runtime::parse_number(cells[2]).value_or(-1) - scores.p_positive[row]) > 1e-6)
      return false;
  }
  return row == data.rows;
}

class FolderReview {
 public:
  FolderReview(runtime::Engine& engine, fs::path folder, const runtime::Config& settings)
      : engine_(engine),
        folder_(std::move(folder)),
        request_(settings),
        stated_(detail::located_spec(engine.registry(), pipeline_of(folder_, request_))) {}

  Json run() {
    refuse_a_sampled_fit();
    const fitting::Fit fit = restored();
    auto summary = summarised(fit);
    if (request_.rows > 0) draw(fit, summary.warnings);
    auto sheets = missing_sheets(fit);
    const auto carried = std::move(summary.review->fit_warnings);
    summary.review = review::progress_of(summary, rounds_, request_.rows);
    summary.review->fit_warnings = carried;

    detail::ResultFolder out(folder_, {stated_.data.file, stated_.positives},
                             detail::pipeline_text(stated_, folder_), stated_.report);
    engine_.pool().throw_if_cancelled();
    for (std::size_t k = 0; k < rounds_.size(); ++k) {
      if (rounds_[k].table != 0) review::save_record(rounds_[k], stated_.verified_sheets[k]);
    }
    Json result = out.write(summary, earlier_.value("timing", Json::object()), engine_.pool());
    result["sheets"] = Json::array();
    for (const auto& [sheet, text] : sheets) {
      runtime::AtomicFile file(sheet);
      file.write(text);
      file.commit();
      result["sheets"].push_back(sheet.string());
    }
    return result;
  }

 private:
  [[noreturn]] void refuse_the_table() const {
    const std::string folder = runtime::printable(folder_.string());
    throw InputError(fmt::format(
        "{}: is not the table that was fitted: its rows, values or labels have changed. Give that "
        "table with --data, or fit again, which keeps the answers: propense run {}/pipeline.yaml "
        "--out {}",
        stated_.data.source_name(), folder, folder));
  }

  // Sheets that the pipeline does not list yet are those of a round that was cut short, or of a
  // review from before the last fit. They must be this table's.
  void take_in_sheets(tables::Dataset& data, tables::Design design) {
    const auto listed = stated_.verified_sheets.size();
    for (const auto& sheet : review::sheets_in(detail::review_folder_in(folder_))) {
      if (!fs::exists(review::record_of(sheet))) {
        throw InputError(
            fmt::format("{}: the record of its draw, {}, is gone; restore it, or move the sheet "
                        "away and give its answers in --known",
                        runtime::printable(sheet.string()),
                        runtime::printable(review::record_of(sheet).string())));
      }
      if (!review::is_among(sheet, stated_.verified_sheets))
        stated_.verified_sheets.push_back(fs::absolute(sheet));
    }
    for (const auto& sheet : stated_.verified_sheets) {
      const auto& round = rounds_.emplace_back(
          review::read_sheet(sheet, data.id_name, engine_.pool(), data.warnings));
      if (rounds_.size() <= listed || round.table == review::Cases(data, design).digest()) continue;
      throw InputError(
          fmt::format("{}: was drawn from a table with other rows or labels. If that is an earlier "
                      "form of this one, fit with "
                      "--verified-sheets; if not, move the folder of the sheet away",
                      round.source));
    }
    review::add_rounds(data, design, rounds_);
  }

  void refuse_a_sampled_fit() const {
    if (!Json::parse(runtime::read_file(folder_ / "summary.json"), nullptr, false)
             .contains("sample"))
      return;
    throw InputError(
        stated_.data.source_name() +
        ": the table was too large to hold, and a review needs all its rows; draw a sheet "
        "with 'propense audit', and give it to 'fit' in --verified-sheets");
  }

  fitting::Fit restored() {
    auto model = fitting::Model::load(engine_, folder_);
    auto spec = stated_;
    auto data = detail::read_study(spec, engine_.pool(), nullptr);
    const auto profile = model.profile;
    if (!profile && !gave_its_scores(model, data, folder_, engine_.pool())) refuse_the_table();
    // A sheet is judged only once the table is known to be the right one.
    std::exception_ptr of_sheets;
    auto fit = fitting::restore(engine_, spec, std::move(model), std::move(data),
                                [&](tables::Dataset& rows) {
                                  try {
                                    take_in_sheets(rows, spec.data.design);
                                  } catch (const InputError&) {
                                    of_sheets = std::current_exception();
                                  }
                                });
    if (profile && profile->digest != fit.model.profile->digest) refuse_the_table();
    if (of_sheets) std::rethrow_exception(of_sheets);
    return fit;
  }

  inference::Summary summarised(const fitting::Fit& fit) {
    const fs::path file = folder_ / "summary.json";
    inference::Findings findings;
    std::vector<std::string> carried;
    try {
      earlier_ = Json::parse(runtime::read_file(file));
      findings = report::findings_in(earlier_);
      carried = earlier_.contains("review") ? earlier_["review"].at("fit_warnings")
                                            : earlier_.at("warnings");
    } catch (const Json::exception&) {
      throw InputError(runtime::printable(file.string()) +
                       ": is damaged; fitting again writes it anew, and keeps the answers");
    }
    auto summary = inference::summarise(engine_, fit, std::move(findings));
    std::erase_if(carried, [&](const std::string& warning) {
      return std::ranges::count(summary.warnings, warning) > 0;
    });
    for (const auto& warning : carried) summary.warnings.push_back("before the review: " + warning);
    summary.review = {.fit_warnings = std::move(carried)};
    return summary;
  }

  void draw(const fitting::Fit& fit, Notices& warnings) {
    for (const auto& round : rounds_) {
      const auto blank = round.count(review::Answer::blank);
      if (blank > 0)
        warnings.push_back(
            fmt::format("{}: still waits for {} of its answers; those rows are not drawn again",
                        round.source, blank));
    }
    const auto goal =
        request_.goal.value_or(rounds_.empty() ? review::Goal::estimate : rounds_.back().goal);
    rounds_.push_back(review::next_round(fit, rounds_, goal, request_.rows,
                                         request_.seed.value_or(stated_.seed), warnings));
    stated_.verified_sheets.push_back(
        fs::absolute(review::next_sheet_in(detail::review_folder_in(folder_))));
  }

  // The new one, and any that a kill or a slip took away.
  std::vector<std::pair<fs::path, std::string>> missing_sheets(const fitting::Fit& fit) {
    std::vector<std::pair<fs::path, std::string>> sheets;
    const review::Cases cases(fit.data, fit.model.spec.data.design);
    for (std::size_t k = 0; k < rounds_.size(); ++k) {
      const fs::path& sheet = stated_.verified_sheets[k];
      if (review::is_gone(sheet))
        sheets.emplace_back(fs::proximate(sheet),
                            review::sheet_text(rounds_[k], cases, stated_.data, engine_.pool()));
    }
    return sheets;
  }

  runtime::Engine& engine_;
  fs::path folder_;
  review::FolderLock lock_{folder_};
  Request request_;
  fitting::PipelineSpec stated_;       // as pipeline.yaml is to have it
  std::vector<review::Round> rounds_;  // one for each of its sheets
  Json earlier_;
};

}  // namespace

std::string review_folder(const Session& session, const fs::path& folder,
                          const Pipeline& settings) {
  return detail::to_text(
      FolderReview(detail::Access::engine(session), folder, detail::Access::state(settings).config)
          .run());
}

}  // namespace propense
