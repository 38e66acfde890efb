// Rolls a stage's tree back for a block of beliefs at once.
#pragma once

#include <vector>

#include "engine/decide/learning/stage_tree.h"

namespace sortal::decide {

inline constexpr size_t kBeliefBlock = 128;

// The sum of the terms, and of the best option of each decision.
struct FoldedTree {
  struct Term {
    size_t feature = 0;
    double weight = 0;
  };

  std::vector<Term> terms;
  std::vector<std::vector<FoldedTree>> decisions;
};

// Between its decisions a tree is linear, so each such part is folded into one weighted sum of features.
class BlockRollback {
 public:
  explicit BlockRollback(const StageTree& tree);

  // `features` holds a row of kBeliefBlock numbers for each world (its probability), and then for each signal (its
  // weight times the value of the later stages). `out` has room for two rows for each level of the tree, and one
  // more. Its first row gets the values.
  void run(const double* features, double* out) const;

 private:
  FoldedTree root_;
};

}  // namespace sortal::decide
