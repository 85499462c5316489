// What is known of each row besides its features.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/call.hpp"
#include "tables/data_spec.hpp"

namespace propense::tables {

// Each is empty, or has one value a row.
struct RowFacts {
  using Values = std::vector<double>;

  Values label{}, truth{};               // 0 or 1
  Values verified{};                     // 0, 1, or NaN if nobody checked
  Values verified_probability{};         // that it had of being checked: in (0, 1], or NaN
  Values known{};                        // as `verified`, but of rows that no random draw chose
  Values weight{};                       // how many of the population it stands for
  Values group{}, stratum{}, cluster{};  // see name_code; NaN if blank
  Values value{}, cost{};                // what it is worth if positive, and what checking it costs

  // No column holds these.
  Values frequency{};  // how many alike rows it stands for
  Values copy_of{};    // the first row with the same features and label

  RowFacts select(std::span<const std::int64_t> rows) const;
  // Where only one side has a fact, the other's rows get NaN, or a frequency of 1.
  void append(std::int64_t own_rows, const RowFacts& more, std::int64_t more_rows);
};

// What the cells of a role's column may hold.
enum class Cells {
  label,
  truth,
  answer,
  name,
  probability,
  weight,
  amount
};  // an amount may be a feature too

constexpr bool is_yes_or_no(Cells cells) { return cells <= Cells::answer; }

struct Role {
  const char* key;  // in the `data` section
  Cells cells;
  RowFacts::Values RowFacts::*values;
  std::string DataSpec::*column;

  // As the host spells it.
  std::string setting() const { return runtime::setting(std::string("data.") + key); }
};

// Settings, readers, `inspect` and subsets all go by this list.
inline constexpr auto roles = std::to_array<Role>({
    {"label", Cells::label, &RowFacts::label, &DataSpec::label},
    {"truth", Cells::truth, &RowFacts::truth, &DataSpec::truth},
    {"verified", Cells::answer, &RowFacts::verified, &DataSpec::verified},
    {"verified_probability", Cells::probability, &RowFacts::verified_probability,
     &DataSpec::verified_probability},
    {"known", Cells::answer, &RowFacts::known, &DataSpec::known},
    {"weight", Cells::weight, &RowFacts::weight, &DataSpec::weight},
    {"group", Cells::name, &RowFacts::group, &DataSpec::group},
    {"strata", Cells::name, &RowFacts::stratum, &DataSpec::strata},
    {"cluster", Cells::name, &RowFacts::cluster, &DataSpec::cluster},
    {"value", Cells::amount, &RowFacts::value, &DataSpec::value},
    {"cost", Cells::amount, &RowFacts::cost, &DataSpec::cost},
});

// A program gives a frame's column a role by calling it "(weight)", "(id)" or "(frequency)".
inline std::string in_brackets(std::string_view key) { return "(" + std::string(key) + ")"; }
bool is_role_in_brackets(std::string_view column);

// A whole number that stands for a name, the same in every file and batch. NaN for a missing one.
double name_code(std::string_view name);

// What the role expects in place of this value, or null if it will do.
const char* objection(const Role& role, double value);

}  // namespace propense::tables
