#include "study/export.hpp"

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "fitting/listed_cells.hpp"
#include "propense/errors.hpp"
#include "study/answers.hpp"
#include "study/corrected_rows.hpp"
#include "tables/batch_reader.hpp"
#include "tables/cells/words.hpp"
#include "tables/encoding/matching.hpp"
#include "tables/record_reader.hpp"

namespace propense::study {
namespace {

using CellType = tables::Frame::Column::Type;

// One row of the table, as each source has it.
struct ExportRow {
  std::int64_t place = 0;
  const tables::Dataset* data = nullptr;  // the fit's rows, or a batch of a table that was sampled
  std::int64_t row = 0;                   // in those
  std::vector<const tables::Column*> features{};
  std::vector<std::string> written{};
  std::optional<std::int64_t> fitted{};  // among the fit's rows
  double score = 0;                      // in a batch: its label, or else the model's p_hidden

  double fact(tables::RowFacts::Values tables::RowFacts::*values, double otherwise) const {
    return (data->facts.*values).empty() ? otherwise : (data->facts.*values)[row];
  }
};

class Exporter {
 public:
  Exporter(const fitting::Fit& fit, Answers& answers, Notices& notices)
      : fit_(fit),
        spec_(fit.model.spec.data),
        pool_(fit.model.method.engine().pool()),
        withheld_(fitting::withheld_columns(fit)),
        corrected_(corrected_rows(fit, notices)),
        records_(spec_, pool_) {
    if (fit.data.sampling && corrected_.has_unreached) {
      cohorts_ = answers.roll().cohorts(answers.ledger(), answers.placed());
      for (std::int64_t row = 0; row < fit.data.rows; ++row) {
        if (fit.checks->is_reached(row)) reached_.insert(cohorts_[fit.data.sampling->places[row]]);
      }
    }
    if (corrected_.columns.size() > 1)
      results_.insert(results_.end(), {"corrected_if_no", "corrected_if_yes"});
    add_id();
    add_own_columns();
    add_design();
    add_results();
  }

  nlohmann::ordered_json run(const ExportSink& sink) {
    if (fit_.data.sampling) {
      read_again(sink);
    } else {
      row_.data = &fit_.data;
      for (const auto& column : fit_.data.features.columns) row_.features.push_back(&column);
      for (; row_.place < fit_.data.rows; ++row_.place) {
        row_.fitted = row_.row = row_.place;
        // Below the table lie any separate positives, which may be no part of its population.
        if (!read_record() && fit_.design.is_case_control()) break;
        take(sink);
      }
    }
    flush(sink);
    std::vector<std::string> names;
    std::ranges::transform(part_, std::back_inserter(names), &ExportColumn::name);
    return {{"rows", row_.place},
            {"columns", names},
            {"added", added_},
            {"withheld", withheld_},
            {"design", design_}};
  }

 private:
  using Number = std::function<double(const ExportRow&)>;
  using Text = std::function<std::string(const ExportRow&)>;

  void add(std::string name, CellType type, Number number, Text text = {}) {
    part_.push_back({std::move(name), type});
    cells_.emplace_back(std::move(number), std::move(text));
  }

  // The results keep their names, and the table's columns keep theirs against any other.
  std::string free_name(std::string name, bool is_own) const {
    const auto is_taken = [&] {
      return tables::lists(results_, name) ||
             std::ranges::count(part_, name, &ExportColumn::name) ||
             (!is_own && tables::lists(records_.header(), name));
    };
    while (is_taken()) name += is_own ? "_in_table" : "_";
    return name;
  }

  bool is_shown(const std::string& name) const {
    return !name.empty() && !tables::is_role_in_brackets(name) && !tables::lists(withheld_, name);
  }

  void add_id() {
    if (spec_.id.empty() || tables::lists(withheld_, spec_.id)) {
      return add(free_name("row", false), CellType::numbers,
                 [](const ExportRow& own) { return static_cast<double>(own.place + 1); });
    }
    const bool is_own = is_shown(spec_.id);
    add(free_name(is_own ? fit_.data.id_name : "id", is_own), CellType::texts, {},
        [](const ExportRow& own) { return own.data->id(own.row); });
    name_of_[tables::folded(spec_.id)] = part_.back().name;
  }

