// The distribution of one column in each class. A value is a number, or the code of a category.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/model/model.h"
#include "kernels/base/random.h"
#include "kernels/rows/table.h"

namespace sortal {

struct Membership {
  Label label = 0;
  double share = 0;
};

// The shares sum to 1. Classes with next to none are left out.
using Memberships = std::span<const Membership>;

inline constexpr double kAnswerQuantiles[] = {0.05, 0.25, 0.5, 0.75, 0.95};
// Such as q05.
std::string quantile_name(double share);

struct Answer {
  std::vector<double> probabilities;  // Of each value of a categorical column.
  double mean = 0;                    // Of a numeric column.
  std::vector<double> quantiles;      // Of a numeric column, at kAnswerQuantiles.

  size_t most_probable() const;
};

class ColumnDistribution {
 public:
  // The set must outlive the distribution.
  static std::unique_ptr<const ColumnDistribution> of(const ColumnSet& set, size_t column);
  virtual ~ColumnDistribution() = default;

  // The value in a cell, or NaN if it is missing.
  virtual double value(const Block& block, size_t row) const = 0;
  // For a cell that is not missing: minus the log of its probability given the other cells of its row.
  // `log_shares` are the logs of the row's memberships of all classes, and `members` the larger of those.
  virtual double surprise(const Block& block, size_t row, std::span<const double> log_shares,
                          Memberships members) const = 0;

  virtual Answer answer(Memberships members) const = 0;
  // The most probable category, or the mean to the column's precision.
  virtual double best_guess(Memberships members) const = 0;
  virtual double draw(size_t k, Random& random) const = 0;
};

}  // namespace sortal
