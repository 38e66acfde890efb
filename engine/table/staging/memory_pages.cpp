#include "engine/table/staging/memory_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

namespace sortal {

// glibc returns large allocations to the system when they are freed, until it has seen a larger one freed.
void keep_freed_memory() {
  [[maybe_unused]] static const bool done = [] {
    void* volatile large = std::malloc(size_t{24} << 20);
    std::free(large);
    return true;
  }();
}

// Huge pages are no help: in a virtual machine that hands free memory back, they cost four times as much to touch.
void fetch_pages([[maybe_unused]] std::span<std::byte> buffer) {
#ifdef MADV_POPULATE_WRITE
  constexpr size_t kLeastPages = 16;
  static const size_t page = sysconf(_SC_PAGESIZE);
  void* start = buffer.data();
  size_t bytes = buffer.size();
  if (std::align(page, kLeastPages * page, start, bytes) == nullptr) return;
  // If the last page is present, the buffer has been used before.
  bytes -= bytes % page;
  unsigned char present = 0;
  if (mincore(static_cast<char*>(start) + bytes - page, page, &present) == 0 && (present & 1) != 0) return;
  madvise(start, bytes, MADV_POPULATE_WRITE);
#endif
}

}  // namespace sortal
