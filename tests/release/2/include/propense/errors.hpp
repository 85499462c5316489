// The failures that plugins and programs can tell apart. Any other exception is a plain failure.
#pragma once

#include <exception>
#include <stdexcept>

#include "propense/abi.h"

namespace propense {

// Bad usage, configuration or data. The message names the place and the cause.
class PROPENSE_EXPORT InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class PROPENSE_EXPORT Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("interrupted") {}
};

namespace detail {

// Exceptions become statuses on one side of the C boundary, and exceptions again on the other.
template <class Body, class SetError>
propense_status guard(const SetError& set_error, const Body& body) noexcept {
  try {
    body();
    return PROPENSE_OK;
  } catch (const Cancelled&) {
    return PROPENSE_CANCELLED;
  } catch (const InputError& error) {
    set_error(error.what());
    return PROPENSE_BAD_INPUT;
  } catch (const std::bad_alloc&) {
    set_error("out of memory");
  } catch (const std::exception& error) {
    set_error(error.what());
  } catch (...) {
    set_error("threw something that is not a std::exception");
  }
  return PROPENSE_FAILED;
}

[[noreturn]] inline void raise(propense_status status, const char* message) {
  if (status == PROPENSE_CANCELLED) throw Cancelled();
  if (status == PROPENSE_BAD_INPUT) throw InputError(message);
  throw std::runtime_error(message);
}

}  // namespace detail
}  // namespace propense
