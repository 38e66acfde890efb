#include "engine/cli/console.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <nlohmann/json.hpp>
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
  bool json = false;
  bool terminal = ::isatty(STDERR_FILENO) != 0;
  bool reader_left = false;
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

std::string json_line(std::string_view event, std::string_view line, Figures figures) {
  using Json = nlohmann::ordered_json;
  std::string text = fmt::format(R"({{"event":"{}","elapsed":{:.3f})", event, console.running.seconds());
  for (const auto& [name, value] : figures) {
    if (std::isfinite(value)) text += fmt::format(R"(,"{}":{})", name, value);
  }
  return fmt::format("{},\"message\":{}}}\n", text, Json(line).dump(-1, ' ', false, Json::error_handler_t::replace));
}

void say(std::string_view event, std::string_view prefix, std::string_view line, Figures figures = {}) {
  erase_progress();
  to_standard_error(console.json ? json_line(event, line, figures) : fmt::format("{}{}\n", prefix, line));
}

size_t terminal_width() {
  winsize size = {};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void prepare_standard_streams() {
  std::signal(SIGPIPE, SIG_IGN);
  // A file of results would otherwise take a closed stream's number, and get its text. Each is opened the wrong way
  // round, so that using it still fails.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void print_result(std::string_view text) {
  erase_progress();
  try {
    write_file("-", text);
  } catch (const BrokenPipe&) {
    if (std::exchange(console.reader_left, true)) throw;
  }
}

void print_log(std::string_view line) { print_event("log", line); }

void print_event(std::string_view event, std::string_view line, Figures figures) {
  if (!console.quiet) say(event, "", line, figures);
}

void print_warning(std::string_view line) { say("warning", "sortal: warning: ", line); }

void print_error(std::string_view line) { say("error", "sortal: error: ", line); }

void warn_of_guarded_text() {
  print_warning(
      "text that a spreadsheet would run as a formula, such as -ve or =1+1, was written with an apostrophe in front. "
      "Sortal reads it back without; to join the file to others in another program, add --raw-text");
}

void print_progress(std::string_view line, Figures figures) {
  if (console.json) return print_event("progress", line, figures);
  const double now = console.running.seconds();
  if (console.quiet || now < console.next_progress) return;
  if (console.terminal) {
    // A line that wraps could not be erased.
    to_standard_error(fmt::format("{}{}", kEraseLine, line.substr(0, terminal_width() - 1)));
    console.progress_shown = true;
    console.next_progress = now + kRedrawSeconds;
  } else {
    say("progress", "", line);
    console.next_progress = now + std::clamp(now / 10, kLeastLogSeconds, kMostLogSeconds);
  }
}

void set_quiet(bool quiet) { console.quiet = quiet; }

void set_json_progress(bool json) { console.json = json; }

}  // namespace sortal
