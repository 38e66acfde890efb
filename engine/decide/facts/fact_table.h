// Turns relational facts into a table with a row for each object of one type.
//
// With rows of type room, and R a room:
//   lit(R)                     the column lit: yes or no
//   size(R, large)             one value each: the column size, blank where no fact gives it
//   has(R, desk)               several shared values: has_desk, has_sink, ...: yes or no
//   connects(door3, R, room5)  anything else is counted: connects_door_count if door(door3) is a fact, for each such
//                              type, or else connects_count
#pragma once

#include <string>
#include <vector>

#include "engine/decide/source.h"

namespace sortal::decide {

struct FactOptions {
  std::string rows;          // The type: a predicate with one argument.
  bool by_position = false;  // Count each argument position apart, for relations that have a direction.
};

struct FactTable {
  std::string csv;
  size_t rows = 0;
  size_t columns = 0;  // Besides the first, which names the object.
  std::vector<std::string> notes;
};

FactTable tabulate_facts(const std::vector<Source>& sources, const FactOptions& options);

}  // namespace sortal::decide
