// The look-up tables that score a row in every class: the log of the class's weight times the row's probability.
// Scores leave out the background columns and whatever else is the same in every class, such as a column's precision.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/base/parallel.h"
#include "kernels/base/statistics.h"
#include "kernels/roles.h"

namespace sortal {

enum class Estimate : uint8_t {
  kPredictive,   // The paper's equation 10.
  kLeaveOneOut,  // The same, and a second table for a row's own class, with the row taken out.
  kVariational,  // Expected logarithms, under which EM lowers the mixture length.
  kLikelihood,   // Plain frequencies, with no prior.
};

inline size_t lanes_for(size_t classes) { return classes <= 4 ? 4 : classes <= 8 ? 8 : (classes + 15) / 16 * 16; }

class Block;

// A part of the scores that is not a sum over single cells.
class ExtraScores {
 public:
  virtual ~ExtraScores() = default;
  // Adds to the [row][lane] scores of the tile that begins at row `start` of the block. Any thread may call it.
  virtual void add(const Block& block, size_t start, size_t rows, size_t lanes, float* scores) const = 0;
};

// Every array has one lane for each class, padded to `lanes`.
struct ClassTables {
  static constexpr float kNever = -1e30F;  // The base score of a padding lane.

  // A real feature adds constant - (z * slope + shift)^2, or constant + z * slope if it is not `squared`.
  struct RealTerm {
    uint32_t feature = 0;
    bool squared = true;
    std::vector<float> slope, shift, constant;
  };

  ClassTables(const Schema& schema, const Statistics& statistics, const Roles& roles, Estimate estimate,
              const Workers& workers = {});

  // All scores 0, for the caller to fill in.
  explicit ClassTables(size_t class_count) : classes(class_count), lanes(lanes_for(classes)), base(lanes) {}

  size_t classes = 0;
  size_t lanes = 0;
  std::vector<float> base;  // The log of the class's weight.

  // Categorical scores are whole multiples of `unit`, so their sum is the same however the features are grouped.
  double unit = 1;
  std::vector<uint32_t> features;  // The categorical features in use.
  std::vector<int32_t> entries;    // [slot][lane]; zero for a missing cell.
  std::vector<RealTerm> real;
  std::shared_ptr<const ExtraScores> extra;  // May be null.

  // For kLeaveOneOut: what to add to `base` and `entries` in a row's own class.
  std::vector<float> own_base;
  std::vector<int32_t> own_entries;
};

}  // namespace sortal
