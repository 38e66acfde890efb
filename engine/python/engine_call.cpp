#include "engine/python/binding.h"

namespace sortal::python {
namespace {

// Taking the GIL from a busy Python thread costs 5 ms.
constexpr double kPollSeconds = 0.05;

}  // namespace

EngineCall::EngineCall(int threads, nb::handle progress) : next_poll_(kPollSeconds) {
  control_.threads = threads;
  control_.stop = [this] { return should_stop(); };
  if (!progress.is_none()) control_.progress = [this, progress](const Progress& best) { report(progress, best); };
}

bool EngineCall::should_stop() {
  if (interruption_) return true;
  if (watch_.seconds() < next_poll_) return false;
  const nb::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) interruption_ = std::make_exception_ptr(nb::python_error());
  next_poll_ = watch_.seconds() + kPollSeconds;
  return interruption_ != nullptr;
}

void EngineCall::report(nb::handle progress, const Progress& best) {
  if (interruption_) return;
  const nb::gil_scoped_acquire acquired;
  try {
    progress(best.seconds, best.rows, best.total_rows, best.classes, best.bits);
  } catch (const nb::python_error&) {
    interruption_ = std::current_exception();
  }
}

}  // namespace sortal::python
