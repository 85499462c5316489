// Where the ledger's rows stand in the table as it is today.
#pragma once

#include <set>

#include "ledger/identity.hpp"

namespace propense::ledger {

// A draw of the ledger that bears on the table. A *place* is a position in the whole table, and a
// *row* one among the rows that are held, which may be a sample.
struct Placed {
  std::size_t entry = 0;  // among the ledger's draws
  fitting::Draw draw{};
  // For each of the draw's picks.
  std::vector<const Pick*> picks{};
  std::vector<std::int64_t> places{};  // or Draw::gone
  bool is_second_look = false;
};

// The draws as a fit takes them: the answers of second looks stand in the place of the first ones.
fitting::Draws draws_of(std::span<const Placed> placed);

std::int64_t place_of(const tables::Dataset& data, std::int64_t row);
std::optional<std::int64_t> row_at(const tables::Dataset& data, std::int64_t place);

class Roll {
 public:
  // The table is read again, once for each rule of identity, so it must not be a pipe.
  Roll(tables::DataSpec table, runtime::ThreadPool& pool)
      : table_(std::move(table)), pool_(&pool) {}

  // Of all the ledger's picks, in ascending order. A sample of the table must hold them.
  std::vector<std::int64_t> picked_places(const Ledger& ledger);

  // Draws from a column hold only where that still marks their rows. Throws InputError if a review
  // was of another table, or of another label. The result lasts until the ledger gains a draw.
  std::vector<Placed> place(const Ledger& ledger, const tables::Dataset& data);

  // What a place was when a draw was made, given what it is now.
  using Then = std::function<fitting::Standing(std::int64_t place, fitting::Standing now)>;
  // Adds a draw whose picks are at these places, or gone.
  void add_draw(Ledger& ledger, const tables::Dataset& data, Entry draw,
                std::span<const std::int64_t> places, const Then& then = {});
  // Of the table as it is, for a draw to refer to.
  std::int64_t add_snapshot(Ledger& ledger, const tables::Dataset& data, const Then& then = {});

  // By place, a number that is the same for rows which were in the table for the same draws.
  std::vector<std::uint32_t> cohorts(const Ledger& ledger, std::span<const Placed> placed);

  // The features that someone has changed in the checked rows, and hardly elsewhere.
  std::set<std::string> edited_columns(const Ledger& ledger, std::span<const Placed> placed,
                                       const tables::Dataset& data);

  double bytes() const;  // that it holds

  // The rule for a new draw, and the table by it.
  struct Keyed {
    std::string text;
    Identity identity;
    RowIndex index;
  };
  const Keyed& current(const Ledger& ledger, const tables::Dataset& data);
  std::shared_ptr<const RowIndex> index(const Ledger& ledger, const tables::Dataset& data) {
    const Keyed& rule = current(ledger, data);
    return {by_identity_.at(rule.text), &rule.index};
  }

 private:
  struct Snapshot;
  const Keyed& keyed(const Ledger& ledger, const std::string& text);  // of an identity
  const Keyed* keyed_for(const Ledger& ledger, const Entry& draw);
  std::map<std::int64_t, const RowIndex*> indexes_of(const Ledger& ledger,  // by snapshot
                                                     std::span<const Placed> placed);
  Snapshot compare(const Ledger& ledger, std::int64_t snapshot, const RowIndex& index,
                   const tables::Dataset& data) const;

  tables::DataSpec table_;
  runtime::ThreadPool* pool_;
  std::map<std::string, std::shared_ptr<const Keyed>> by_identity_;
  const Keyed* current_ = nullptr;
};

}  // namespace propense::ledger
