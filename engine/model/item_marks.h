// The telling words or sites of a class.
#pragma once

#include "engine/model/marks.h"

namespace sortal {

// For a model with a sparse column. It may serve any number of classes.
class ItemMarks {
 public:
  explicit ItemMarks(const Model& model);

  // Those that the class has more of than the table, by how many nats that saves. One site stands for all its equals.
  std::vector<Mark> of(size_t k, size_t most) const;

 private:
  struct Candidate {
    uint32_t item = 0;
    double nats = 0;
    double in_class = 0;
    double overall = 0;
  };

  std::vector<Candidate> words(size_t k) const;
  std::vector<Candidate> site_values(size_t k) const;

  const ColumnSet& set_;
  const ColumnInfo& column_;
  const SparseLayout& layout_;
};

}  // namespace sortal
