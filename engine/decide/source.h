// Input files, and errors that point into them.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

#include "kernels/base/errors.h"

namespace sortal::decide {

struct Source {
  std::string name;
  std::string text;
};

// Throws InputError if the file cannot be read or is empty.
Source read_source(const std::string& path);

struct Place {
  std::string file;
  size_t line = 0;  // From 1; 0 stands for the whole file.

  std::string text() const { return line == 0 ? file : fmt::format("{}:{}", file, line); }
};

template <class... Arguments>
[[noreturn]] void fail(const Place& place, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw InputError(place.text() + ": " + fmt::format(format, std::forward<Arguments>(arguments)...));
}

// An error found by code that does not know the place. Whoever knows it catches this and calls `fail`.
struct Fault : InputError {
  using InputError::InputError;
};

}  // namespace sortal::decide
