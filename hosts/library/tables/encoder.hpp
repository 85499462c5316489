#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "notices/notice.hpp"
#include "runtime/matrix.hpp"
#include "runtime/thread_pool.hpp"
#include "tables/encoding/taming.hpp"
#include "tables/table.hpp"

namespace propense::tables {

// Turns a table into the matrix that models see: first the numbers, standardised; then an
// indicator for each of them that had missing cells, and for each word among them; then one for
// each level of each category, and a value for each term of each text.
class Encoder {
 public:
  // What was learned of one column.
  struct Source {
    std::string name{};
    ColumnKind kind = ColumnKind::number;
    DateOrder date_order = DateOrder::guess;
    std::optional<std::string> unit{};
    double median = 0;
    double mean = 0;       // this and the deviation are of the tamed values
    double deviation = 0;  // 0 for a constant column, which becomes zeros
    double least = 0, most = 0;
    std::vector<std::string> levels{};
    // The value that each indicator takes: one a level, after one for a number with missing cells.
    std::vector<double> indicators{};
    Taming taming{};
    bool is_standardised = true;
    bool is_text = false;           // then the levels are terms, and the indicators their rarities
    double rarity_of_others = 0;    // of the terms that are not among the levels
    std::vector<double> no_data{};  // see Column

    // By more than the training range. A constant column has no effect.
    bool is_far_outside(double value) const {
      return least < most && (value < least - (most - least) || value > most + (most - least));
    }
    bool marks_missing() const { return indicators.size() > levels.size(); }
    // From a number to its cell of the matrix, and back.
    double encoded(double value) const {
      return !is_standardised ? value : deviation > 0 ? (taming(value) - mean) / deviation : 0;
    }
    double decoded(double cell) const {
      return is_standardised ? taming.inverse(mean + deviation * cell) : cell;
    }
  };

  // What was learned of a sparse table.
  struct SparseSource {
    std::vector<double> deviations{};  // what each column is divided by; 0 for a constant one
    std::vector<std::string> names{};
    std::optional<std::int64_t> first_index{};
  };

  // Cells that training did not prepare for.
  struct Surprises {
    struct OfColumn {
      std::int64_t new_cells = 0;    // new words, and blanks where training had none
      std::int64_t far_outside = 0;  // of the training range
      std::string new_word{};        // the first
      std::optional<std::string> other_unit{};

      // `levels` are what match_levels gives.
      void add(const Source& source, const Column& column, std::span<const std::int32_t> levels,
               RowChoice rows);
      // Throws InputError if the numbers are a hundredfold off.
      void check_unit(const Source& source, const Column& column);
    };
    std::vector<OfColumn> columns{};  // for each source
    std::int64_t entries_beyond = 0;  // past the last column of a sparse table
  };

  // Learns from `rows` alone; empty means all. With `weights`, each of those rows counts as so
  // many.
  static Encoder fit(const Table& features, runtime::ThreadPool& pool,
                     std::span<const std::int64_t> rows = {}, std::span<const double> weights = {});

  // Matches columns by name, and adds a counted warning for new categories.
  runtime::Matrix encode(const Table& features, runtime::ThreadPool& pool, Notices& warnings,
                         std::span<const std::int64_t> rows = {}) const;
  // The same, adding to counts that run over many batches.
  runtime::Matrix encode(const Table& features, runtime::ThreadPool& pool, Surprises& surprises,
                         std::span<const std::int64_t> rows = {}) const;
  Notices warnings(const Surprises& surprises) const;

  std::int64_t width() const;              // the number of encoded columns
  std::vector<std::string> names() const;  // of those: "age", "age=missing", "race=white"
  // For each encoded column, the column of the training table that it comes from.
  std::vector<std::int64_t> origins() const;
  // Of each source: its encoded number, and its first indicator, where it has them.
  struct Place {
    std::int64_t value = -1, indicator = -1;
  };
  static std::vector<Place> places_of(const std::vector<Source>& sources);
  std::vector<Place> places() const { return places_of(sources_); }
  // In ascending order. Throws InputError for a name that is not a feature.
  std::vector<std::int64_t> columns_of(const std::vector<std::string>& source_columns) const;

  const std::vector<Source>& sources() const { return sources_; }  // none if trained sparse
  const std::optional<SparseSource>& sparse_source() const { return sparse_source_; }
  std::vector<std::string> source_names() const;
  const Source* source_named(std::string_view name) const;          // null if there is none
  const std::vector<std::string>& leaks() const { return leaks_; }  // see Table
  // Whether the training table's columns had names, and how many a table without names must have.
  bool is_named() const {
    return sparse_source_ ? !sparse_source_->names.empty() : unnamed_width_ == 0;
  }
  std::int64_t table_width() const {
    if (sparse_source_) return width();
    return is_named() ? std::ssize(sources_) : unnamed_width_;
  }

  bool has_sparse_output() const { return sparse_output_; }
  bool commas_did_both() const { return commas_did_both_; }  // see Table
  bool has_stated_comma() const { return has_stated_comma_; }

  nlohmann::json to_json() const;
  static Encoder from_json(const nlohmann::json& stored);

 private:
  std::vector<Source> sources_;
  std::optional<SparseSource> sparse_source_;
  std::vector<std::string> leaks_;
  bool sparse_output_ = false;
  bool match_case_ = false;
  bool commas_did_both_ = false;
  bool has_stated_comma_ = false;
  std::int64_t unnamed_width_ = 0;  // of a training matrix without names
};

}  // namespace propense::tables
