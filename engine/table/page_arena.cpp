#include "engine/table/page_arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace sortal {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kSlabWords = size_t{1} << 20;
constexpr size_t kSmallInputWords = size_t{1} << 15;

std::shared_ptr<uint64_t> map_slab(size_t words) {
  // Room to align the start and to end in a whole huge page. What is never touched costs nothing.
  size_t room = words * sizeof(uint64_t) + 2 * kHugePageBytes;
  void* const mapped = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  madvise(mapped, room, MADV_HUGEPAGE);
#endif
  const auto unmap = [mapped, room](uint64_t*) { munmap(mapped, room); };
  void* start = mapped;
  return {static_cast<uint64_t*>(std::align(kHugePageBytes, words * sizeof(uint64_t), start, room)), unmap};
}

}  // namespace

std::shared_ptr<uint64_t> PageArena::allocate(size_t words) {
  total_words_ += words;
  if (total_words_ <= kSmallInputWords) return {new uint64_t[words], std::default_delete<uint64_t[]>()};
  if (!slab_ || used_words_ + words > slab_words_) {
    slab_words_ = std::max(words, kSlabWords);
    slab_ = map_slab(slab_words_);
    used_words_ = 0;
  }
  used_words_ += words;
  return {slab_, slab_.get() + used_words_ - words};
}

}  // namespace sortal
