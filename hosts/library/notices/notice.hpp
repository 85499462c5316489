// What a user should know of a result, as data. The sentences are in configs/notices, and each host
// spells the settings that they name in its own way.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace propense {

struct Notice {
  // Users' text is made printable. A Name or a Cell is also quoted.
  struct Name {  // of a column, a level or a method
    std::string text;
    bool operator==(const Name&) const = default;
  };
  struct Cell {  // of a single row
    std::string text;
    bool operator==(const Cell&) const = default;
  };
  struct Detail {  // a message from elsewhere, which may quote cells
    std::string text;
    bool operator==(const Detail&) const = default;
  };
  using Value = std::variant<std::int64_t, double, std::string, Name, Cell, Detail>;
  using Values = std::vector<std::pair<std::string, Value>>;
  enum class Cells { shown, left_out };

  std::string code{};
  Values values{};
  std::string column{};
  std::string context{};  // starts the sentence: "the positives"

  bool operator==(const Notice&) const = default;

  Notice within(const std::string& outer) const;
  // In the spelling of the current call's host.
  std::string text(Cells cells = Cells::shown) const;

  // All that is needed to word it again later.
  nlohmann::json stored() const;
  static Notice from_stored(const nlohmann::json& stored);
};
using Notices = std::vector<Notice>;

// Gives a result its `notices`, and their texts as its `warnings`.
void add_notices(nlohmann::ordered_json& result, const Notices& notices);
std::vector<std::string> texts_of(const Notices& notices,
                                  Notice::Cells cells = Notice::Cells::shown);

}  // namespace propense
