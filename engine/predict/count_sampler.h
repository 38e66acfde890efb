// Draws the rows of a sparse matrix of counts.
#pragma once

#include <map>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

class CountSampler {
 public:
  explicit CountSampler(const Model& model);

  // For each item that the row has, its count. It has at least one.
  std::map<uint32_t, uint64_t> draw(size_t part, Random& random) const;

 private:
  // An item comes from the part's own rows or else from the prior, in proportion to their weights.
  struct Part {
    std::vector<ItemSum> own;  // With running sums.
    size_t mixture = 0;
  };

  double mean_total_;
  std::vector<Part> parts_;
  std::vector<std::vector<ItemSum>> priors_;  // For each mixture, with running sums.
};

}  // namespace sortal
