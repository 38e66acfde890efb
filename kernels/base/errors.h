// The three ways a run can fail. A message says what was wrong, where, and what would be accepted.
#pragma once

#include <stdexcept>

namespace sortal {

// A table, model or theory that cannot be used.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Options that are wrong, alone or together.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The machine failed us: a full disk, a lost file.
struct SystemError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace sortal
