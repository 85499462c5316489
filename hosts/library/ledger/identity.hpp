// Which row is which: by its id, or without one by a fingerprint of its features. Never by
// position.
#pragma once

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "ledger/ledger.hpp"
#include "tables/dataset.hpp"

namespace propense::ledger {

// A rule that gives rows their keys. Each draw keeps its own, so the fit's settings may change.
struct Identity {
  std::string column{};      // of ids or of cases; empty if there is none
  bool is_case = false;      // the rows with one name are one case, and share a key
  bool is_enough = false;    // a name that is not blank needs no fingerprint beside it
  bool is_exact = false;     // 007 is not 7
  nlohmann::json encoder{};  // types the cells of a fingerprint; null if no row needs one

  static Identity of(const tables::Dataset& data, const tables::DataSpec& table,
                     runtime::ThreadPool& pool);
  static Identity from_text(const std::string& text);
  std::string text() const;

  RowKey key_of(std::string_view name, std::uint64_t fingerprint = 0) const;
  // Whether the other would tell the same rows apart.
  bool is_like(const Identity& other) const;
};

// Of the typed values, to single precision, so that it outlasts a spreadsheet's way of saving them.
void add_fingerprints(const tables::Column& column, std::span<std::uint64_t> prints);

// The keys of a table's rows, in order. Rows that nothing tells apart have the same.
std::vector<RowKey> read_keys(const Identity& identity, tables::DataSpec table,
                              runtime::ThreadPool& pool);

// The key of each further row that shares the first one's.
RowKey key_of_twin(RowKey first, std::uint64_t number);

// A whole table by its keys, in 12 bytes a row.
class RowIndex {
 public:
  // What the ledger last knew of some keys. It decides which twin is which after a new order.
  struct Recalled {
    std::unordered_set<RowKey> labeled, yes, no;
  };
  RowIndex(std::vector<RowKey> keys, const std::function<Recalled()>& recall);

  std::int64_t rows() const { return std::ssize(keys_); }
  RowKey key_at(std::int64_t place) const { return keys_[place] & ~RowKey{1}; }
  bool is_labeled(std::int64_t place) const { return (keys_[place] & 1) != 0; }
  // All places, by ascending key; and those with one key.
  std::span<const std::uint32_t> order() const { return order_; }
  std::span<const std::uint32_t> places_of(RowKey key) const;

 private:
  void sort();
  void number_by_labels(std::span<const std::uint32_t> twins, const Recalled& recalled);

  std::vector<RowKey> keys_;
  std::vector<std::uint32_t> order_;
};

}  // namespace propense::ledger
