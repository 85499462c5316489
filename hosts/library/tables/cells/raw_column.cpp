#include "tables/cells/raw_column.hpp"

#include <algorithm>
#include <functional>

namespace propense::tables {

std::size_t Dictionary::slot_of(std::string_view text) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t place = std::hash<std::string_view>()(text);; ++place) {
    const std::int32_t slot = slots_[place & mask];
    if (slot < 0 || texts_[slot] == text) return place & mask;
  }
}

std::int32_t Dictionary::code(std::string_view text) {
  if (2 * size() >= std::ssize(slots_)) {
    slots_.assign(std::max<std::size_t>(16, 4 * slots_.size()), -1);
    for (std::int32_t known = 0; known < size(); ++known) slots_[slot_of(texts_[known])] = known;
  }
  std::int32_t& slot = slots_[slot_of(text)];
  if (slot < 0) {
    slot = static_cast<std::int32_t>(size());
    texts_.push_back(text);
  }
  return slot;
}

std::int32_t Dictionary::find(std::string_view text) const {
  return slots_.empty() ? -1 : slots_[slot_of(text)];
}

void recode(std::span<double> cells, std::span<const double> by_code) {
  for (double& cell : cells) {
    if (const auto code = word_code(cell); code >= 0) cell = by_code[code];
  }
}

void RawColumn::append(std::span<const double> more, const Dictionary* more_words) {
  cells.insert(cells.end(), more.begin(), more.end());
  if (more_words == nullptr) return;
  recode(std::span(cells).last(more.size()),
         more_words->mapped([&](auto text) { return word_cell(words.code(text)); }));
}

}  // namespace propense::tables
