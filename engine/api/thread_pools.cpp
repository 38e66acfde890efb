#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/version.h>

#include "engine/api/sortal/sortal.h"
#include "engine/system/threads.h"
#include "kernels/base/parallel.h"

namespace sortal {

int available_threads() { return settle_threads(); }

void release_threads() {
  release_idle_threads();
  // Before oneTBB 2021.6 its workers cannot be ended, and a forked child searches on one thread.
#if TBB_INTERFACE_VERSION >= 12060
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
#endif
}

}  // namespace sortal
