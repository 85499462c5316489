#include "table/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "propense/errors.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"
#include "table/cells/labels.hpp"
#include "table/cells/words.hpp"
#include "table/files/libsvm.hpp"
#include "table/limits.hpp"
#include "table/screening.hpp"

namespace propense::table {
namespace {

using runtime::in_quotes;

constexpr std::int64_t chunks_in_wave = 16;
constexpr std::int64_t chunks_in_batch = 8;

std::vector<std::string> expected_names(const DataSpec& spec, const Encoder* encoder) {
  auto names = names_in(spec);
  if (encoder != nullptr) {
    for (const auto& source : encoder->sources()) names.push_back(source.name);
  }
  return names;
}

[[noreturn]] void fail_on_absent_positive(const RawColumn& raw, const std::string& name,
                                          const DataSpec& spec) {
  constexpr std::int64_t shown = 30;
  std::vector<std::string> values;
  for (std::int64_t code = 0; code < std::min(shown, raw.words.size()); ++code)
    values.emplace_back(raw.words[code]);
  throw InputError(fmt::format("{}: column {} never holds {}, the value of --positive{}",
                               spec.source_name(), in_quotes(name), in_quotes(*spec.positive),
                               runtime::suggestion(*spec.positive, values)));
}

std::vector<double> probabilities(RawColumn raw, const std::string& name, const CellRules& rules) {
  std::vector<std::string> no_warnings;
  auto values =
      typed_column(std::move(raw), {name, ColumnKind::number}, rules, no_warnings).numbers;
  const auto bad =
      std::ranges::find_if(values, [](double value) { return value <= 0 || value > 1; });
  if (bad == values.end()) return values;
  rules.fail(bad - values.begin(), name,
             fmt::format("expected a probability above 0 and at most 1, not {}", *bad));
}

}  // namespace

TableReader::TableReader(DataSpec spec, const Encoder* encoder, runtime::ThreadPool& pool)
    : spec_(std::move(spec)),
      source_(spec_.source_name()),
      encoder_(encoder),
      pool_(pool),
      file_(spec_, expected_names(spec_, encoder), pool),
      roles_(assign_roles(file_, spec_, encoder)),
      decimal_(spec_.dialect.decimal),
      warnings_(file_.layout().warnings) {
  if (file_.layout().format != Format::csv && decimal_ == DecimalMark::guess)
    decimal_ = DecimalMark::point;
  // The first wave is one short chunk, which mostly settles the decimal mark for the fast path.
  fetch(next_wave_, 1);
}

RawRows TableReader::read_remaining_rows() {
  RawRows raw{.columns = std::vector<RawColumn>(roles_.kept)};
  try {
    while (read_wave(raw, chunks_in_wave)) {
      discard_free_text(raw);
      const auto cells = raw.rows * roles_.kept + 2 * std::ssize(raw.entries.values);
      runtime::require_memory(8.0 * static_cast<double>(cells), source_ + ": the table");
    }
  } catch (const std::bad_alloc&) {
    // Columns reserve room ahead, which can meet a cap on address space before the limit.
    raw.columns.clear();
    throw InputError(fmt::format("{}: the table does not fit in memory, which ran out after {}",
                                 source_, counted(raw.rows, "row")));
  }
  return raw;
}

Dataset TableReader::read_all() {
  Dataset data = finish(read_remaining_rows());
  warn(leak_warnings(data.features, data.label.empty() ? data.truth : data.label, pool_));
  if (auto doubt = doubt_about_ids(data.ids, data.id_name); !doubt.empty())
    warn({std::move(doubt)});
  data.warnings = warnings();
  return data;
}

std::optional<Dataset> TableReader::read_batch() {
  RawRows raw{.columns = std::vector<RawColumn>(roles_.kept)};
  // The first wave alone is too short to tell the order of day and month by.
  if (rows_before_ == 0) read_wave(raw, chunks_in_batch);
  while (read_wave(raw, chunks_in_batch) && raw.rows == 0) {
  }
  if (raw.rows == 0 && rows_before_ > 0) return std::nullopt;
  return finish(std::move(raw));
}

void TableReader::fetch(std::vector<Chunk>& chunks, std::int64_t count) {
  chunks.resize(count);
  std::int64_t filled = 0;
  while (filled < count && file_.next(chunks[filled])) ++filled;
  chunks.resize(filled);
}

// Parses the wave that is waiting, while one thread fetches the next `chunks`.
bool TableReader::read_wave(RawRows& raw, std::int64_t chunks) {
  std::swap(wave_, next_wave_);
  if (wave_.empty()) {
    next_wave_.clear();
    return false;
  }
  parsed_.resize(std::max(parsed_.size(), wave_.size()));
  std::exception_ptr later_fault;
  pool_.parallel_for(std::ssize(wave_) + 1, [&](std::int64_t task) {
    if (task == 0) {
      try {
        fetch(next_wave_, chunks);
      } catch (const InputError&) {
        later_fault = std::current_exception();
      }
    } else if (file_.layout().format == Format::libsvm) {
      parse_libsvm(wave_[task - 1], first_index().value_or(0), source_, parsed_[task - 1]);
    } else {
      parse_csv(wave_[task - 1], file_.layout(), roles_.fields, decimal_, source_,
                parsed_[task - 1]);
    }
  });
  if (later_fault) std::rethrow_exception(later_fault);
  for (std::size_t k = 0; k < wave_.size(); ++k) {
    bytes_parsed_ += std::ssize(wave_[k].text);
    if (first_empty_row_ == 0) first_empty_row_ = parsed_[k].first_empty_row;
  }
  raw.append(std::span(parsed_).first(wave_.size()), expected_growth(), pool_);
  if (decimal_ == DecimalMark::guess) guess_decimal(raw);
  return true;
}

double TableReader::expected_growth() const {
  if (encoder_ != nullptr || next_wave_.empty()) return 1;
  const auto size = file_.text().bytes().size();
  return size && bytes_parsed_ > 0 ? static_cast<double>(*size) / static_cast<double>(bytes_parsed_)
                                   : 0;
}

void TableReader::guess_decimal(RawRows& raw) {
  const bool point_is_usual =
      file_.layout().delimiter == ',' && (encoder_ == nullptr || !encoder_->commas_did_both());
  MarkVotes votes;
  for (const Field& field : roles_.fields) {
    if (field.keep != Field::Keep::numbers_and_words) continue;
    add_mark_votes(raw.columns[field.column], point_is_usual, votes);
  }
  decimal_ = votes.winner();
}

void TableReader::discard_free_text(RawRows& raw) const {
  for (const auto& feature : roles_.features) {
    RawColumn& column = raw.columns[roles_.fields[feature.field].column];
    if (!feature.declared && is_hopelessly_varied(column)) column = {.too_varied = true};
  }
}

Dataset TableReader::finish(RawRows raw) {
  if (raw.rows == 0) throw InputError(source_ + ": the table has no rows of data");
  const CellRules rules{spec_, decimal_, [&](std::int64_t row) {
                          return fmt::format("{}:{}", source_, raw.lines.line_of(row));
                        }};
  Dataset data{.rows = raw.rows, .ids = std::move(raw.ids), .rows_before = rows_before_};
  rows_before_ += raw.rows;
  last_row_ = raw.lines.line_of(raw.rows - 1);
  if (roles_.id) data.id_name = roles_.names[*roles_.id];
  read_answers(raw, rules, data);
  const bool sparse = file_.layout().format == Format::libsvm;
  data.features = sparse ? sparse_features(std::move(raw.entries)) : dense_features(raw, rules);
  return data;
}

void TableReader::read_answers(RawRows& raw, const CellRules& rules, Dataset& data) {
  const auto column = [&](std::int64_t field) -> RawColumn& {
    return raw.columns[roles_.fields[field].column];
  };
  const auto read = [&](std::int64_t field, Answer role, bool by_positive) {
    return answers(column(field), roles_.names[field], role,
                   by_positive ? spec_.positive : std::nullopt, rules);
  };
  const auto& [label, truth] = std::tie(roles_.label, roles_.truth);
  if (spec_.positive) {
    label_has_positive_ =
        label_has_positive_ || (label && has_value(column(*label), *spec_.positive));
    truth_has_positive_ =
        truth_has_positive_ || (truth && has_value(column(*truth), *spec_.positive));
    if (encoder_ == nullptr && (label || truth) && !label_has_positive_ && !truth_has_positive_) {
      const auto field = label ? *label : *truth;
      fail_on_absent_positive(column(field), roles_.names[field], spec_);
    }
  }
  // With both columns, --positive may be meant for just one, while the other says yes and no.
  const bool both = !spec_.label.empty() && !spec_.truth.empty();
  const auto by_positive = [&](std::int64_t field, bool has_positive) {
    if (!spec_.positive || has_positive || !both || !is_yes_or_no(column(field))) return true;
    return encoder_ != nullptr && !is_own_word(*spec_.positive);
  };
  // A LIBSVM file to be scored need not have leading numbers.
  if (encoder_ != nullptr && raw.entries.is_sparse() && raw.columns[0].words.size() == 0) return;
  if (label) data.label = read(*label, Answer::label, by_positive(*label, label_has_positive_));
  if (truth) data.truth = read(*truth, Answer::truth, by_positive(*truth, truth_has_positive_));
  if (roles_.verified) data.verified = read(*roles_.verified, Answer::verified, false);
  if (const auto field = roles_.verified_probability) {
    data.verified_probability =
        probabilities(std::move(column(*field)), roles_.names[*field], rules);
  }
}

Table TableReader::dense_features(RawRows& raw, const CellRules& rules) {
  const auto& unnamed = file_.layout().unnamed;
  std::vector<Column> columns(roles_.features.size());
  std::vector<std::vector<std::string>> warnings(columns.size());
  pool_.parallel_for(std::ssize(columns), [&](std::int64_t k) {
    auto& [field, expected, declared] = roles_.features[k];
    RawColumn& cells = raw.columns[roles_.fields[field].column];
    if (cells.too_varied) {
      columns[k] = {.name = expected.name, .kind = ColumnKind::category};
      columns[k].why_left_out = fmt::format("it has over {} different values", limits::levels);
      return;
    }
    columns[k] = typed_column(std::move(cells), expected, rules, warnings[k]);
    expected.date_order = columns[k].date_order;  // later batches must agree
    if (encoder_ != nullptr) return;
    columns[k].why_left_out = reason_to_leave_out(columns[k], declared, field == 0 && unnamed[0]);
  });
  Table table{.rows = raw.rows,
              .match_case = spec_.match_case,
              .scale_indicators = spec_.scale_indicators,
              .commas_did_both = file_.layout().delimiter == ',' && decimal_ == DecimalMark::comma};
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (encoder_ == nullptr && unnamed[roles_.features[k].field] &&
        columns[k].why_left_out.empty()) {
      warnings[k].push_back(fmt::format("a column without a name is used as the feature {}",
                                        in_quotes(columns[k].name)));
    }
    place_column(table, std::move(columns[k]), warnings[k]);
    warn(warnings[k]);
  }
  return table;
}