  void add_own_columns() {
    std::vector<std::string> omitted{spec_.id};
    if (tables::lists(results_, spec_.label)) omitted.push_back(spec_.label);
    const bool starts_with_class = records_.format() == tables::Format::libsvm && !spec_.frames;
    const auto& features = fit_.data.features.columns;
    for (std::size_t j = starts_with_class ? 1 : 0; j < records_.header().size(); ++j) {
      const std::string& own = records_.header()[j];
      if (!is_shown(own) || tables::lists(omitted, own)) continue;
      const std::string& name = name_of_[tables::folded(own)] = free_name(own, true);
      const auto feature = std::ranges::find(features, own, &tables::Column::name);
      if (feature != features.end() && !feature->is_text) {
        add_feature(name, feature - features.begin());
      } else if (tables::folded(own) == tables::folded(spec_.weight)) {
        add(name, CellType::numbers,
            [](const ExportRow& row) { return row.fact(&tables::RowFacts::weight, 1); });
      } else {
        add(name, CellType::texts, {}, [j](const ExportRow& row) { return row.written[j]; });
      }
    }
  }

  // The words among a column's numbers get a column beside it.
  void add_feature(std::string name, std::size_t k) {
    const tables::Column& column = fit_.data.features.columns[k];
    if (column.kind != tables::ColumnKind::category) {
      add(name, column.kind == tables::ColumnKind::date ? CellType::dates : CellType::numbers,
          [k](const ExportRow& own) { return own.features[k]->numbers[own.row]; });
      if (column.levels.empty()) return;
      name = free_name(name + "_word", false);
    }
    add(name, CellType::categories, {},
        [k](const ExportRow& own) { return std::string(own.features[k]->word_at(own.row)); });
  }

  // The table's own column serves if it is there for every row. Otherwise one is added.
  void add_to_design(const char* role, const std::string& own, bool is_whole, const char* name,
                     Number number) {
    if (const auto found = name_of_.find(tables::folded(own));
        is_whole && found != name_of_.end()) {
      design_[role] = found->second;
      return;
    }
    design_[role] = added_.emplace_back(free_name(name, false));
    add(added_.back(), CellType::numbers, std::move(number));
  }

  // From 1, in the order of their first rows. NaN is like no other.
  static Number numbered(Number code_of) {
    return [code_of = std::move(code_of), numbers = std::unordered_map<double, double>(),
            last = 0.0](const ExportRow& own) mutable {
      const double code = code_of(own);
      if (std::isnan(code)) return ++last;
      double& number = numbers[code];
      return number > 0 ? number : number = ++last;
    };
  }

  void add_design() {
    using Facts = tables::RowFacts;
    const Facts& facts = fit_.data.facts;
    const bool is_one_table = spec_.design != tables::Design::one_sample ||
                              (fit_.model.spec.positives.empty() && !spec_.frames_of_positives);
    const auto codes = [](Facts::Values Facts::*values) {
      return numbered([values](const ExportRow& own) { return own.fact(values, std::nan("")); });
    };
    if (fit_.has_own_weights() || !facts.frequency.empty()) {
      add_to_design("weight", spec_.weight, facts.frequency.empty(), "survey_weight",
                    [](const ExportRow& own) {
                      return own.fact(&Facts::weight, 1) * own.fact(&Facts::frequency, 1);
                    });
    }
    if (!facts.stratum.empty())
      add_to_design("strata", spec_.strata, is_one_table, "stratum", codes(&Facts::stratum));
    if (!facts.cluster.empty()) {
      add_to_design("cluster", spec_.cluster, is_one_table, "cluster", codes(&Facts::cluster));
    } else if (!spec_.group.empty()) {
      const bool is_whole =
          is_one_table && !fit_.data.sampling &&
          std::ranges::none_of(facts.group, [](double g) { return std::isnan(g); });
      add_to_design("cluster", spec_.group, is_whole, "case", codes(&Facts::group));
    } else if (!facts.group.empty()) {
      add_to_design("cluster", "", false, "case", numbered([](const ExportRow& own) {
                      return tables::name_code(own.data->id(own.row));
                    }));
    } else if (!facts.copy_of.empty() && !fit_.data.sampling) {
      add_to_design("cluster", "", false, "case", codes(&Facts::copy_of));
    }
  }

  void add_results() {
    add(results_[0], CellType::numbers,
        [](const ExportRow& own) { return own.data->facts.label[own.row]; });
    add(results_[1], CellType::categories, {}, [this](const ExportRow& own) {
      const auto verdict = own.fitted ? corrected_.answers[*own.fitted] : fitting::Verdict::blank;
      return verdict == fitting::Verdict::blank ? "" : ledger::name_of(verdict);
    });
    for (std::size_t k = 0; k < corrected_.columns.size(); ++k) {
      add(results_[2 + k], CellType::numbers,
          [this, k](const ExportRow& own) { return corrected(corrected_.columns[k], own); });
    }
    added_.insert(added_.end(), results_.begin(), results_.end());
  }

