// What a fit found from the labels alone. That takes further fits, so the ledger keeps it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "inference/findings.hpp"

namespace propense::study {

// Tells one fit from another.
std::uint64_t digest_of(const fitting::Model& model);

// With the keys that summary.json has for them. The warnings are the method's too.
std::string text_of(const inference::Findings& findings);
// Throws the JSON library's errors.
inference::Findings findings_in(const nlohmann::json& stored);

}  // namespace propense::study
