#include "tables/table_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/implied_roles.hpp"
#include "tables/leaks.hpp"
#include "tables/limits.hpp"
#include "tables/record_reader.hpp"
#include "tables/row_sampler.hpp"
#include "tables/screening.hpp"
#include "tables/sparse_columns.hpp"
#include "tables/subtotals.hpp"

namespace propense::tables {
namespace {

// The header is found by the names that a spec gives, so it is told those of a model's columns.
DataSpec for_opening(DataSpec spec, const Encoder* encoder) {
  if (encoder == nullptr) {
    if (!spec.label.empty() || !spec.truth.empty()) spec.required_roles.emplace_back("label");
  } else if (!spec.frames) {
    for (const auto& source : encoder->sources()) {
      // Whatever the file declares, other cells are not dates, and a number is not its value label.
      (source.kind == ColumnKind::date ? spec.keep : spec.categorical).push_back(source.name);
      if (source.kind == ColumnKind::number) spec.numeric.push_back(source.name);
    }
  }
  return spec;
}

}  // namespace

TableReader::TableReader(DataSpec spec, const Encoder* encoder, runtime::ThreadPool& pool)
    : spec_(encoder != nullptr && spec.label_per == LabelPer::whole_case
                ? rereadable(std::move(spec), pool)
                : std::move(spec)),
      source_(spec_.source_name()),
      encoder_(encoder),
      pool_(pool),
      rows_(open_rows(for_opening(spec_, encoder), pool)),
      layout_(rows_->layout()),
      roles_(layout_, assigned_, spec_, encoder != nullptr),
      decimal_(spec_.dialect.decimal),
      warnings_(layout_.warnings) {
  if (encoder == nullptr) warn(take_implied_roles(layout_, spec_));
  assigned_ = assign_roles(layout_, spec_, encoder);
  // A file shows its mark, but a frame of one row cannot.
  if (spec_.frames && decimal_ == DecimalMark::guess && encoder && encoder->has_stated_comma())
    decimal_ = DecimalMark::comma;
  if (layout_.format != Format::csv && decimal_ == DecimalMark::guess)
    decimal_ = DecimalMark::point;
}

bool TableReader::read_remaining_rows(RawRows& raw, const Budget& budget) {
  // Room is reserved for the whole file at once, unless the budget looks too small for it.
  std::error_code unknown;
  const auto size = static_cast<double>(std::filesystem::file_size(spec_.file, unknown));
  const bool is_packed = !layout_.reader.empty() || spec_.frames;
  const bool keeps_all =
      !budget.most_rows &&
      (std::isinf(budget.bytes) || (!is_packed && (unknown || 4 * size < budget.bytes)));
  try {
    while (read_more(raw, keeps_all)) {
      discard_free_text(raw);
      if (raw.rows > budget.most_rows.value_or(raw.rows) ||
          static_cast<double>(raw.rows) * bytes_per_row(raw) > budget.bytes)
        return false;
      const auto cells = raw.rows * assigned_.kept + 2 * std::ssize(raw.entries.values);
      runtime::require_memory(8.0 * static_cast<double>(cells), source_ + ": the table");
    }
  } catch (const std::bad_alloc&) {
    // Columns reserve room ahead, which can meet a cap on address space before the limit.
    raw.columns.clear();
    fail_in(source_,
            "the table does not fit in memory, which ran out after " + counted(raw.rows, "row"));
  }
  return true;
}

Dataset TableReader::read_sample(RawRows first, const Budget& budget) {
  if (!budget.refusal.empty()) {
    const bool is_long = first.rows > budget.most_rows.value_or(first.rows);
    fail_in(source_, fmt::format("the table {}, and {}",
                                 is_long ? fmt::format("has over {} rows", *budget.most_rows)
                                         : "does not fit in memory",
                                 budget.refusal));
  }
  RowSampler sampler(assigned_, budget);
  RawRows batch = std::move(first);
  do {
    RowFacts classes;
    for (const Role& role : roles) {
      if (role.cells == Cells::label || role.cells == Cells::answer)
        classes.*role.values = roles_.values(batch, role, rules_for(batch));
    }
    sampler.add(batch, std::move(classes));
    discard_free_text(sampler.rows());
    batch = {.columns = std::vector<RawColumn>(assigned_.kept)};
  } while (sampler.rows().problems.size() < limits::problems && read_more(batch, false));
  Dataset data = finish(std::move(sampler.rows()));
  sampler.describe(data);
  return data;
}

Dataset TableReader::read_all(const Budget& budget) {
  RawRows raw{.columns = std::vector<RawColumn>(assigned_.kept)};
  Dataset data = read_remaining_rows(raw, budget) ? finish(std::move(raw))
                                                  : read_sample(std::move(raw), budget);
  warn(data.warnings);
  warn(group_repeated_ids(data));
  settle_labels(data);
  for (const auto* weights : {&data.facts.frequency, &data.facts.weight}) {
    if (std::ranges::count(*weights, 0.0) == data.rows) fail_in(source_, "every weight is zero");
  }
  data.warnings = warnings();
  if (encoder_ == nullptr) leave_out_leaks(data, spec_, pool_);
  return data;
}

void TableReader::settle_labels(Dataset& data) {
  if (spec_.label_per == LabelPer::guess && encoder_ == nullptr && !spec_.earlier &&
      has_one_label_per_case(data))
    spec_.label_per = LabelPer::whole_case;
  if (spec_.label_per == LabelPer::whole_case) {
    add_labeled_cases(data, labeled_cases_);
    std::erase_if(warnings_, [](const Notice& said) { return said.code == "two_unlabeled_marks"; });
  }
  if (const auto rows = fill_blank_labels(data, labeled_cases_); rows > 0 && encoder_ == nullptr)
    warn({{"label_of_case", {{"rows", counted(rows, "row")}}}});
}

// A case's label may come in a later batch than its blanks.
void TableReader::find_labeled_cases() {
  DataSpec by_row = spec_;
  by_row.label_per = LabelPer::row;
  const Encoder no_features;
  TableReader reader(by_row, &no_features, pool_);
  while (const auto batch = reader.read_batch()) add_labeled_cases(*batch, labeled_cases_);
}

Dataset TableReader::read_what_is_sound() {
  tolerates_problems_ = true;
  return read_all();
}

std::optional<Dataset> TableReader::read_batch() {
  RawRows raw{.columns = std::vector<RawColumn>(assigned_.kept)};
  // The first batch alone is too short to tell the order of day and month by.
  if (rows_before_ == 0) read_more(raw, false);
  while (read_more(raw, false) && raw.rows == 0) {
  }
  if (raw.rows == 0 && rows_before_ > 0 && raw.problems.empty()) return std::nullopt;
  const bool has_cases =
      spec_.label_per == LabelPer::whole_case && assigned_.by_role.contains("label");
  if (has_cases && rows_before_ == 0) find_labeled_cases();
  Dataset data = finish(std::move(raw));
  fill_blank_labels(data, labeled_cases_);
  return data;
}

bool TableReader::read_more(RawRows& raw, bool keeps_all) {
  const RowSource::Request request{assigned_.fields, decimal_,
                                   known_first_index(spec_, encoder_).value_or(0), keeps_all};
  if (raw.problems.size() >= limits::problems || !rows_->read(request, raw)) return false;
  if (decimal_ == DecimalMark::guess) guess_decimal(raw);
  return true;
}

void TableReader::guess_decimal(RawRows& raw) {
  const bool point_is_usual =
      layout_.delimiter == ',' && (encoder_ == nullptr || !encoder_->commas_did_both());
  for (const Field& field : assigned_.fields) {
    if (field.keep == Field::Keep::numbers_and_words)
      votes_.poll(raw.columns[field.column], point_is_usual);
  }
  decimal_ = votes_.winner();
  // A reader has spelt its numbers with points.
  if (!layout_.reader.empty()) decimal_ = DecimalMark::point;
}

void TableReader::discard_free_text(RawRows& raw) const {
  for (const auto& feature : assigned_.features) {
    RawColumn& column = assigned_.cells_of(raw, feature.field);
    if (!feature.declared && is_hopelessly_varied(column)) column = {.too_varied = true};
  }
}

CellRules TableReader::rules_for(const RawRows& raw) const {
  return {spec_, decimal_, [this, &raw](std::int64_t row) {
            return fmt::format("{}:{}{}", source_, spec_.frames ? " row " : "",
                               raw.lines.line_of(row));
          }};
}

Dataset TableReader::finish(RawRows raw) {
  std::ranges::move(raw.problems, std::back_inserter(problems_));
  const auto refuse = [&] { throw InputError(runtime::joined(problems(), "\n")); };
  if (raw.rows == 0 && problems_.empty())
    problems_.push_back(source_ + ": the table has no rows of data");
  if (raw.rows == 0) refuse();
  const CellRules rules = rules_for(raw);
  Dataset data{.rows = raw.rows, .ids = std::move(raw.ids), .rows_before = rows_before_};
  rows_before_ += raw.rows;
  if (assigned_.id) data.id_name = layout_.names[*assigned_.id];
  data.facts = roles_.facts(raw, rules, problems_, warnings_);
  data.features = dense_features(raw, rules);
  if (raw.entries.is_sparse())
    set_sparse_features(data.features, std::move(raw.entries), layout_, spec_, encoder_);
  for (std::int64_t row = 0; !raw.weights.empty() && row < raw.rows; ++row)
    data.facts.frequency.push_back(raw.weight_of(row));
  const bool may_be_report = encoder_ == nullptr && !spec_.earlier && !spec_.frames &&
                             !layout_.declares_columns && spec_.dialect.totals != TotalsRow::keep;
  if (const auto row = may_be_report ? first_row_of_sums(data) : std::nullopt) {
    problems_.push_back(
        fmt::format("{}:{}: this row holds the sums of other rows; remove such rows, or give {} if "
                    "they are data",
                    source_, raw.lines.line_of(*row), runtime::setting("data.totals", "keep")));
  }
  if (!problems_.empty() && !tolerates_problems_) refuse();
  return data;
}

Table TableReader::dense_features(RawRows& raw, const CellRules& rules) {
  std::vector<Column> columns(assigned_.features.size());
  std::vector<Notices> warnings(columns.size());
  std::vector<std::string> problems(columns.size());
  pool_.parallel_for(std::ssize(columns), [&](std::int64_t k) {
    auto& [field, expected, declared, is_for_groups] = assigned_.features[k];
    try {
      columns[k] =
          typed_column(std::move(assigned_.cells_of(raw, field)), expected, rules, warnings[k]);
    } catch (const InputError& error) {
      problems[k] = error.what();
      columns[k] = {.name = expected.name, .why_left_out = "some cells cannot be read"};
      return warnings[k].clear();
    }
    expected.date_order = columns[k].date_order;  // later batches must agree
    if (is_for_groups) {
      warnings[k].clear();
    } else if (encoder_ == nullptr) {
      screen(columns[k], assigned_.features[k], layout_, spec_, warnings[k]);
    } else if (!encoder_->sparse_source()) {
      columns[k].no_data = encoder_->sources()[k].no_data;
      blank_codes(columns[k]);  // which was said at the fit
    }
  });
  Table table{.rows = raw.rows,
              .ignored = assigned_.ignored,
              .named = encoder_ != nullptr || !layout_.by_position,
              .match_case = spec_.match_case,
              .scale_indicators = spec_.scale_indicators,
              .scale = spec_.scale,
              .decimal = decimal_,
              .commas_did_both =
                  layout_.delimiter == ',' && decimal_ == DecimalMark::comma && !spec_.frames,
              .has_stated_comma = spec_.dialect.decimal == DecimalMark::comma};
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (!problems[k].empty()) problems_.push_back(problems[k]);
    warn(warnings[k]);
    auto& part = !columns[k].why_left_out.empty()      ? table.left_out
                 : assigned_.features[k].is_for_groups ? table.for_groups
                                                       : table.columns;
    part.push_back(std::move(columns[k]));
  }
  if (encoder_ == nullptr) warn(words_among_numbers(table));
  return table;
}

void TableReader::warn(const Notices& more) {
  for (const auto& warning : more) {
    // Each batch may find the same again.
    const auto is_alike = [&](const Notice& earlier) {
      return earlier.code == warning.code && earlier.column == warning.column;
    };
    const bool known = encoder_ != nullptr && std::ranges::any_of(warnings_, is_alike);
    if (!known) warnings_.push_back(warning);
  }
}

std::vector<std::string> TableReader::problems() const {
  auto told = problems_;
  if (told.size() < limits::problems) return told;
  told.resize(limits::problems);
  told.emplace_back("there may be more");
  return told;
}

Notices TableReader::warnings() const {
  auto all = warnings_;
  std::ranges::move(rows_->warnings(assigned_.id.has_value()), std::back_inserter(all));
  return all;
}

Dataset read_dataset(const DataSpec& spec, runtime::ThreadPool& pool, const Budget& budget) {
  return TableReader(spec, nullptr, pool).read_all(budget);
}

}  // namespace propense::tables
