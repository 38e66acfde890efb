// How two labellings of the same rows overlap.
#pragma once

#include <span>
#include <vector>

#include "kernels/base/statistics.h"
#include "kernels/rows/table.h"

namespace sortal {

struct ClassOverlap {
  struct Pair {
    Label first = 0;
    Label second = 0;
    double mass = 0;
  };

  // Over as many of the table's first rows as there are labels. Memory grows with the pairs that occur.
  ClassOverlap(const Table& table, std::span<const Label> first, size_t first_classes, std::span<const Label> second,
               size_t second_classes);

  std::vector<Pair> pairs;  // Those with some mass, by first class and then by second.
  std::vector<double> first_mass;
  std::vector<double> second_mass;
};

}  // namespace sortal
