// The probability of whole rows in each class. It runs on the kernels, with the tables of a fit's last pass.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/predict/column_distribution.h"
#include "engine/predict/numeric_distribution.h"
#include "kernels/simd/class_tables.h"

namespace sortal {

// One entry for each row.
struct Predictions {
  std::vector<Label> labels;
  std::vector<float> probability;      // Of the label.
  std::vector<double> log_likelihood;  // In nats, of the cells that are not missing.
  std::vector<double> new_class_probability;
};

// What one row says about its class.
struct RowBelief {
  size_t row = 0;
  Label label = 0;                     // The most probable class.
  std::span<const double> log_shares;  // For every class.
  Memberships members;
};

// Every call runs on the calling thread, and several may run at once. Tables have the set's schema.
class RowScorer {
 public:
  // The set must outlive the scorer. A `hidden` column counts as missing.
  explicit RowScorer(const ColumnSet& set, std::optional<size_t> hidden = {});

  Predictions predict(const Table& table) const;

  using Visit = std::function<void(const RowBelief&)>;
  // Visits these rows, which must rise, or all rows. Only a bounded number have their scores held at once.
  void visit_beliefs(const Table& table, std::span<const uint32_t> rows, const Visit& visit) const;
  void visit_beliefs(const Table& table, const Visit& visit) const;

 private:
  RowScorer(const ColumnSet& set, const Roles& roles, std::optional<size_t> hidden);

  ClassTables classes_;
  ClassTables empty_class_;
  ClassTables background_;  // The categorical columns that ignore the class.
  std::vector<NumericDistribution> numeric_;
  double empty_class_log_weight_;
};

}  // namespace sortal
