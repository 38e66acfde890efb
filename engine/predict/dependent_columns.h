// The columns that depend on others within a class: their distributions given a row, and joint draws.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "engine/predict/numeric_distribution.h"

namespace sortal {

// Columns are numbered as in the set's schema. Several threads may call one object.
class DependentColumns {
 public:
  // The set must outlive this object.
  explicit DependentColumns(const ColumnSet& set);

  // The column's distribution given the row's other cells, in the classes of `members` at least. It is null if the
  // column depends on no other, and so is the same for every row.
  std::unique_ptr<const ColumnDistribution> given(size_t column, const Block& block, size_t row,
                                                  Memberships members) const;

  // Draws from class k those of the dependent columns whose value is NaN, given the others.
  void draw(size_t k, Random& random, std::span<double> values) const;

 private:
  std::unique_ptr<const ColumnDistribution> category_given(size_t column, const Block& block, size_t row,
                                                           Memberships members) const;
  std::unique_ptr<const ColumnDistribution> number_given(size_t column, const Block& block, size_t row) const;
  void draw_categories(size_t k, Random& random, std::span<double> values) const;
  void draw_numbers(size_t k, Random& random, std::span<double> values) const;

  const ColumnSet* set_;
  std::vector<size_t> column_of_;  // For each categorical feature.
  std::vector<std::vector<NodeCells>> cells_;
  std::vector<PreparedGaussian> gaussians_;
  std::map<size_t, CategoricalDistribution> categorical_;
  std::map<size_t, NumericDistribution> numeric_;
};

}  // namespace sortal
