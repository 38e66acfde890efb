#include "engine/cli/console.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "engine/system/files.h"
#include "engine/system/stopwatch.h"

namespace sortal {
namespace {

constexpr double kRedrawSeconds = 0.1;
constexpr double kLeastLogSeconds = 1;
constexpr double kMostLogSeconds = 60;
constexpr std::string_view kEraseLine = "\r\033[K";

struct Console {
  bool quiet = false;
  bool terminal = ::isatty(STDERR_FILENO) != 0;
  bool progress_shown = false;
  Stopwatch running;
  double next_progress = 0;
} console;

// A run does not fail because nobody is listening to its progress.
void to_standard_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void erase_progress() {
  if (console.progress_shown) to_standard_error(kEraseLine);
  console.progress_shown = false;
}

void say(std::string_view prefix, std::string_view line) {
  erase_progress();
  to_standard_error(fmt::format("{}{}\n", prefix, line));
}

size_t terminal_width() {
  winsize size = {};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void print_result(std::string_view text) {
  erase_progress();
  write_file("-", text);
}

void print_log(std::string_view line) {
  if (!console.quiet) say("", line);
}

void print_warning(std::string_view line) { say("sortal: warning: ", line); }

void print_error(std::string_view line) { say("sortal: error: ", line); }

void print_progress(std::string_view line) {
  const double now = console.running.seconds();
  if (console.quiet || now < console.next_progress) return;
  if (console.terminal) {
    // A line that wraps could not be erased.
    to_standard_error(fmt::format("{}{}", kEraseLine, line.substr(0, terminal_width() - 1)));
    console.progress_shown = true;
    console.next_progress = now + kRedrawSeconds;
  } else {
    say("", line);
    console.next_progress = now + std::clamp(now / 10, kLeastLogSeconds, kMostLogSeconds);
  }
}

void set_quiet(bool quiet) { console.quiet = quiet; }

}  // namespace sortal
