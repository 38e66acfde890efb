// An uninitialised array that starts on a cache line.
#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace sortal {

template <class Item>
class Buffer {
 public:
  explicit Buffer(size_t size) : bytes_(std::make_unique_for_overwrite<std::byte[]>(size * sizeof(Item) + kLine)) {
    void* start = bytes_.get();
    size_t space = size * sizeof(Item) + kLine;
    items_ = static_cast<Item*>(std::align(kLine, size * sizeof(Item), start, space));
  }

  Item* data() { return items_; }
  const Item* data() const { return items_; }
  Item& operator[](size_t i) { return items_[i]; }
  const Item& operator[](size_t i) const { return items_[i]; }

 private:
  static constexpr size_t kLine = 64;
  std::unique_ptr<std::byte[]> bytes_;
  Item* items_;
};

}  // namespace sortal
