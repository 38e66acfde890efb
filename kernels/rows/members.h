// The rows that belong to a class, wholly or in part.
#pragma once

#include <span>
#include <vector>

#include "kernels/rows/table.h"

namespace sortal {

// Lists of members are in rising order of row.
struct Member {
  uint32_t row = 0;
  float share = 0;
};

// The members of two classes as those of one.
std::vector<Member> joined_members(std::span<const Member> first, std::span<const Member> second);

// The members' rows, each with its weight times its share.
Block gather_members(const Table& table, std::span<const Member> members);

}  // namespace sortal
