// Frames as a source of rows.
#pragma once

#include "tables/frame.hpp"
#include "tables/readers/row_source.hpp"

namespace propense::tables {

// Its fields are the columns of a dense matrix, or those of a sparse one that have a role, and then
// the frame's own.
class FrameRows final : public RowSource {
 public:
  FrameRows(const DataSpec& spec, runtime::ThreadPool& pool);

  const Layout& layout() const override { return layout_; }
  bool read(const Request& request, RawRows& raw) override;
  bool next_record(std::vector<std::string>* cells) override;

 private:
  bool reach_a_row();
  void check(const Frame& frame) const;
  const Frame::Column* column_at(std::int64_t field) const;
  double number_at(std::int64_t field, std::int64_t row) const;
  std::string text_at(std::int64_t field, std::int64_t row) const;
  void append_numbers(std::int64_t field, std::int64_t begin, std::int64_t end,
                      RawColumn& raw) const;
  void append_words(std::int64_t field, std::int64_t end, RawColumn& raw) const;
  void append_entries(std::int64_t end, runtime::Matrix& entries) const;
  [[noreturn]] void fail(std::int64_t row, std::string_view column, std::string_view problem) const;

  std::string source_;
  Frames frames_;
  runtime::ThreadPool& pool_;
  Layout layout_{.format = Format::frame, .declares_columns = true};
  std::vector<std::int64_t> of_matrix_;  // for each of the first fields, its column there
  std::shared_ptr<const Frame> frame_;
  std::int64_t part_ = 0, rows_before_ = 0;  // of the frame
  std::int64_t row_ = 0;                     // the next within it
};

}  // namespace propense::tables
