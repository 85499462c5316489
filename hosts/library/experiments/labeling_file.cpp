#include "experiments/labeling_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/record_reader.hpp"

namespace propense::experiments {
namespace {

// The current record of a file, by column name.
class Records {
 public:
  Records(const tables::DataSpec& file, runtime::ThreadPool& pool)
      : source_(file.source_name()), reader_(file, pool) {
    for (std::size_t j = 0; j < reader_.header().size(); ++j) {
      columns_[runtime::lower_case(runtime::trimmed(reader_.header()[j]))] = j;
    }
    for (const char* name : {"row", "split", "s"}) {
      if (columns_.contains(name)) continue;
      throw InputError(fmt::format(
          "{}: has no column '{}'; expected row, split and s, and optionally scenario and e",
          source_, name));
    }
  }

  bool next() {
    ++number_;
    return reader_.next(cells_);
  }

  // Blank if there is no such column.
  std::string_view operator[](const char* column) const {
    const auto found = columns_.find(column);
    return found == columns_.end() ? "" : runtime::trimmed(cells_[found->second]);
  }

  void require(bool holds, const char* column, std::string_view expected) const {
    if (holds) return;
    throw InputError(fmt::format("{}: record {}: column '{}': expected {}, not {}", source_,
                                 number_, column, expected, runtime::in_quotes((*this)[column])));
  }

 private:
  std::string source_;
  tables::RecordReader reader_;
  std::map<std::string, std::size_t> columns_;
  std::vector<std::string> cells_;
  std::int64_t number_ = 0;
};

void add_training_row(FixedLabeling& labeling, const Records& record, std::int64_t row, double y) {
  const auto s = runtime::parse_number(record["s"]);
  record.require(s == 0 || s == 1, "s", "0 or 1");
  record.require(*s <= y, "s", "0 for a row whose true class is negative");
  labeling.split.train.push_back(row);
  labeling.labels.push_back(*s);
}

void add_test_row(FixedLabeling& labeling, const Records& record, std::int64_t row) {
  const bool has_e =
      labeling.split.test.empty() ? !record["e"].empty() : !labeling.propensity.empty();
  labeling.split.test.push_back(row);
  if (!has_e) return record.require(record["e"].empty(), "e", "a blank, as in earlier test rows");
  const auto e = runtime::parse_number(record["e"]);
  record.require(e >= 0 && e <= 1, "e", "a probability");
  labeling.propensity.push_back(*e);
}

}  // namespace

std::vector<FixedLabeling> read_labelings(const tables::DataSpec& file,
                                          const std::vector<double>& truth,
                                          runtime::ThreadPool& pool) {
  const std::string row_range = fmt::format("a row of the table, from 0 to {}", truth.size() - 1);
  std::vector<FixedLabeling> labelings;
  std::set<std::pair<std::ptrdiff_t, std::int64_t>> listed;
  for (Records record(file, pool); record.next();) {
    auto labeling = std::ranges::find(labelings, record["scenario"], &FixedLabeling::scenario);
    if (labeling == labelings.end()) {
      labeling = labelings.insert(labeling, {std::string(record["scenario"])});
    }
    const std::int64_t row = runtime::parse_integer(record["row"]).value_or(-1);
    record.require(row >= 0 && row < std::ssize(truth), "row", row_range);
    record.require(listed.emplace(labeling - labelings.begin(), row).second, "row",
                   "a row that the scenario does not have yet");
    const std::string split = runtime::lower_case(record["split"]);
    record.require(split == "train" || split == "test", "split", "train or test");
    if (split == "train") {
      add_training_row(*labeling, record, row, truth[row]);
    } else {
      add_test_row(*labeling, record, row);
    }
  }
  if (labelings.empty()) throw InputError(file.source_name() + ": lists no rows");
  for (const auto& labeling : labelings) {
    if (!labeling.split.train.empty() && !labeling.split.test.empty()) continue;
    throw InputError(fmt::format("{}: scenario {}: expected both train and test rows",
                                 file.source_name(), runtime::in_quotes(labeling.scenario)));
  }
  return labelings;
}

}  // namespace propense::experiments
