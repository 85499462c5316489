// The table as a reviewer sees it: the cells as they were written, and a case's rows together.
#pragma once

#include <mutex>
#include <nlohmann/json.hpp>

#include "study/study.hpp"

namespace propense::desk {

using Json = nlohmann::ordered_json;

// The words of a search. A text fits if it has them all, in any letter case.
class Query {
 public:
  explicit Query(std::string_view text);
  bool fits(std::string_view folded_text) const;

 private:
  std::vector<std::string> words_;
};

// Rows go by their places in the whole table. Any thread may call.
class Cases {
 public:
  // Reads the rows that the fit holds.
  Cases(const fitting::Fit& fit, std::shared_ptr<const ledger::RowIndex> index,
        runtime::ThreadPool& pool);

  // Of a table that was sampled, other rows can be shown only after this.
  void hold(std::vector<std::int64_t> places);

  std::int64_t rows() const { return index_->rows(); }
  // Differs for a table in which some place has another row.
  const std::string& digest() const { return digest_; }
  ledger::RowKey key_at(std::int64_t place) const { return index_->key_at(place); }
  // The first of the rows that one answer settles together with this one.
  std::int64_t unit_of(std::int64_t place) const;
  bool is_labeled(std::int64_t place) const;

  std::string id(std::int64_t place) const;
  // The `row` and its `id`, the `rows` of its case, and which of them is `asked` about, if not all.
  // Each of the `columns` has its `name`, and `is_text` if it is to be read as prose.
  Json shown(std::int64_t place) const;
  // A few of its cells, by which to recognise it in a list.
  std::string headline(std::int64_t place) const;

  bool fits(std::int64_t place, const Query& query) const;
  // The first `most` cases in the whole table that fit, by the place of a row that does.
  std::vector<std::int64_t> search(const Query& query, std::size_t most);

 private:
  using Visit = std::function<bool(std::int64_t place, const std::vector<std::string>& record)>;
  // Visits these places, or with null all, until told to stop.
  void read(const std::vector<std::int64_t>* places, const Visit& visit) const;
  void keep(std::int64_t place, const std::vector<std::string>& record);
  std::vector<std::string> cells_in(std::int64_t place,
                                    const std::vector<std::string>& record) const;
  std::vector<std::string> cells_at(std::int64_t place) const;  // the id, and then the others
  std::vector<std::int64_t> rows_of_case(std::int64_t place) const;
  void describe_columns(const fitting::Fit& fit, const std::vector<std::string>& header);

  tables::DataSpec table_;
  runtime::ThreadPool& pool_;
  study::TableStamp stamp_;
  std::shared_ptr<const ledger::RowIndex> index_;
  std::string digest_;
  std::vector<bool> is_labeled_;  // by place
  bool is_one_class_ = false;     // whether the rows of a case share their class
  std::unordered_map<std::int64_t, std::shared_ptr<std::vector<std::int64_t>>> groups_;
  std::optional<std::size_t> id_column_;
  std::vector<std::size_t> shown_columns_;
  Json columns_ = Json::array();

  mutable std::mutex mutex_;
  std::unordered_map<std::int64_t, std::int64_t> line_of_;  // by place
  tables::TextList cells_;                                  // line after line
  tables::TextList folded_;                                 // one text a line
};

}  // namespace propense::desk
