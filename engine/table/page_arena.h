// Memory for pieces. It comes in huge pages, which cost far less to touch, and goes back to the system when its pieces
// have been packed, so that a table is never held twice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace sortal {

class PageArena {
 public:
  std::shared_ptr<uint64_t> allocate(size_t words);

 private:
  std::shared_ptr<uint64_t> slab_;
  size_t slab_words_ = 0;
  size_t used_words_ = 0;
  size_t total_words_ = 0;
};

}  // namespace sortal