  // The sample of a large table is one more draw. Every row has the model's score, and a row of the
  // sample corrects that for all the rows which it stands for.
  double corrected(const std::vector<double>& of_fit, const ExportRow& own) const {
    if (!fit_.data.sampling) return of_fit[own.row];
    if (own.fitted)
      return own.score +
             fit_.data.sampling->counts[*own.fitted] * (of_fit[*own.fitted] - own.score);
    const bool is_left_out = !fit_.rests_on_checks() ||
                             (!cohorts_.empty() && !reached_.contains(cohorts_.at(own.place))) ||
                             (fit_.design.is_case_control() && own.data->facts.label[own.row] == 1);
    return is_left_out ? std::nan("") : own.score;
  }

  // A batch is read for scoring, which leaves it to the model to know spellings and missing values.
  tables::Column as_fitted(tables::Column column, const tables::Column& fitted,
                           tables::DecimalMark decimal) const {
    for (double& number : column.numbers) {
      if (std::ranges::count(fitted.no_data, number) > 0) number = std::nan("");
    }
    if (fitted.kind != tables::ColumnKind::category || fitted.is_text) return column;
    const auto places =
        tables::match_levels({.levels = fitted.levels}, column, spec_.match_case, decimal);
    for (std::size_t level = 0; level < places.size(); ++level) {
      if (places[level] != tables::new_level)
        column.levels[level] = places[level] < 0 ? "" : fitted.levels[places[level]];
    }
    return column;
  }

  void read_again(const ExportSink& sink) {
    tables::DataSpec spec = spec_;
    spec.known = spec.verified = "";
    const tables::Encoder& encoder = fit_.model.encoder;
    tables::BatchReader reader(spec, encoder, pool_);
    std::set<std::string> said_at_the_fit;
    while (const auto batch = reader.next()) {
      const tables::Table& table = batch->data.features;
      std::vector<tables::Column> features;
      if (!encoder.sources().empty()) {
        const tables::MatchedColumns matched(encoder.sources(),
                                             encoder.is_named() ? 0 : encoder.table_width(), table);
        for (const tables::Column& fitted : fit_.data.features.columns)
          features.push_back(as_fitted(matched[features.size()], fitted, table.decimal));
      }
      row_.features.clear();
      for (const tables::Column& column : features) row_.features.push_back(&column);
      row_.data = &batch->data;
      const auto scores = fit_.model.predict(batch->x, said_at_the_fit).p_hidden;
      for (row_.row = 0; row_.row < batch->data.rows; ++row_.row, ++row_.place) {
        row_.fitted = ledger::row_at(fit_.data, row_.place);
        row_.score = std::max(batch->data.facts.label[row_.row], scores[row_.row]);
        read_record();
        take(sink);
      }
    }
  }

  bool read_record() {
    const bool is_there = records_.next(row_.written);
    if (!is_there) row_.written.clear();
    row_.written.resize(records_.header().size());
    return is_there;
  }

  void take(const ExportSink& sink) {
    for (std::size_t j = 0; j < part_.size(); ++j) {
      const auto& [number, text] = cells_[j];
      if (number) part_[j].numbers.push_back(number(row_));
      if (text) part_[j].texts.push_back(text(row_));
    }
    constexpr std::int64_t cells_in_a_part = 100'000;
    if (++held_ * std::ssize(part_) >= cells_in_a_part) flush(sink);
  }

  void flush(const ExportSink& sink) {
    pool_.throw_if_cancelled();
    sink(part_, std::exchange(held_, 0));
    for (ExportColumn& column : part_) column = {column.name, column.type};
  }

  const fitting::Fit& fit_;
  const tables::DataSpec& spec_;
  runtime::ThreadPool& pool_;
  std::vector<std::string> withheld_;
  CorrectedRows corrected_;
  tables::RecordReader records_;
  // Of a sampled table in which some rows are unreached: each place's cohort, and the reached ones.
  std::vector<std::uint32_t> cohorts_;
  std::set<std::uint32_t> reached_;

  std::vector<std::string> results_{"labeled", "answer", "corrected"}, added_;
  std::map<std::string, std::string> name_of_, design_;  // by folded name in the table; by role
  std::vector<ExportColumn> part_;
  std::vector<std::pair<Number, Text>> cells_;  // one of the two, for each column
  ExportRow row_;
  std::int64_t held_ = 0;
};

}  // namespace

nlohmann::ordered_json export_rows(const fitting::Fit& fit, Answers& answers, Notices notices,
                                   const ExportSink& sink) {
  const tables::DataSpec& table = fit.model.spec.data;
  if (!table.content && !table.frames && !tables::is_stored(table.file))
    throw InputError(table.source_name() + ": cannot be read again; save the table as a file");
  auto result = Exporter(fit, answers, notices).run(sink);
  add_notices(result, notices);
  return result;
}

}  // namespace propense::study
