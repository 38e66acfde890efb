// The regression of class on covariates: a multinomial logit, which takes the place of the classes' shares.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <vector>

#include "kernels/base/statistics.h"
#include "kernels/rows/table.h"
#include "kernels/simd/class_tables.h"

namespace sortal {

struct Covariate {
  size_t terms() const { return values.empty() ? 1 : values.size() - 1; }

  uint32_t column = 0;  // In the table of described columns.
  // If it is categorical: the codes that were fitted. The first is the reference, and each other has a term of 0 or 1.
  std::vector<uint32_t> values = {};
};

// A row's terms are a constant 1, and then those of each covariate, less a centre and divided by a spread.
struct Terms {
  size_t size() const { return centres.size(); }
  // Returns false if a covariate is missing, or has a value that was not fitted.
  bool of_row(const Block& described, size_t row, std::span<double> terms) const;

  std::vector<Covariate> covariates;
  std::vector<double> centres = {0};
  std::vector<double> spreads = {1};
};

struct Regression {
  size_t classes() const { return coefficients.size() / terms.size(); }
  // The log of each class's probability, given a row's terms.
  void log_shares(std::span<const double> row_terms, std::span<double> logs) const;
  // Puts the classes in this order.
  void reorder(std::span<const Label> order);

  Terms terms;
  std::vector<double> coefficients;  // [class][term]. Those of class 0 are 0.
};

// The tables, with each row's probabilities of the classes in place of their shares. A row that lacks a covariate keeps
// the shares. The result serves `table` alone, which has the blocks of `described`, and refers to all three.
ClassTables with_covariates(ClassTables tables, const Regression& regression, const Table& table,
                            const Table& described);

nlohmann::ordered_json regression_json(const Regression& regression);
// Throws InputError.
Regression read_regression(const nlohmann::ordered_json& json, const Schema& described, size_t classes);

}  // namespace sortal
