// Input files, and errors that point into them.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "kernels/errors.h"

namespace sortal::decide {

struct Source {
  std::string name;
  std::string text;
};

Source read_source(const std::string& path);

// Throws UsageError if writing `output` would replace the file `input`.
void refuse_overwriting(const std::string& input, const std::string& output);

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

std::string join(const std::vector<std::string>& parts, const char* separator = ", ");

// As `join`, but a long list is cut short. For messages.
std::string join_some(const std::vector<std::string>& parts);

// A number for people to read: up to six decimals, without trailing zeros.
std::string rounded(double number, int decimals = 6);

}  // namespace sortal::decide
