#include "tables/leaks.hpp"

#include <algorithm>
#include <map>

#include "tables/cells/words.hpp"
#include "tables/encoder.hpp"
#include "tables/sparse_columns.hpp"

namespace propense::tables {
namespace {

// Some of a table's rows.
struct Tally {
  double unlabeled = 0, labeled = 0;

  Tally operator-(const Tally& part) const {
    return {unlabeled - part.unlabeled, labeled - part.labeled};
  }
};

class LeakFinder {
 public:
  explicit LeakFinder(const Dataset& data)
      : labels_(data.facts.label.empty() ? data.facts.truth : data.facts.label),
        counts_(data.sampling ? data.sampling->counts : data.facts.frequency),
        only_copies_(data.facts.label.empty()) {
    for (std::size_t row = 0; row < labels_.size(); ++row) {
      add(all_, row);
      if (labels_[row] == 1) labeled_rows_.push_back(row);
      if (labels_[row] == 0 && count(row) > 0) unlabeled_rows_.push_back(row);
    }
  }

  // In fewer rows, a column can part the labeled ones from the rest by chance.
  bool can_tell() const { return all_.labeled >= 2 && all_.unlabeled >= 20; }

  bool is_leak(const Column& column) const {
    if (column.kind != ColumnKind::category && is_leak(column.numbers)) return true;
    if (column.codes.empty()) return false;
    std::vector<Tally> levels(column.levels.size() + 1);
    for (std::size_t row = 0; row < labels_.size(); ++row) add(levels[column.codes[row] + 1], row);
    return has_telling_part(levels);
  }

  std::vector<char> leaks_of(const runtime::Matrix& x) const {
    std::vector<Tally> filled(x.columns);
    for_each_cell(x, [&](auto row, auto j, double) { add(filled[j], row); });
    std::vector<char> leaks(x.columns);
    std::map<std::int64_t, std::vector<double>> full;
    for (std::int64_t j = 0; j < x.columns; ++j) {
      leaks[j] = static_cast<char>(filled[j].labeled >= 5 && is_telling(filled[j]));
      if (2 * filled[j].unlabeled > all_.unlabeled) full[j].resize(x.rows);
    }
    for_each_cell(x, [&](auto row, auto j, double value) {
      if (2 * filled[j].unlabeled > all_.unlabeled) full[j][row] = value;
    });
    for (const auto& [j, numbers] : full) leaks[j] = static_cast<char>(is_leak(numbers));
    return leaks;
  }

 private:
  template <class Visit>
  static void for_each_cell(const runtime::Matrix& x, const Visit& visit) {
    for (std::int64_t row = 0; row < x.rows; ++row) {
      runtime::for_each_entry(x.view(), row, [&](auto j, double value) {
        if (value != 0) visit(row, j, value);
      });
    }
  }

  double count(std::size_t row) const { return counts_.empty() ? 1 : counts_[row]; }
  void add(Tally& tally, std::size_t row) const {
    (labels_[row] == 1 ? tally.labeled : tally.unlabeled) += count(row);
  }

  // A real predictor, however strong, leaves the hidden positives in its part of the table. Where
  // there are none, it still errs on more of the other rows than this allows.
  bool is_telling(const Tally& part) const {
    constexpr double labeled_per_unlabeled = 9;
    constexpr double times_commoner = 40;
    if (part.unlabeled < 0.5 && part.labeled > all_.labeled - 0.5) return true;
    // The more rows are labeled, the commoner such parts are, as with a word of praise in reviews.
    if (2 * all_.labeled > all_.unlabeled && !is_large(part)) return false;
    if (all_.labeled > all_.unlabeled && part.unlabeled > 0) return false;
    return !only_copies_ && part.labeled >= 10 &&
           part.labeled >= labeled_per_unlabeled * part.unlabeled &&
           part.labeled / all_.labeled >= times_commoner * (part.unlabeled + 1) / all_.unlabeled;
  }

  // A column that also tells the unlabeled rows apart is not given up for a few labeled ones.
  bool is_large(const Tally& part) const { return part.labeled >= std::max(5.0, all_.labeled / 5); }

  bool has_telling_part(std::span<const Tally> parts) const {
    return is_telling(all_ - std::ranges::max(parts, {}, &Tally::unlabeled)) ||
           std::ranges::any_of(
               parts, [&](const Tally& part) { return is_large(part) && is_telling(part); });
  }

  bool is_leak(std::span<const double> numbers) const {
    return has_telling_part(parts_of(numbers)) ||
           (!only_copies_ && (has_cliff(numbers, 1) || has_cliff(numbers, -1)));
  }

