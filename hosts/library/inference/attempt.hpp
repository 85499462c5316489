#pragma once

#include "notices/notice.hpp"
#include "propense/errors.hpp"

namespace propense::inference {

// A part of the results that fails is left out, with a warning.
template <class Work>
void attempt(std::string_view part, Notices& warnings, const Work& work) {
  try {
    work();
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    warnings.push_back(
        {"skipped", {{"part", std::string(part)}, {"cause", Notice::Detail{error.what()}}}});
  }
}

}  // namespace propense::inference
