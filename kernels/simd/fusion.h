// Groups of categorical features that act as one feature with more values, so that one look-up serves them all.
// Where most cells hold their feature's usual value, each feature stays alone instead, and a row looks up only its
// unusual cells, and one entry that stands for all the usual values.
// Scores and sums are exact integers, so the grouping changes speed and nothing else.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/rows/table.h"

namespace sortal {

struct Fusion {
  struct Member {
    CategoricalFeature feature;
    uint32_t radix = 0;  // Its values, and one more if it has missing cells.
    uint32_t usual = 0;  // If the fusion is sparse.
    uint32_t place = 0;  // What its code is multiplied by.
  };
  struct Group {
    uint32_t first_member = 0;
    uint32_t end_member = 0;
    uint32_t first_entry = 0;
    bool scored = true;  // A sparse fusion has the same groups in every pass, and gives the others scores of 0.
  };

  // Groups the `scored` features first and then, if `all` is set, the others.
  // `rows` is how many rows one worker will pass over, and `entry_bytes` the size of its tables for each entry.
  // `Rows` is a Table or a Block.
  template <class Rows>
  Fusion(const Rows& table, std::span<const uint32_t> scored, bool all, size_t rows, size_t entry_bytes);

  // Groups the features with at most `limit` entries in each.
  Fusion(const Table& table, std::span<const uint32_t> features, uint32_t limit);

  // The first entries of a sparse fusion.
  static constexpr uint32_t kUsualEntry = 0;
  static constexpr uint32_t kBlankEntry = 1;  // Pads a row's list. It scores 0, and its sums are thrown away.

  bool sparse = false;
  std::vector<Member> members;
  std::vector<Group> groups;
  size_t entries = 0;
  size_t scored_groups = 0;
  size_t scored_entries = 0;
};

}  // namespace sortal
