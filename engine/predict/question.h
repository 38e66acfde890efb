// The distribution of one column, given what is known of the rest of a row.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "engine/predict/predictor.h"

namespace sortal {

enum class Weighing : uint8_t {
  kAllClasses,
  kSingleClass,  // The most probable class alone. It predicts worse, and is there for comparison.
};

class Question {
 public:
  // The predictor must outlive the question. Throws UsageError if it has no such column.
  Question(const Predictor& predictor, std::string_view column, Weighing weighing);

  const ColumnInfo& column() const { return *column_->info; }

  // Answers for each row in turn. A row's own cell in the column is not looked at.
  void ask(ScoredRows given, const std::function<void(const RowBelief&, const Answer&)>& reply) const;

 private:
  const Predictor* predictor_;
  const ModelledColumn* column_;

  Weighing weighing_;
};

// A batch of one row, from pairs of a column's name and a value as a person would type it. Other cells are missing.
// Throws UsageError for a column or a value that the model does not have.
Batch row_from_facts(const Model& model, const std::vector<std::pair<std::string, std::string>>& facts);

}  // namespace sortal