std::optional<std::int64_t> TableReader::first_index() const {
  if (spec_.dialect.first_index || encoder_ == nullptr) return spec_.dialect.first_index;
  return encoder_->sparse_source()->first_index.value_or(1);
}

Table TableReader::sparse_features(runtime::Matrix entries) const {
  auto& indices = entries.column_indices;
  const auto first = first_index().value_or(std::ranges::find(indices, 0) == indices.end() ? 1 : 0);
  for (auto& index : indices) {
    index -= first;
    entries.columns = std::max(entries.columns, index + 1);
  }
  if (encoder_ == nullptr) {
    std::vector<std::int64_t> ignored;
    ignored.reserve(spec_.ignore.size());
    for (const auto& name : spec_.ignore)
      ignored.push_back(numbered_column(name, first, entries.columns, "for --ignore"));
    clear_columns(entries, ignored);
  }
  return {
      .rows = entries.rows, .sparse = SparseColumns{std::move(entries), {}, first}, .named = false};
}

void TableReader::warn(const std::vector<std::string>& more) {
  for (const auto& warning : more) {
    // Each batch may find the same again.
    const bool known =
        encoder_ != nullptr && std::ranges::find(warnings_, warning) != warnings_.end();
    if (!known) warnings_.push_back(warning);
  }
}

std::vector<std::string> TableReader::warnings() const {
  auto all = warnings_;
  // Without ids, only its position ties a score to its row.
  if (!roles_.id && first_empty_row_ > 0 && first_empty_row_ < last_row_) {
    all.push_back(
        fmt::format("rows whose cells are all empty were skipped, the first on line {}, and are "
                    "not numbered; write NA in one cell to keep such a row",
                    first_empty_row_));
  }
  if (spec_.dialect.encoding.empty() && file_.text().encoding() == "windows-1252") {
    all.emplace_back(
        "the file is not UTF-8, and was read as Windows-1252; if its letters look wrong, give "
        "--encoding");
  }
  return all;
}

Dataset read_dataset(const DataSpec& spec, runtime::ThreadPool& pool) {
  return TableReader(spec, nullptr, pool).read_all();
}

}  // namespace propense::table
