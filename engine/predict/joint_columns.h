// The columns that depend on others within a part: their distributions given a row, and joint draws.
// Columns are numbered as in the schema. Several threads may call one object.
#pragma once

#include <memory>
#include <vector>

#include "engine/predict/column_distribution.h"

namespace sortal {

class JointColumns {
 public:
  // The model must outlive this object.
  explicit JointColumns(const Model& model);

  bool empty() const { return empty_; }
  // Whether, in some part, the column depends on others; and whether these two depend on each other.
  bool is_joint(size_t column) const;
  bool are_joint(size_t first, size_t second) const;

  // Sets the column's distribution in this part to that given the row's other cells.
  void condition(size_t column, size_t part, const Block& block, size_t row, ColumnDistribution& distribution) const;

  // Draws from the part those of its joint columns whose value is NaN, given the others.
  void draw(size_t part, Random& random, std::span<double> values) const;

 private:
  const Model* model_;
  std::vector<std::vector<std::unique_ptr<const Conditionals>>> conditionals_;  // [mixture][component]
  std::vector<std::pair<size_t, size_t>> places_;  // For each part: its mixture, and its class there.
  bool empty_ = true;
};

}  // namespace sortal
