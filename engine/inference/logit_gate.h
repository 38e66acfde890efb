// The part of EM that fits the regression of class on covariates.
//
// Its M step maximises b . t - A(b), where t holds each class's sums of the terms, and A is the sum over rows of the
// log of the summed odds. A and its gradient are an E step on rows with no cells, which the kernels make.
#pragma once

#include <vector>

#include "kernels/base/cholesky.h"
#include "kernels/simd/passes.h"

namespace sortal {

class LogitGate {
 public:
  using Coefficients = std::vector<double>;  // [class][term], with the constant first. Those of class 0 are 0.

  // `design` is that of design.h, or some of its rows, and must outlive the gate.
  LogitGate(const Table& design, size_t classes, double counts_grid, const Workers& workers);

  size_t terms() const { return design_->schema().real().size() + 1; }

  // Under which the covariates say nothing of these classes.
  Coefficients by_shares(const Statistics& classes) const;

  // An E step on the same rows' other columns, with the gate in place of the tables' shares. It then takes a step of
  // Newton's method, and leaves its result in `coefficients`.
  Expectation step(const Table& items, ClassTables tables, const Summing& summing, Coefficients& coefficients);

  // About what a unit of a coefficient does to the likelihood: twice the nats are its square. It needs a step first.
  double scale_of(size_t coefficient) const { return scales_[coefficient]; }

 private:
  struct Expected {
    Coefficients coefficients;
    double normaliser = 0;     // A(b).
    std::vector<double> sums;  // Its gradient.
  };

  ClassTables odds_tables(const Coefficients& coefficients) const;
  Summing with_terms(Summing summing) const;
  std::vector<double> term_sums(const Statistics& classes) const;
  Expected expected_at(const Coefficients& coefficients) const;
  void measure_curvature(const Coefficients& coefficients);
  double largest_change(const Coefficients& from, const Coefficients& to) const;
  Coefficients improved(std::span<const double> sums);

  const Table* design_;
  size_t classes_;
  Table blank_;  // The same rows and weights, with no columns.
  Rounding rounding_;
  Workers workers_;
  Expected expected_;
  Coefficients curved_at_;
  Cholesky curvature_;  // Of A, in the coefficients of all classes but the first.
  std::vector<double> scales_;
};

}  // namespace sortal
