// How strange a row is: its distance from the nearest rows of the training table, as the model's parts sum them up.
// It is the distance to a measure of Chazal, Cohen-Steiner and Merigot (2011). Errors that have a part of their own
// are still far from most of their neighbours, and tied values gain nothing by their density.
#pragma once

#include <vector>

#include "engine/model/model.h"
#include "engine/table/batch_reader.h"

namespace sortal {

// Several threads may use one object.
class AnomalyScorer {
 public:
  // The model must outlive the scorer.
  explicit AnomalyScorer(const Model& model);

  // For each row: above 0, and higher if it is stranger.
  std::vector<double> score(const Batch& batch) const;

 private:
  void add_categories(const Statistics& parts, const Column& column);
  void add_numbers(const Statistics& parts, const Column& column);
  // What a row's missing and unseen cells add to its distance from every part.
  std::vector<double> absent_distances(const Batch& batch) const;
  std::vector<double> sparse_scores(const Table& table) const;

  const Model* model_;
  ClassTables tables_;          // They score minus the mean distance from a row to each part's rows.
  std::vector<double> shares_;  // Of the parts.
  std::vector<double> usual_;   // For each column: the mean distance within a part, which a missing cell is given.
  double unseen_ = 0;           // More than that of any cell of the training table.
};

}  // namespace sortal
