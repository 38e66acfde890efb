// R leaves a function by longjmp, which would pass over destructors, and C++ by exceptions, which R cannot pass on.
#pragma once

#include <array>
#include <csetjmp>
#include <cstdio>
#include <exception>

#define R_NO_REMAP
#include <Rinternals.h>

namespace sortal::r {

// R has begun to leave, for an error or an interrupt.
struct Unwinding {};

inline SEXP unwinding_token = nullptr;  // Made when the package is loaded.

// Runs calls of R, and throws Unwinding if they jump. `calls` returns a SEXP, and may hold nothing with a destructor.
template <class Calls>
SEXP in_r(Calls calls) {
  std::jmp_buf back;
  if (setjmp(back) != 0) throw Unwinding();
  const auto leave = [](void* place, Rboolean jumps) {
    if (jumps == TRUE) std::longjmp(*static_cast<std::jmp_buf*>(place), 1);
  };
  const auto run = [](void* body) -> SEXP { return (*static_cast<Calls*>(body))(); };
  SEXP result = R_UnwindProtect(run, &calls, leave, &back, unwinding_token);
  SETCAR(unwinding_token, R_NilValue);  // Or it would keep the result alive.
  return result;
}

// The body of a function that R calls. Exceptions become R's errors.
template <class Body>
SEXP for_r(Body body) {
  std::array<char, 8192> message{};
  try {
    return body();
  } catch (const Unwinding&) {
    message[0] = '\0';
  } catch (const std::exception& error) {
    std::snprintf(message.data(), message.size(), "%s", error.what());
  }
  if (message[0] == '\0') R_ContinueUnwind(unwinding_token);
  Rf_errorcall(R_NilValue, "%s", message.data());
}

}  // namespace sortal::r
