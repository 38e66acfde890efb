// A dataset in the codes of a saved model. Its own codes differ when it has other values or other scales.
#pragma once

#include <vector>

#include "engine/model/model.h"
#include "engine/table/dataset.h"

namespace sortal {

// `given`, plus the model's type and use for each column that `given` says nothing of.
ReadOptions options_like(const Model& model, ReadOptions given);

class ModelCoding {
 public:
  // Columns and values are matched by name. A value that the model has not seen is missing, and so is a column that
  // does not shape the dataset's classes. Throws InputError for a column whose type is not the model's.
  ModelCoding(const Model& model, const Dataset& data);

  // The dataset's rows from `first_row` on.
  Block convert(const Block& block, size_t first_row) const;

 private:
  struct Source {
    const Column* layout = nullptr;  // In the dataset; null if it has no such column.
    std::vector<uint16_t> codes;     // The model's code for each of the dataset's.
  };

  const Schema* schema_;
  std::vector<Source> sources_;       // For each of the model's columns.
  std::optional<SparseRows> sparse_;  // All the rows.
};

// Whether these statistics of one class, in the model's codes, have the counts of the model's own table.
bool has_model_counts(const Model& model, OneClass sums);

}  // namespace sortal
