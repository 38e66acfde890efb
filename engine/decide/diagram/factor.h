// Tables over the values of several nodes, and the two sweeps that all inference is made of.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace sortal::decide {

// A value for each node of a diagram, by its position among the node's values.
using Assignment = std::vector<int>;
inline constexpr int kUnset = -1;

struct Axis {
  int node = 0;
  size_t size = 0;
  size_t stride = 0;
};
using Axes = std::vector<Axis>;

// A double, since the product may overflow.
double cell_count(const Axes& axes);

// Steps through the combinations of values, last axis fastest. Start from zeros; false after the last.
bool next_combination(const Axes& axes, Assignment& assignment);

// A view of shared cells that never change, so copies and slices cost nothing.
class Factor {
 public:
  Factor() = default;
  // The last axis runs fastest. Strides are filled in here.
  Factor(Axes axes, std::vector<double> cells);

  const Axes& axes() const { return axes_; }
  const double* cells() const { return cells_.get(); }
  size_t size() const { return static_cast<size_t>(cell_count(axes_)); }
  bool within(const Axes& axes) const;
  // Unset nodes count as their first value.
  size_t offset(const Assignment& assignment) const;
  double at(const Assignment& assignment) const { return cells()[offset(assignment)]; }

  // Without the axes of the nodes that are set.
  Factor slice(const Assignment& assignment) const;
  Factor slice(int node, int value) const;

 private:
  Axes axes_;
  std::shared_ptr<const double> cells_;
};

// Every axis of the factors but that of `except`, in order of node.
Axes axes_of(const std::vector<Factor>& factors, int except = kUnset);

// The product of the factors, summed over all axes but `kept`.
Factor sum_of_products(const std::vector<Factor>& factors, const Axes& kept);

// The sum of the factors, maximised over all axes but `kept`.
Factor max_of_sums(const std::vector<Factor>& factors, const Axes& kept);

}  // namespace sortal::decide
