#include "kernels/rows/members.h"

#include <algorithm>

namespace sortal {

std::vector<Member> joined_members(std::span<const Member> first, std::span<const Member> second) {
  std::vector<Member> all(first.size() + second.size());
  std::merge(first.begin(), first.end(), second.begin(), second.end(), all.begin(),
             [](const Member& a, const Member& b) { return a.row < b.row; });
  size_t count = 0;
  for (const Member& member : all) {
    if (count > 0 && all[count - 1].row == member.row) {
      all[count - 1].share += member.share;
    } else {
      all[count++] = member;
    }
  }
  all.resize(count);
  return all;
}

Block gather_members(const Table& table, std::span<const Member> members) {
  std::vector<uint32_t> rows(members.size());
  std::transform(members.begin(), members.end(), rows.begin(), [](const Member& member) { return member.row; });
  Block block = table.gather(rows, team_workers().at_hand());
  if (std::all_of(members.begin(), members.end(), [](const Member& member) { return member.share == 1; })) return block;
  std::vector<double> weights(members.size());
  for (size_t i = 0; i < members.size(); ++i) weights[i] = block.weight(i) * members[i].share;
  block.set_weights(std::move(weights));
  return block;
}

}  // namespace sortal
