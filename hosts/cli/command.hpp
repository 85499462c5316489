// The commands of `propense`.
#pragma once

#include <nlohmann/json.hpp>

#include "common/terminal.hpp"
#include "options.hpp"

namespace propense::cli {

using nlohmann::json;

const std::vector<Command>& commands();

Command fit_command();
Command predict_command();
Command run_command();
Command simulate_command();
Command evaluate_command();
Command review_command();
Command serve_command();
Command export_command();
Command estimate_command();
Command inspect_command();
Command plugins_list_command();
Command plugins_describe_command();
Command plugins_check_command();
Command plugins_new_command();

// How a key of the pipeline is set on the command line: "--design case-control".
std::string flag_of(std::string_view key, std::string_view value);

}  // namespace propense::cli
