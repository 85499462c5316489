#include "experiments/comparison.hpp"

#include <cmath>

#include "experiments/paired_tests.hpp"
#include "statistics/metrics.hpp"

namespace propense::experiments {
namespace {

using Entry = Comparison::Entry;
using Series = std::vector<double>;  // one method's values, with NaN where it has none

Series present(Series values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

// Ranks the entries at `rivals` by `loss`, and tests every pair: the best is picked after seeing
// the values, so each pair counts as a test.
void judge(std::vector<Entry>& entries, const std::vector<std::size_t>& rivals, const Series& loss,
           const std::vector<Series>& series, bool higher_is_better) {
  if (rivals.size() < 2) return;
  const Series ranks = ranks_of(loss);
  const std::size_t best = std::ranges::min_element(ranks) - ranks.begin();
  if (std::isinf(loss[best])) return;

  struct Pair {
    std::size_t ahead, behind, differences;
    bool is_reversed;
    double settling;
  };
  const auto is_out = [&](std::size_t a) {
    return std::isinf(loss[a]) || present(series[rivals[a]]).empty();
  };
  std::vector<std::size_t> tested;
  for (std::size_t a = 0; a < rivals.size(); ++a) {
    if (!is_out(a)) tested.push_back(a);
  }
  const std::size_t all_pairs = tested.size() * (tested.size() - 1) / 2;
  std::vector<Pair> pairs;
  Series p_values;
  const auto test = [&](std::size_t ahead, std::size_t behind) {
    Series gaps = series[rivals[ahead]];
    std::ranges::transform(gaps, series[rivals[behind]], gaps.begin(), std::minus());
    gaps = present(gaps);
    for (double& gap : gaps) gap *= higher_is_better ? 1 : -1;
    const auto [p_value, lean] = signed_rank_test(gaps);
    pairs.push_back({ahead, behind, gaps.size(), lean < 0,
                     ahead == best ? differences_to_settle(gaps, all_pairs) : Comparison::absent});
    p_values.push_back(p_value);
  };
  const bool tests_all = rivals.size() <= most_paired_methods;
  if (tests_all) {
    for (const auto a : tested) {
      for (const auto b : tested) {
        if (std::pair(ranks[a], a) < std::pair(ranks[b], b)) test(a, b);
      }
    }
    p_values = holm_adjusted(p_values);
  } else if (!is_out(best)) {
    for (const auto b : tested) {
      if (b != best) test(best, b);
    }
    // Holm's adjustment needs the other pairs' p-values. Bonferroni's does not, and is never less.
    for (double& p : p_values)
      p = std::min(p * static_cast<double>(all_pairs), 1.0);  // keeps a NaN
  }

  for (std::size_t a = 0; a < rivals.size(); ++a) {
    Entry& entry = entries[rivals[a]];
    entry.rank = ranks[a];
    entry.standing = ranks[a] == ranks[best] ? Standing::best : Standing::failed;
    if (tests_all) entry.p_values.assign(entries.size(), Comparison::absent);
    entry.needed = differences_needed(all_pairs);
  }
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const auto [ahead, behind, differences, is_reversed, settling] = pairs[k];
    // A test that favours the one behind is no evidence for the order that the table shows.
    const double p_value = is_reversed || ranks[ahead] == ranks[behind]
                               ? std::max(p_values[k], 1.0)  // keeps a NaN
                               : p_values[k];
    Entry& entry = entries[rivals[behind]];
    if (tests_all) {
      entry.p_values[rivals[ahead]] = entries[rivals[ahead]].p_values[rivals[behind]] = p_value;
    }
    if (ahead != best) continue;
    entry.p_value = p_value;
    entry.settling = settling;
    if (entry.is_best()) continue;
    entry.standing = p_value < significance_level ? Standing::worse
                     : differences < entry.needed ? Standing::too_few
                                                  : Standing::undecided;
  }
}

// Builds the comparison of one metric over some entries of the plan's labels.
class Comparer {
 public:
  Comparer(const Plan& plan, const std::vector<const Cell*>& cells, const Metric& metric,
           std::size_t settings)
      : plan_(plan), metric_(metric), settings_(settings) {
    std::vector<bool> has_metric(plan.methods.size());
    std::vector<bool> ever_ran(plan.methods.size());
    for (const Cell* cell : cells) {
      if (cell->outcome->values.contains(metric.name)) has_metric[cell->method] = true;
      if (cell->outcome->failure.empty()) ever_ran[cell->method] = true;
      outcomes_[{cell->problem.data, cell->method}][cell->problem.repeat].push_back(
          &*cell->outcome);
    }
    if (std::ranges::count(has_metric, true) == 0 && &metric != plan.metrics.data()) return;
    for (std::size_t method = 0; method < plan.methods.size(); ++method) {
      if (!has_metric[method] && ever_ran[method]) continue;
      if (!plan.methods[method].sees_truth) rivals_.push_back(methods_.size());
      methods_.push_back(method);
    }
  }

  Comparison build(const Title& labels) const {
    Comparison table{&metric_, labels, settings_};
    for (const auto method : methods_) table.methods.push_back(plan_.methods[method].title.name);
    for (std::size_t data = 0; data < plan_.data.size(); ++data) {
      if (outcomes_.contains({data, 0})) table.rows.push_back(row_of(data));
    }
    if (table.rows.size() > 1) table.overall = overall_of(table.rows);
    return table;
  }

