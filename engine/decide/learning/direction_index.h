// Numbers vectors of logarithms, giving one number to all that differ only by a constant or by rounding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace sortal::decide {

class DirectionIndex {
 public:
  explicit DirectionIndex(size_t width) : width_(width), slots_(16, kEmpty) {}

  // A new vector gets the next number. Two that straddle a step of the rounding get two numbers, which costs time
  // but not accuracy.
  uint32_t number_of(std::span<const double> logs);
  size_t size() const { return keys_.size() / width_; }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;
  uint32_t& slot_for(const int64_t* key);

  size_t width_;
  std::vector<int64_t> keys_;
  std::vector<uint32_t> slots_;  // Open addressing, at most half full.
};

}  // namespace sortal::decide
