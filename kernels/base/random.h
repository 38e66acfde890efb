// Random numbers that follow from a seed and a piece of work, never from a thread.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sortal {

// SplitMix64 (Steele, Lea and Flood, 2014). Any position of a stream can be reached in one step.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // An independent stream for each number. This stream does not advance.
  Random branch(uint64_t number) const { return Random(scramble(scramble(state_) + (number + 1) * kStep)); }

  // This stream after so many draws.
  Random skip(uint64_t draws) const { return Random(state_ + draws * kStep); }

  uint64_t bits() { return scramble(state_ += kStep); }
  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  size_t below(size_t limit) { return static_cast<size_t>(uniform() * static_cast<double>(limit)); }

  static uint64_t scramble(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;
  uint64_t state_;
};

}  // namespace sortal
