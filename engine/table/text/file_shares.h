// Shares the rows of a list of files among processes, as runs of whole records of about equal size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/table/read_options.h"
#include "kernels/base/collective.h"

namespace sortal {

// Offsets are in the text after unpacking and decoding.
struct FilePart {
  static constexpr uint64_t kEnd = UINT64_MAX;

  size_t file = 0;
  uint64_t begin = 0;  // Zero, or the start of a record below the header.
  uint64_t end = kEnd;
};

// This process's parts, in order.
std::vector<FilePart> share_files(const std::vector<std::string>& paths, const TextFormat& format,
                                  Collective& collective);

}  // namespace sortal
