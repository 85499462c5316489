#include "ledger/identity.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "fitting/copies.hpp"
#include "fitting/study_design.hpp"
#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/encoder.hpp"
#include "tables/table_reader.hpp"

namespace propense::ledger {
namespace {

std::vector<std::uint64_t> fingerprints(const tables::Table& table) {
  std::vector<std::uint64_t> prints(table.rows);
  for (std::int64_t row = 0; table.sparse && row < table.rows; ++row)
    prints[row] = fitting::pattern_of(table.sparse->matrix, row);
  for (const tables::Column& column : table.columns) add_fingerprints(column, prints);
  return prints;
}

bool is_blank(std::string_view name) { return std::isnan(tables::name_code(name)); }

std::vector<std::string> columns_read_by(const nlohmann::json& encoder) {
  return encoder.is_null() ? std::vector<std::string>()
                           : tables::Encoder::from_json(encoder).source_names();
}

}  // namespace

void add_fingerprints(const tables::Column& column, std::span<std::uint64_t> prints) {
  const std::uint64_t of_column = derive_seed(0, column.name);
  std::vector<std::uint64_t> of_level{0};
  for (const auto& level : column.levels)
    of_level.push_back(derive_seed(of_column, tables::folded(level)));
  for (std::size_t row = 0; row < column.codes.size(); ++row)
    prints[row] += of_level[column.codes[row] + 1];
  for (std::size_t row = 0; row < column.numbers.size(); ++row) {
    const float value = static_cast<float>(column.numbers[row]) + 0.0F;  // -0 is 0
    if (!std::isnan(value))
      prints[row] += mix_bits(of_column ^ std::bit_cast<std::uint32_t>(value));
  }
}

Identity Identity::of(const tables::Dataset& data, const tables::DataSpec& table,
                      runtime::ThreadPool& pool) {
  Identity identity{.is_case =
                        fitting::StudyDesign(data.facts, table.design).cases_share_a_class()};
  bool has_blanks = false;
  if (identity.is_case && !table.group.empty()) {
    identity.column = table.group;
    identity.is_enough = identity.is_exact = true;
    has_blanks =
        std::ranges::any_of(data.facts.group, [](double code) { return std::isnan(code); });
  } else if (!table.id.empty()) {
    identity.column = table.id;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> names;  // bare, and as written
    for (std::int64_t row = 0; row < data.ids.size(); ++row) {
      const auto id = data.ids[row];
      has_blanks = has_blanks || is_blank(id);
      if (!is_blank(id))
        names.emplace_back(derive_seed(0, tables::bare_id(id)), derive_seed(0, id));
    }
    std::ranges::sort(names);
    identity.is_enough = identity.is_case || std::ranges::adjacent_find(names) == names.end();
    identity.is_exact = std::ranges::adjacent_find(names, [](const auto& a, const auto& b) {
                          return a.first == b.first && a.second != b.second;
                        }) != names.end();
  }
  if (has_blanks || !identity.is_enough)
    identity.encoder = tables::Encoder::fit(data.features, pool).to_json();
  return identity;
}

std::string Identity::text() const {
  return nlohmann::json{{"column", column},
                        {"is_case", is_case},
                        {"is_enough", is_enough},
                        {"is_exact", is_exact},
                        {"encoder", encoder}}
      .dump();
}

Identity Identity::from_text(const std::string& text) {
  try {
    const auto stored = nlohmann::json::parse(text);
    return {stored.at("column"), stored.at("is_case"), stored.at("is_enough"),
            stored.at("is_exact"), stored.at("encoder")};
  } catch (const nlohmann::json::exception& error) {
    throw InputError(std::string("the ledger is damaged: ") + error.what());
  }
}

bool Identity::is_like(const Identity& other) const {
  return std::tie(column, is_case, is_enough, is_exact) ==
             std::tie(other.column, other.is_case, other.is_enough, other.is_exact) &&
         columns_read_by(encoder) == columns_read_by(other.encoder);
}

RowKey Identity::key_of(std::string_view name, std::uint64_t fingerprint) const {
  const bool has_name = !is_blank(name);
  const auto plain = !has_name ? "" : is_exact ? runtime::trimmed(name) : tables::bare_id(name);
  // The second bit marks a case, whose rows are not numbered as twins are.
  return (derive_seed(has_name && is_enough ? 0 : fingerprint, plain) & ~RowKey{3}) |
         (has_name && is_case ? 2 : 0);
}

RowKey key_of_twin(RowKey first, std::uint64_t number) {
  return number == 0 ? first : mix_bits(first + number) & ~RowKey{3};
}

std::vector<RowKey> read_keys(const Identity& identity, tables::DataSpec table,
                              runtime::ThreadPool& pool) {
  const auto encoder =
      identity.encoder.is_null() ? tables::Encoder() : tables::Encoder::from_json(identity.encoder);
  // The column may have been renamed, and the settings with it.
  const std::string as_named_now =
      identity.is_case && !table.group.empty() ? table.group : table.id;
  table.id = identity.column;
  for (const tables::Role& role : tables::roles) {
    if (role.cells != tables::Cells::label && role.cells != tables::Cells::truth)
      (table.*role.column).clear();
  }
  table.required_roles.clear();
  table.label_per = identity.is_case ? tables::LabelPer::whole_case : tables::LabelPer::row;
  std::optional<tables::TableReader> reader(std::in_place, table, &encoder, pool);
  if (!table.id.empty() && !reader->assignment().id) {
    if (!as_named_now.empty()) table.id = as_named_now;
    table.required_roles = {"id"};
    reader.emplace(table, &encoder, pool);
  }

  std::vector<RowKey> keys;
  while (const auto batch = reader->read_batch()) {
    const auto prints = fingerprints(batch->features);
    for (std::int64_t row = 0; row < batch->rows; ++row) {
      const bool is_labeled = !batch->facts.label.empty() && batch->facts.label[row] == 1;
      keys.push_back(identity.key_of(batch->ids.empty() ? "" : batch->ids[row], prints[row]) |
                     (is_labeled ? 1 : 0));
    }
  }
  keys.shrink_to_fit();
  return keys;
}

RowIndex::RowIndex(std::vector<RowKey> keys, const std::function<Recalled()>& recall)
    : keys_(std::move(keys)), order_(keys_.size()) {
  if (keys_.size() > std::numeric_limits<std::uint32_t>::max())
    throw InputError("a review can follow at most 4,294,967,295 rows");
  sort();
  std::vector<std::span<const std::uint32_t>> sets;
  for (auto start = order_.begin(); start != order_.end();) {
    const RowKey key = key_at(*start);
    const auto end =
        std::find_if(start, order_.end(), [&](auto row) { return key_at(row) != key; });
    if (end - start > 1 && (key & 2) == 0) sets.emplace_back(start, end);
    start = end;
  }
  if (sets.empty()) return;
  // Twins are numbered in the table's order, unless their labels show that this has changed.
  const Recalled recalled = recall();
  bool is_in_order = true;
  for (const auto& twins : sets) {
    const RowKey first = key_at(twins[0]);
    for (std::uint64_t number = 0; const auto place : twins) {
      keys_[place] = key_of_twin(first, number++) | (keys_[place] & 1);
      is_in_order = is_in_order &&
                    !(is_labeled(place) ? recalled.no : recalled.labeled).contains(key_at(place));
    }
  }
  for (std::size_t k = 0; k < sets.size() && !is_in_order; ++k) number_by_labels(sets[k], recalled);
  sort();
}

void RowIndex::sort() {
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {},
                    [&](std::uint32_t place) { return std::pair(key_at(place), place); });
}

// The labeled twins take the numbers that were labeled, and next those that were found to be
// positive.
void RowIndex::number_by_labels(std::span<const std::uint32_t> twins, const Recalled& recalled) {
  std::vector<RowKey> numbered;
  for (const auto place : twins) numbered.push_back(key_at(place));
  std::vector<std::size_t> by_claim(twins.size());
  std::iota(by_claim.begin(), by_claim.end(), 0);
  std::ranges::stable_sort(by_claim, {}, [&](std::size_t k) {
    return recalled.labeled.contains(numbered[k]) ? 0
           : recalled.yes.contains(numbered[k])   ? 1
           : recalled.no.contains(numbered[k])    ? 3
                                                  : 2;
  });
  auto of_labeled = by_claim.begin();
  auto of_others =
      of_labeled + std::ranges::count_if(twins, [&](auto row) { return is_labeled(row); });
  std::sort(of_others, by_claim.end());
  for (const auto place : twins)
    keys_[place] = is_labeled(place) ? numbered[*of_labeled++] | 1 : numbered[*of_others++];
}

std::span<const std::uint32_t> RowIndex::places_of(RowKey key) const {
  return std::ranges::equal_range(order_, key, {}, [&](auto place) { return key_at(place); });
}

}  // namespace propense::ledger
