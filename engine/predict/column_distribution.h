// The distribution of one column in each part of a model. A value is a number, or the code of a category.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/model/model.h"
#include "kernels/base/random.h"

namespace sortal {

struct Membership {
  Label label = 0;
  double share = 0;
};

// The shares sum to 1. Those with next to none are left out.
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

// Where the distributions of one of a model's parts are found.
struct PartSource {
  const ColumnSet* set;
  size_t k;

  // Under this code of the set's structure.
  Marginal marginal(int32_t code) const;
};

class ColumnDistribution {
 public:
  // The sets must outlive the distribution. `ordered` is the user's word that the column's ranks are a real order.
  static std::unique_ptr<ColumnDistribution> of(std::span<const PartSource> parts, size_t column, bool ordered = false);
  virtual ~ColumnDistribution() = default;

  virtual std::unique_ptr<ColumnDistribution> copy() const = 0;
  // Puts this in the place of a part's own, such as the distribution given the rest of a row. The column must be coded
  // by class. Probabilities need not sum to 1.
  virtual void set_part(size_t part, Marginal marginal) = 0;

  // The value in a cell, or NaN if it is missing.
  virtual double value(const Block& block, size_t row) const = 0;
  // For a cell that is not missing: minus the log of its probability given the other cells of its row.
  // `log_shares` are the logs of the row's memberships of all parts, and `members` the larger of those.
  virtual double surprise(const Block& block, size_t row, std::span<const double> log_shares,
                          Memberships members) const = 0;
  virtual Answer answer(Memberships members) const = 0;
  // The most probable category, the one nearest the mean if they have an order, or the mean to the column's precision.
  virtual double best_guess(Memberships members) const = 0;
  virtual double draw(size_t part, Random& random) const = 0;
};

// Whether the column is in the background of all these parts, which then share one distribution.
bool in_background(std::span<const PartSource> parts, size_t column);

}  // namespace sortal
