// The sizes past which a problem is refused.
#pragma once

#include <cstddef>

#include "kernels/base/errors.h"

namespace sortal::decide {

struct Limits {
  size_t steps = 10'000'000;    // Of one search for proofs.
  size_t cells = 1 << 26;       // Of one table.
  size_t states = 200'000'000;  // Pairs of (stages left, belief) in a plan over several stages.
  size_t situations = 1000;     // Listed for one decision.
};

// A limit was passed. Parts of an answer that nobody asked for are left out on this error; the rest of it stands.
struct LimitError : InputError {
  using InputError::InputError;
};

}  // namespace sortal::decide
