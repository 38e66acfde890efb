// A checksum of bytes that may be added in any pieces and in any order. It shows accidents, and is not cryptographic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/table/dataset.h"
#include "kernels/base/statistics.h"

namespace sortal {

class Digest {
 public:
  // Adds the bytes that stand at `offset` in the sequence with this number.
  void add(uint64_t sequence, uint64_t offset, std::span<const std::byte> bytes);
  void add(const Digest& other) { sum_ += other.sum_; }

  std::string text() const;  // 32 hexadecimal digits.

 private:
  unsigned __int128 sum_ = 0;
};

std::string digest_of(std::string_view bytes);

// Of every cell and weight that a search reads, and of its start. It does not depend on how the rows are shared out.
std::string digest_of(const Dataset& data, std::span<const Label> start, Collective& processes, int threads);

}  // namespace sortal
