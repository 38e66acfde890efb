#include "engine/decide/learning/direction_index.h"

#include <algorithm>
#include <cmath>

#include "kernels/base/random.h"

namespace sortal::decide {

uint32_t& DirectionIndex::slot_for(const int64_t* key) {
  uint64_t hash = 0;
  for (size_t i = 0; i < width_; ++i) hash = Random::scramble(hash + 1 + static_cast<uint64_t>(key[i]));
  for (;; ++hash) {
    uint32_t& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == kEmpty || std::mismatch(key, key + width_, &keys_[slot * width_]).first == key + width_) return slot;
  }
}

uint32_t DirectionIndex::number_of(std::span<const double> logs) {
  constexpr double kStepsInANat = 1e9;  // Rounding errors gather to about 1e-13.
  const auto next = static_cast<uint32_t>(size());
  if (2 * size() >= slots_.size()) {
    slots_.assign(4 * slots_.size(), kEmpty);
    for (uint32_t number = 0; number < next; ++number) slot_for(&keys_[number * width_]) = number;
  }
  const double top = *std::max_element(logs.begin(), logs.end());
  for (const double log : logs) keys_.push_back(top - log > 1e9 ? -1 : std::llrint((top - log) * kStepsInANat));
  uint32_t& slot = slot_for(&keys_[next * width_]);
  if (slot == kEmpty) return slot = next;
  keys_.resize(next * width_);
  return slot;
}

}  // namespace sortal::decide
