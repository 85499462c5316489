// Comparisons as text. In every format, users' names stay plain text.
#pragma once

#include <span>
#include <string>

#include "experiments/comparison.hpp"

namespace propense::experiments {

// Each says what its marks mean. `notes` tell of failures, and `caveats` come before all tables.
std::string terminal_tables(std::span<const Comparison> tables);
std::string markdown_tables(std::span<const Comparison> tables, std::span<const std::string> notes,
                            std::span<const std::string> caveats = {});
// For \input, with the package booktabs.
std::string latex_tables(std::span<const Comparison> tables, std::span<const std::string> notes,
                         std::span<const std::string> caveats = {});

// A table before any markup.
struct Grid {
  struct Text {
    std::string text{};
    Standing standing = Standing::unranked;

    bool is_best() const { return standing == Standing::best; }
    // What follows the text: " †" if it is worse, " ?" if there was too little to test.
    std::string mark() const;
  };
  using Line = std::vector<Text>;

  Line head;
  std::vector<Line> body, foot;
};

Grid grid_of(const Comparison& table);

// "0.712 ± 0.013 (1 failed)"
std::string estimate_text(const Comparison::Entry& entry);
std::string rank_text(const Comparison::Entry& entry);

// `best` is how the format shows the best, such as "bold".
std::string legend(std::string_view best);

}  // namespace propense::experiments