 private:
  // Repeat by repeat, averaged over the settings.
  Series series_of(std::size_t data, std::size_t method, std::int64_t& failed) const {
    Series series;
    for (const auto& [repeat, outcomes] : outcomes_.at({data, method})) {
      Series values;
      bool has_failed = false;
      for (const Outcome* outcome : outcomes) {
        const auto found = outcome->values.find(metric_.name);
        values.push_back(found != outcome->values.end() ? found->second : Comparison::absent);
        has_failed = has_failed || !outcome->failure.empty();
      }
      series.push_back(statistics::mean(values));
      if (has_failed) ++failed;
    }
    return series;
  }

  Comparison::Row row_of(std::size_t data) const {
    Comparison::Row row{plan_.data[data].title.name, {}};
    std::vector<Series> series;
    for (const auto method : methods_) {
      Entry& entry = row.entries.emplace_back();
      const Series values = present(series.emplace_back(series_of(data, method, entry.failed)));
      entry.mean = statistics::mean(values);
      entry.standard_error = standard_error(values);
    }
    // A method that fails where a rival does not comes last, so that failing never pays.
    auto fewest = std::numeric_limits<std::int64_t>::max();
    for (const auto k : rivals_) fewest = std::min(fewest, row.entries[k].failed);
    Series loss;
    for (const auto k : rivals_) {
      const Entry& entry = row.entries[k];
      const bool is_last = std::isnan(entry.mean) || entry.failed > fewest;
      loss.push_back(is_last ? std::numeric_limits<double>::infinity()
                             : (metric_.higher_is_better ? -entry.mean : entry.mean));
    }
    judge(row.entries, rivals_, loss, series, metric_.higher_is_better);
    return row;
  }

  std::vector<Entry> overall_of(const std::vector<Comparison::Row>& rows) const {
    std::vector<Entry> overall(methods_.size());
    std::vector<Series> means(methods_.size());
    Series average_ranks;
    for (std::size_t k = 0; k < methods_.size(); ++k) {
      Series ranks;
      for (const auto& row : rows) {
        means[k].push_back(row.entries[k].mean);
        ranks.push_back(row.entries[k].rank);
        overall[k].failed += row.entries[k].failed;
      }
      overall[k].mean = statistics::mean(means[k]);
      if (!plan_.methods[methods_[k]].sees_truth)
        average_ranks.push_back(statistics::mean(present(ranks)));
    }
    if (present(average_ranks).empty()) return overall;
    judge(overall, rivals_, average_ranks, means, metric_.higher_is_better);
    for (std::size_t k = 0; k < rivals_.size(); ++k) overall[rivals_[k]].rank = average_ranks[k];
    return overall;
  }

  const Plan& plan_;
  const Metric& metric_;
  std::size_t settings_;
  std::vector<std::size_t> methods_;  // the columns, as places in the plan
  std::vector<std::size_t> rivals_;   // the columns that never saw the truth
  // By data set and method, then by repeat.
  std::map<std::pair<std::size_t, std::size_t>, std::map<std::int64_t, std::vector<const Outcome*>>>
      outcomes_;
};

}  // namespace

std::vector<std::size_t> Comparison::ranking() const {
  std::vector<std::size_t> order;
  for (std::size_t k = 0; k < methods.size(); ++k) {
    if (deciding()[k].standing != Standing::unranked) order.push_back(k);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t k) { return deciding()[k].rank; });
  return order;
}

std::vector<std::vector<std::size_t>> Comparison::alike() const {
  const auto order = ranking();
  const auto are_alike = [&](std::size_t a, std::size_t b) {
    const Entry& entry = deciding()[order[a]];
    return a != b && !(entry.p_values[order[b]] < significance_level) &&
           entry.standing != Standing::failed && deciding()[order[b]].standing != Standing::failed;
  };
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t a = 0; a < order.size(); ++a) {
    for (std::size_t b = a + 1; b < order.size(); ++b) {
      const auto has_both = [&](const auto& group) {
        return std::ranges::binary_search(group, a) && std::ranges::binary_search(group, b);
      };
      if (!are_alike(a, b) || std::ranges::any_of(groups, has_both)) continue;
      auto& group = groups.emplace_back(std::vector{a, b});
      for (std::size_t c = 0; c < order.size(); ++c) {
        if (std::ranges::all_of(group, [&](auto k) { return are_alike(k, c); })) group.push_back(c);
      }
      std::ranges::sort(group);
    }
  }
  return groups;
}

std::vector<Comparison> compare(const Plan& plan, std::span<const Cell> cells) {
  std::vector<std::vector<const Cell*>> cells_of(plan.labels.size());
  for (const Cell& cell : cells) cells_of[cell.problem.labels].push_back(&cell);

  std::vector<Comparison> tables;
  const auto add = [&](const Title& title, const std::vector<std::size_t>& members) {
    std::vector<const Cell*> chosen;
    for (const auto k : members)
      chosen.insert(chosen.end(), cells_of[k].begin(), cells_of[k].end());
    for (const Metric& metric : plan.metrics) {
      auto table = Comparer(plan, chosen, metric, members.size()).build(title);
      if (!table.methods.empty()) tables.push_back(std::move(table));
    }
  };
  for (const auto& members : plan.families_of_labels()) {
    const std::string& family = plan.labels[members[0]].title.family;
    if (members.size() > 1) add({family, family}, members);
    for (const auto k : members) add(plan.labels[k].title, {k});
  }
  return tables;
}

}  // namespace propense::experiments
