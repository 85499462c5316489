#include "tables/row_facts.hpp"

#include <algorithm>
#include <cmath>

#include "propense/random.hpp"
#include "runtime/matrix.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

template <class Visit>
void for_each_fact(const Visit& visit) {
  for (const Role& role : roles) visit(role.values);
  for (auto fact : {&RowFacts::frequency, &RowFacts::copy_of}) visit(fact);
}

}  // namespace

RowFacts RowFacts::select(std::span<const std::int64_t> rows) const {
  RowFacts subset;
  for_each_fact([&](auto fact) {
    if (!(this->*fact).empty()) subset.*fact = runtime::select_rows(this->*fact, rows);
  });
  return subset;
}

void RowFacts::append(std::int64_t own_rows, const RowFacts& more, std::int64_t more_rows) {
  for_each_fact([&](auto fact) {
    Values& values = this->*fact;
    if (values.empty() && (more.*fact).empty()) return;
    const double unstated = fact == &RowFacts::frequency ? 1 : std::nan("");
    values.resize(own_rows, unstated);
    std::ranges::copy(more.*fact, std::back_inserter(values));
    values.resize(own_rows + more_rows, unstated);
  });
}

bool is_role_in_brackets(std::string_view column) {
  const auto is_its = [&](const char* key) { return column == in_brackets(key); };
  return is_its("id") || is_its("frequency") || std::ranges::any_of(roles, is_its, &Role::key);
}

double name_code(std::string_view name) {
  name = runtime::trimmed(name);
  constexpr std::size_t longest_mark = 8;
  if (name.size() <= longest_mark && means_missing(runtime::lower_case(name))) return std::nan("");
  return static_cast<double>(derive_seed(0, name) >> 11);
}

const char* objection(const Role& role, double value) {
  const bool is_blank = std::isnan(value);
  switch (role.cells) {
    case Cells::probability:
      return is_blank || (value > 0 && value <= 1) ? nullptr
                                                   : "a probability above 0 and at most 1";
    case Cells::weight:
      return value >= 0 && std::isfinite(value) ? nullptr : "a weight of 0 or more on every row";
    case Cells::amount:
      if (role.values == &RowFacts::cost)
        return value > 0 ? nullptr : "a cost above 0 on every row";
      return value >= 0 ? nullptr : "a value of at least 0 on every row";
    case Cells::name:
      return !is_blank || role.values == &RowFacts::group ? nullptr : "a value on every row";
    default:
      return is_blank || value == 0 || value == 1 ? nullptr : "1, 0, or a blank";
  }
}

}  // namespace propense::tables
