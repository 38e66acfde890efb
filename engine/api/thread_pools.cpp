#include "engine/api/sortal/sortal.h"
#include "engine/system/threads.h"
#include "kernels/base/parallel.h"

namespace sortal {

int available_threads() { return settle_threads(); }

void release_threads() { release_idle_threads(); }

}  // namespace sortal
