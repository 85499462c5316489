// Tree Induction for c Estimation (Bekker and Davis 2018). With a constant e = c, no region has a
// labeled share above c, and a region of positives alone reaches it. One part of the rows grows a
// tree towards such regions; the other turns each into a lower confidence limit on c.
//
// Each limit holds with probability 1 - delta, and the algorithm lets delta grow when there are
// under about 12,000 rows. On small data the answer can therefore exceed c; above that size it
// tightens as rows are added. If no region beats the labeled share, that share is the answer.
// Stratifying the folds by label is ours.
#include <array>
#include <map>

#include "../bbe/one_frequency.hpp"
#include "cells.hpp"
#include "propense/numerics/subsets.hpp"

namespace propense::tice {
namespace {

using arma::uword;

// The paper's T and L, as sums of weights.
struct Count {
  double rows = 0;
  double labeled = 0;
};

// Of the rows that grow the tree, and of those that give the estimate.
enum Part : std::size_t { tree, estimate };
using Counts = std::array<Count, 2>;

struct Limits {
  std::int64_t max_splits = 500;
  std::int64_t min_rows = 10;
};

// The best-first search of one fold.
class Search {
 public:
  Search(const Cells& cells, const FitInput& data, const arma::uvec& parts, const Limits& limits,
         double c)
      : cells_(cells), data_(data), parts_(parts), limits_(limits) {
    Node root{{}, std::vector(cells.columns(), true), {}};
    for (uword i = 0; i < parts.n_elem; ++i) {
      if (data.weight[i] == 0) continue;
      root.rows.push_back(i);
      add(root.counts, i);
    }
    const Count& all = root.counts[estimate];
    const double delta = std::max(0.025, 1 / (1 + 0.004 * all.rows));
    spread_ = c * (1 - c) * (1 - delta) / delta;
    best_ = all.labeled / all.rows;
    queue_.emplace(Priority{}, std::move(root));
  }

  void run(const Context& context) {
    for (; splits_ < limits_.max_splits && !queue_.empty(); ++splits_) {
      context.check_cancelled();
      split(std::move(queue_.extract(queue_.begin()).mapped()));
    }
  }

  double best() const { return best_; }
  bool found_region() const { return found_region_; }
  std::int64_t splits() const { return splits_; }
  bool is_exhausted() const { return queue_.empty(); }

 private:
  struct Node {
    std::vector<uword> rows;
    std::vector<bool> is_available;  // for each column
    Counts counts;
  };
  using Priority = std::pair<double, double>;

  // By Cantelli's inequality, c is above this with probability 1 - delta.
  double lower_limit(const Count& count) const {
    return count.labeled / count.rows - std::sqrt(spread_ / count.rows);
  }

  void add(Counts& counts, uword row) const {
    Count& count = counts[parts_[row]];
    count.rows += data_.weight[row];
    count.labeled += data_.weight[row] * data_.target[row];
  }

  std::vector<Counts> count_cells(const Node& node) const {
    std::vector<Counts> counts(Cells::per_column * cells_.columns());
    for (const uword row : node.rows) {
      for (const auto cell : cells_.listed(row)) add(counts[cell], row);
    }
    for (std::size_t j = 0; j < cells_.columns(); ++j) {
      for (const Part part : {tree, estimate}) {
        Count rest = node.counts[part];
        for (const Counts& cell : of_column(counts, j)) {
          rest = {rest.rows - cell[part].rows, rest.labeled - cell[part].labeled};
        }
        const bool is_rounding = rest.rows < 1e-12 * node.counts[part].rows;
        counts[cells_.zero_cell(j)][part] = is_rounding ? Count{} : rest;
      }
    }
    return counts;
  }

  static std::span<const Counts> of_column(const std::vector<Counts>& counts, std::size_t column) {
    return {&counts[Cells::per_column * column], Cells::per_column};
  }

  // The column with the purest cell, by the paper's max-bepp score. Strikes off the columns whose
  // cells have too few labeled rows to raise the limit.
  std::optional<std::size_t> choose_column(Node& node, const std::vector<Counts>& counts) const {
    constexpr double prior_rows = 5;
    std::optional<std::size_t> chosen;
    double best_score = 0;
    for (std::size_t j = 0; j < cells_.columns(); ++j) {
      double most_labeled = 0;
      double score = 0;
      for (const Counts& cell : of_column(counts, j)) {
        most_labeled = std::max(most_labeled, cell[estimate].labeled);
        score = std::max(score, cell[tree].labeled / (cell[tree].rows + prior_rows));
      }
      if (most_labeled < labeled_needed_) node.is_available[j] = false;
      if (!node.is_available[j] || score <= best_score) continue;
      best_score = score;
      chosen = j;
    }
    return chosen;
  }

