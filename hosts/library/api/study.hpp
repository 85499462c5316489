#pragma once

#include "api/handles.hpp"
#include "study/study.hpp"

struct propense_study : propense::api::InSession {
  std::optional<propense::study::Study> study;
  // Before a program's table gave its own roles.
  std::optional<propense::tables::DataSpec> as_stated;
};
