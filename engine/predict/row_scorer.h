// The probability of whole rows in each part. It runs on the kernels, with the tables of a fit's last pass.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/predict/numeric_distribution.h"
#include "engine/table/batch_reader.h"

namespace sortal {

// Rows in the model's codes. Under a regression, `described` has the same blocks, with the covariates.
struct ScoredRows {
  ScoredRows(const Batch& batch)
      : table(batch.table), described(&batch.described) {}  // NOLINT(google-explicit-constructor)
  ScoredRows(const Table& cells, const Table* covariates) : table(cells), described(covariates) {}

  const Table& table;
  const Table* described;
};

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
  std::span<const double> log_shares;  // For every part.
  Memberships members;                 // Of the parts.
  Memberships classes;                 // Of the classes, rising.
  Memberships within_label;            // Of the parts, if the label is right.
};

// Every call runs on the calling thread, and several may run at once. Tables have the model's schema.
class RowScorer {
 public:
  // The model must outlive the scorer.
  explicit RowScorer(const Model& model);

  Predictions predict(ScoredRows given) const;

  using Visit = std::function<void(const RowBelief&)>;
  // Visits these rows, which must rise, or all rows. Only a bounded number have their scores held at once.
  void visit_beliefs(ScoredRows given, std::span<const uint32_t> rows, const Visit& visit) const;
  void visit_beliefs(ScoredRows given, const Visit& visit) const;

 private:
  // A row's log-probability under a mixture is its score plus the common parts.
  struct Mixture {
    Mixture(const ColumnSet& parts, double share);
    void add_common_parts(const Table& table, std::span<double> log_probabilities) const;

    const ColumnSet* set;
    ClassTables tables;
    ClassTables background;  // The categorical columns that ignore the class.
    // The numeric columns that do, and the place within its bin of each number that is sent by bins.
    std::vector<NumericDistribution> numbers;
    std::vector<std::pair<NumericDistribution, size_t>> binned;
  };

  // The mixture's tables for these rows. They may be kept in `room`.
  const ClassTables& tables_for(const Mixture& mixture, ScoredRows given, std::optional<ClassTables>& room) const;

  const Model* model_;
  std::vector<Mixture> mixtures_;
  std::unique_ptr<ColumnSet> empty_class_;
  std::optional<Mixture> new_class_;
  std::vector<Label> class_of_;
};

}  // namespace sortal
