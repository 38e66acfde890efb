// A distribution of a numeric column's values apart from its spike, under one of the parametric codes.
#pragma once

#include <span>
#include <vector>

#include "kernels/rows/schema.h"

namespace sortal {

// A number as the packed table holds it: its standard value and, if the column has one, its standard logarithm.
struct StandardCell {
  double linear = 0;
  double logarithm = 0;
};

class NumericShape {
 public:
  // `sums` are the statistics of one class. The schema must outlive the shape.
  NumericShape(const Schema& schema, const Column& column, CodeKind kind, std::span<const double> sums);

  // A cell's log-probability is the sum of these two. The kernels' scores hold the first, and the second is the same
  // in every class.
  double class_part(StandardCell cell) const;
  double common_part(StandardCell cell) const;

  // The probability of a value up to this one, in the column's own units, and its inverse for 0 < share < 1.
  double up_to(double value) const;
  double quantile(double share) const;

  // The rest are for the normal and log-normal codes. Standard values are those of the code's own feature.
  double standard(double value) const;
  double value_of(double standard) const;
  void set_normal(double mean, double deviation);
  double normal_mean() const;

 private:
  void tabulate_counts();

  const NumericScale* scale_;
  CodeKind kind_;
  double mean_ = 0;  // In standard units, or a Poisson mean.
  double deviation_ = 1;
  double class_constant_ = 0;
  double common_constant_ = 0;
  double first_count_ = 0;
  std::vector<double> cumulative_;  // Poisson: from first_count_ on.
};

}  // namespace sortal
