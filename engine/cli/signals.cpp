#include "engine/cli/signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "engine/cli/command.h"

namespace sortal {
namespace {

constexpr unsigned kPatienceSeconds = 3;

std::atomic<bool> signalled = false;
std::atomic<bool> searching = false;

void on_stop_signal(int /*signal*/) {
  if (!signalled.exchange(true)) ::alarm(kPatienceSeconds);
}

void on_alarm(int /*signal*/) {
  if (!searching) ::_exit(static_cast<int>(ExitStatus::kResumable));
}

void handle(int signal, void (*handler)(int), unsigned flags = 0) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESTART | flags);
  ::sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_stop_signals() {
  handle(SIGALRM, on_alarm);
  handle(SIGTERM, on_stop_signal);
  handle(SIGUSR1, on_stop_signal);
  handle(SIGINT, on_stop_signal, SA_RESETHAND);
}

void search_begins() { searching = true; }

bool stop_signalled() { return signalled; }

}  // namespace sortal
