// A reader's side of the exchange with the host, which docs/readers.md lays down.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace propense::readers {

// Why the file cannot be read, in words for the user. The host adds the file's name, and spells
// a setting such as `data.encoding` in its own way, here and in warnings.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Request {
  std::filesystem::path file{};      // to be read; it may be a copy of what came through a pipe
  std::filesystem::path original{};  // as the user named it
  std::string sheet{}, encoding{}, weight{};
  bool decimal_comma = false;
  std::vector<std::string> named{};    // all the columns that the settings name
  std::vector<std::string> roles{};    // those that have a role, such as the id
  std::vector<std::string> answers{};  // those among them that say yes or no, such as the label
  std::map<std::string, std::string> positive{};  // what means yes, by the name_key of a column
  std::vector<std::string> numeric{}, categorical{}, missing{};

  // The most that the file may unpack to: so many times its size, and 256 MB in any case.
  std::int64_t allowance(std::int64_t times) const;
  // For a format that states its own encoding.
  void refuse_encoding() const;
};

struct Column {
  std::string name{};
  bool is_category = false;
  std::vector<std::string> levels{};  // if known; a level such as NA is then not missing
  bool is_text = false;               // by the file's word: NA is not missing, and 1.10 is not 1.1
  std::string role{};                 // unless the user gives another: id, text or show
};

struct Description {
  std::int64_t rows = 0;
  std::vector<Column> columns{};  // none if the header is somewhere among the rows
  std::string sheet{};
  std::vector<std::string> other_sheets{};
  std::vector<std::string> warnings{};
  std::string weight{};  // the column that the file is weighted by
};

// The description goes first, and then the rows.
void send(const Description& description);
void send(std::string_view rows);

// Each reader defines this, and the kit's `main` calls it.
void read(const Request& request);

std::string_view trimmed(std::string_view text);

// Names match without their padding, and in any case of the ASCII letters.
std::string name_key(std::string_view name);
bool lists(std::span<const std::string> names, std::string_view name);

// The first few, each in quotes, for a message.
std::string examples(std::span<const std::string> names);

[[noreturn]] void refuse_size(std::int64_t allowance);

}  // namespace propense::readers
