#include "tables/row_facts.hpp"

#include "runtime/matrix.hpp"
#include "statistics/metrics.hpp"

namespace propense::tables {
namespace {

template <class Visit>
void for_each_fact(const Visit& visit) {
  for (const Role& role : roles) visit(role.values);
  visit(&RowFacts::frequency);
}

}  // namespace

RowFacts RowFacts::select(std::span<const std::int64_t> rows) const {
  RowFacts subset;
  for_each_fact([&](auto fact) {
    if (!(this->*fact).empty()) subset.*fact = runtime::select_rows(this->*fact, rows);
  });
  return subset;
}

void RowFacts::append(const RowFacts& more) {
  for_each_fact([&](auto fact) { std::ranges::copy(more.*fact, std::back_inserter(this->*fact)); });
}

double RowFacts::mean(std::span<const double> values) const {
  return statistics::mean(values, frequency);
}

}  // namespace propense::tables