  // The blanks, and each of a few values. Of many values: the zeros, the usual one and the rest.
  std::vector<Tally> parts_of(std::span<const double> numbers) const {
    constexpr std::size_t most_levels = 6;
    std::vector<double> values;
    for (std::size_t row = 0; row < numbers.size() && values.size() <= most_levels; ++row) {
      if (!std::isnan(numbers[row]) && std::ranges::count(values, numbers[row]) == 0)
        values.push_back(numbers[row]);
    }
    if (values.size() > most_levels) values = {0, majority_of_unlabeled(numbers)};
    std::vector<Tally> parts(values.size() + 2);
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      const auto place = std::ranges::find(values, numbers[row]) - values.begin();
      add(parts[std::isnan(numbers[row]) ? 0 : place + 1], row);
    }
    return parts;
  }

  // Boyer and Moore's vote: the value that most hold, if there is one.
  double majority_of_unlabeled(std::span<const double> numbers) const {
    double leader = 0;
    std::int64_t lead = 0;
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      if (labels_[row] == 1 || std::isnan(numbers[row])) continue;
      if (lead == 0) leader = numbers[row];
      lead += numbers[row] == leader ? 1 : -1;
    }
    return leader;
  }

  // Beyond some value all rows are labeled, and just short of it few are, as with a serial number
  // in a table sorted by label. Along a real predictor, labels thin out by degrees.
  bool has_cliff(std::span<const double> numbers, double sign) const {
    constexpr std::size_t near = 20;  // unlabeled rows
    const auto labeled_from = [&](double least) {
      double sum = 0;
      for (const auto row : labeled_rows_) sum += sign * numbers[row] >= least ? count(row) : 0;
      return sum;
    };
    const auto for_each_unlabeled = [&](const auto& visit) {
      for (const auto row : unlabeled_rows_) {
        if (!std::isnan(numbers[row])) visit(sign * numbers[row]);
      }
    };
    double highest = -HUGE_VAL;
    for_each_unlabeled([&](double value) { highest = std::max(highest, value); });
    const Tally beyond{0, labeled_from(std::nextafter(highest, HUGE_VAL))};
    if (!is_large(beyond) || !is_telling(beyond)) return false;
    std::vector<double> unlabeled;
    for_each_unlabeled([&](double value) { unlabeled.push_back(value); });
    if (unlabeled.size() < near) return false;
    std::ranges::nth_element(unlabeled, unlabeled.begin() + near - 1, std::greater());
    return labeled_from(unlabeled[near - 1]) - beyond.labeled <= std::min(5.0, beyond.labeled / 20);
  }

  const std::vector<double>& labels_;
  const std::vector<double>& counts_;
  bool only_copies_;
  Tally all_;
  std::vector<std::size_t> labeled_rows_, unlabeled_rows_;
};

std::vector<char> found_leaks(const Dataset& data, runtime::ThreadPool& pool) {
  const Table& table = data.features;
  const LeakFinder finder(data);
  if (table.sparse && finder.can_tell()) return finder.leaks_of(table.sparse->matrix);
  std::vector<char> leaks(table.width());
  if (!finder.can_tell()) return leaks;
  pool.parallel_for(table.width(), [&](auto j) {
    leaks[j] = static_cast<char>(finder.is_leak(table.columns[j]));
  });
  // If every column says so, the classes simply lie apart.
  if (std::ranges::count(leaks, 0) == 0) std::ranges::fill(leaks, 0);
  return leaks;
}

}  // namespace

bool is_wanted(const DataSpec& spec, const std::string& column) {
  return lists(spec.keep, column) || lists(spec.class_features, column) ||
         lists(spec.propensity_features, column);
}

void leave_out_leaks(Dataset& data, const DataSpec& spec, runtime::ThreadPool& pool) {
  constexpr std::size_t most_notices = 100;
  Table& table = data.features;
  const auto found = found_leaks(data, pool);
  const Encoder* earlier = spec.earlier.get();
  std::vector<std::int64_t> leaks;
  for (std::int64_t j = 0; j < table.width(); ++j) {
    if (found[j] == 0 && (earlier == nullptr || earlier->leaks().empty())) continue;
    const std::string name = table.name(j);
    if (is_wanted(spec, name) || std::ranges::count(table.leaks, name) > 0) continue;
    const bool was_leak = earlier != nullptr && std::ranges::count(earlier->leaks(), name) > 0;
    const bool was_feature =
        earlier != nullptr && (earlier->sparse_source() || earlier->source_named(name) != nullptr);
    if (!was_leak && (was_feature || found[j] == 0)) continue;
    leaks.push_back(j);
    table.leaks.push_back(name);
    if (leaks.size() <= most_notices)
      data.warnings.push_back({found[j] != 0 ? "follows_label" : "still_left_out", {}, name});
  }
  if (table.sparse) return clear_columns(table.sparse->matrix, leaks);
  for (const auto j : leaks) table.columns[j].why_left_out = "it follows from being labeled";
  table.set_aside_left_out();
}

}  // namespace propense::tables
