#include "tables/readers/table_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/call.hpp"
#include "tables/cells/words.hpp"
#include "tables/limits.hpp"
#include "tables/readers/libsvm.hpp"

namespace propense::tables {
namespace {

void refuse_idle_settings(const DataSpec& spec, const Layout& stated) {
  const auto refuse_if = [&](bool is_given, std::string_view key, std::string_view reason,
                             std::string_view value = {}) {
    if (is_given)
      fail_in(spec.source_name(),
              fmt::format("{}; leave out {}", reason, runtime::setting(key, value)));
  };
  const Dialect& given = spec.dialect;
  refuse_if(!given.sheet.empty() && stated.sheet.empty(), spec.sheet_key(),
            "this is not a workbook");
  if (stated.reader.empty()) return;
  constexpr std::string_view not_text = "this is not a text file";
  refuse_if(given.delimiter.has_value(), "data.delimiter", not_text);
  refuse_if(given.quoting != Quoting::guess, "data.quote", not_text);
  refuse_if(given.first_index.has_value(), "data.first_index", not_text);
  refuse_if(given.label_weights, "data.label_weights", not_text);
  if (!stated.declares_columns) return;
  constexpr std::string_view declared = "the file declares its own columns and rows";
  refuse_if(given.skip.has_value(), "data.skip", declared);
  refuse_if(!given.header, "data.header", declared, "false");
  refuse_if(given.header_rows.has_value(), "data.header_rows", declared);
  refuse_if(given.totals == TotalsRow::drop, "data.totals", declared);
}

Format guess_format(std::string_view start, const DataSpec& spec) {
  if (spec.dialect.format != Format::guess) return spec.dialect.format;
  if (spec.dialect.delimiter) return Format::csv;
  if (looks_like_arff(start)) return Format::arff;
  return looks_like_libsvm(start) ? Format::libsvm : Format::csv;
}

// The length of the first `count` lines, or of all if there are fewer.
std::size_t length_of_lines(std::string_view text, std::int64_t count) {
  auto rest = text;
  for (; count > 0 && !rest.empty(); --count) take_line(rest);
  return text.size() - rest.size();
}

}  // namespace

TableFile::TableFile(DataSpec spec, const runtime::ThreadPool& pool)
    : source_(spec.source_name()),
      totals_(spec.dialect.totals),
      text_(spec, pool),
      layout_(text_.layout()) {
  refuse_idle_settings(spec, layout_);
  if (!layout_.reader.empty()) {
    spec.dialect.delimiter = ',';
    spec.dialect.quoting = Quoting::doubled;
  }
  drop_lines(spec.dialect.skip.value_or(0));
  // A header can be longer than a block, and the guesses need some rows below it.
  constexpr std::int64_t sampled_lines = 20;
  while (text_.lines() < next_line_ + sampled_lines && pending_.size() < limits::record_bytes &&
         text_.append(pending_)) {
  }
  const Format format = guess_format(pending_, spec);
  if (format == Format::arff) {
    read_arff_header(spec);
  } else if (format == Format::libsvm) {
    layout_.format = format;
    layout_.add_column(!spec.truth.empty()   ? spec.truth
                       : !spec.label.empty() ? spec.label
                                             : "label");
    layout_.has_label_weights = spec.dialect.label_weights;
    if (!layout_.has_label_weights && lists(spec.required_roles, "label") &&
        looks_like_label_weights(pending_)) {
      layout_.has_label_weights = true;
      layout_.warnings.push_back({"label_weights", {}});
    }
  } else if (!layout_.declares_columns) {
    guess_csv_layout(pending_, spec, layout_);
    drop_lines(layout_.lines_above + 1 - next_line_);
  }
}

void TableFile::drop_lines(std::int64_t count) {
  const std::int64_t target = next_line_ + count;
  while (next_line_ < target && (!pending_.empty() || text_.append(pending_))) {
    pending_.erase(0, length_of_lines(pending_, target - next_line_));
    next_line_ = std::min(target, text_.lines() + 1);
  }
}

void TableFile::read_arff_header(const DataSpec& spec) {
  arff_.emplace(spec);
  do {
    for (std::string_view rest = pending_; !rest.empty();) {
      if (!arff_->read_header_line(take_line(rest), next_line_++)) continue;
      pending_.erase(0, pending_.size() - rest.size());
      layout_ = arff_->layout(next_line_ - 1);
      return;
    }
    pending_.clear();
  } while (text_.append(pending_));
  fail_in(source_, "the ARFF file has no @data line");
}

bool TableFile::next(Chunk& chunk) {
  chunk.text = pending_;
  const bool csv = layout_.format == Format::csv;
  const std::size_t size = csv ? csv_chunk_size(chunk.text) : line_chunk_size(chunk.text);
  if (size == 0) return false;
  pending_.assign(chunk.text, size);
  chunk.text.resize(size);
  chunk.first_line = next_line_;
  next_line_ = text_.lines() + 1 - count_lines(pending_);
  chunk.lines = next_line_ - chunk.first_line;
  chunk.weights.clear();
  if (arff_) chunk.text = arff_->as_csv(chunk.text, chunk.first_line, chunk.weights);
  if (!csv || layout_.declares_columns) return true;
  constexpr std::size_t kept_bytes = 2 << 20;
  if (text_.ended() && pending_.empty()) {
    warnings_ = drop_footer(chunk.text, chunk.first_line, above_, layout_, totals_);
  } else if (above_.text.size() < kept_bytes) {
    above_.text += chunk.text;
  } else {
    above_.more_lines += chunk.lines;
  }
  return true;
}

std::size_t TableFile::csv_chunk_size(std::string& text) {
  // Some records stay behind, so that the last chunk holds the last of them: it may be of totals.
  constexpr std::size_t held_back = 4096;
  constexpr std::size_t first_size = 16384;
  if (next_line_ == layout_.lines_above + 1 && text.size() > first_size + held_back) {
    const auto size = whole_records(std::string_view(text).substr(0, first_size), layout_.syntax());
    if (size > 0) return size;
  }
  while (text_.append(text) && !text_.ended()) {
    const auto ready =
        std::string_view(text).substr(0, text.size() - std::min(text.size(), held_back));
    if (const auto size = whole_records(ready, layout_.syntax()); size > 0) return size;
    if (text.size() > limits::record_bytes) {
      fail_at(source_, next_line_,
              fmt::format("the record is longer than the limit of {} MB; is a quote left open?",
                          limits::record_bytes >> 20));
    }
  }
  return text.size();
}

std::size_t TableFile::line_chunk_size(std::string& text) {
  if (text.empty()) text_.append(text);
  if (!arff_) return text.size();
  // A short sparse row grows to the table's full width.
  constexpr std::int64_t most_cells = 1 << 20;
  return length_of_lines(text, 1 + most_cells / std::ssize(layout_.names));
}

}  // namespace propense::tables