  void split(Node node) {
    const auto counts = count_cells(node);
    const auto column = choose_column(node, counts);
    if (!column) return;
    const auto cells = of_column(counts, *column);
    const auto is_occupied = [](const Counts& cell) { return cell[estimate].rows > 0; };
    if (std::ranges::count_if(cells, is_occupied) < 2) return;

    for (const Counts& cell : cells) {
      if (cell[estimate].rows < limits_.min_rows || lower_limit(cell[estimate]) <= best_) continue;
      best_ = lower_limit(cell[estimate]);
      found_region_ = true;
    }
    labeled_needed_ = spread_ / ((1 - best_) * (1 - best_));

    node.is_available[*column] = false;
    std::array<std::vector<uword>, Cells::per_column> rows;
    for (const uword i : node.rows) rows[cells_.cell(i, *column) % Cells::per_column].push_back(i);
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const Count& grown = cells[k][tree];
      if (cells[k][estimate].labeled > labeled_needed_ && grown.rows > limits_.min_rows &&
          grown.rows != node.counts[tree].labeled) {
        queue_.emplace(Priority{lower_limit(grown), grown.labeled},
                       Node{std::move(rows[k]), node.is_available, cells[k]});
      }
    }
  }

  const Cells& cells_;
  const FitInput& data_;
  const arma::uvec& parts_;
  Limits limits_;
  double spread_ = 0;  // c (1 - c) (1 - delta) / delta
  double best_ = 0;
  double labeled_needed_ = 1;  // a cell with fewer cannot beat `best_`
  bool found_region_ = false;
  std::int64_t splits_ = 0;
  std::multimap<Priority, Node, std::greater<>> queue_;
};

class Tice final : public OneFrequency {
 public:
  void declare(Declaration& about) override {
    about.name("tice", "TIcE: a lower bound on one label frequency, from decision trees.");
    about.assumption(
        "Every positive is as likely to be labeled, and some box of feature values holds positives "
        "alone.");
    about.citation(
        "Bekker and Davis (2018). Estimating the class prior in positive and unlabeled data "
        "through decision tree induction. AAAI.");
    about.capabilities({can::weights, can::sparse_input, can::known_prevalence});
    about.integer("folds", folds_, "Each fold grows a tree, and the others estimate on it.")
        .at_least(2)
        .at_most(1000);
    about.choice("assignment", assignment_, {"stratified", "cyclic"},
                 "How rows get their folds: at random, with the labeled rows spread evenly, or in "
                 "turn, in the order of the data.");
    about.integer("passes", passes_, "Each pass takes its variance from the previous estimate.")
        .at_least(1);
    about.integer("max_splits", limits_.max_splits, "The most nodes that one tree tries to split.")
        .at_least(1);
    about.integer("min_rows", limits_.min_rows, "The fewest rows in a cell that gives a bound.")
        .at_least(1);
  }

 private:
  arma::uvec assign_folds(const FitInput& data) const {
    if (assignment_ == "stratified") return context().folds(data, folds_);
    arma::uvec fold_of(data.x.rows());
    uword position = 0;
    for (const uword i : arma::uvec(arma::find(data.weight))) fold_of[i] = position++ % folds_;
    return fold_of;
  }

  double label_frequency(const FitInput& data) override {
    const uword rows = arma::accu(data.weight > 0);
    if (rows < static_cast<uword>(folds_)) {
      throw InputError(std::to_string(rows) + " rows are too few for " + std::to_string(folds_) +
                       " folds");
    }
    const Cells cells(data);
    const arma::uvec fold_of = assign_folds(data);
    arma::vec bounds(folds_);
    arma::vec splits(folds_);
    arma::uvec found_region(folds_);
    arma::uvec exhausted(folds_);
    double c = 0.5;
    for (std::int64_t pass = 0; pass < passes_; ++pass) {
      context().progress(pass, passes_);
      context().parallel_for(folds_, [&](uword fold) {
        const arma::uvec parts = fold_of != fold;
        Search search(cells, data, parts, limits_, c);
        search.run(context());
        bounds[fold] = search.best();
        splits[fold] = search.splits();
        found_region[fold] = search.found_region() ? 1 : 0;
        exhausted[fold] = search.is_exhausted() ? 1 : 0;
      });
      c = std::min(1.0, arma::mean(bounds));
    }
    context().report("iterations", passes_);
    context().report("stopped", arma::all(exhausted) ? "no node left to split" : "max_splits");
    context().report_numbers("splits", splits);
    context().report_numbers("bounds", bounds);
    if (!arma::any(found_region)) {
      context().warn(
          "found no region that is surely labeled more often than the whole, so the bound is the "
          "labeled share and every row is taken to be positive");
    }
    return c;
  }

  std::int64_t folds_ = 5;
  std::string assignment_ = "stratified";
  std::int64_t passes_ = 2;
  Limits limits_;
};

}  // namespace
}  // namespace propense::tice

PROPENSE_PLUGIN(propense::tice::Tice)
