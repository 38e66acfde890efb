// The numbers of a diagram that could have been otherwise.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// One cell of a utility, or one probability. The rows that one clause gives a node move together.
struct Parameter {
  struct Condition {
    int parent = 0;
    std::set<int> values;
  };

  int node = 0;
  std::vector<size_t> rows;      // Of the node's table.
  int value = kUnset;            // Whose probability it is; kUnset for a utility.
  std::vector<Condition> given;  // What tells these rows from the others.
  double number = 0;
  Place place;

  bool is_probability() const { return value != kUnset; }
  // The node's table with another number. The other probabilities of a row keep their proportions.
  Factor table_at(const Diagram& diagram, double other) const;
};

// Probabilities of 0 and 1 are the diagram's logic, and are left out. So is the second of two, which mirrors the first.
// Nothing if there are more than `most`.
std::optional<std::vector<Parameter>> parameters_of(const Diagram& diagram, size_t most);

}  // namespace sortal::decide
