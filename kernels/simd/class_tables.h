// The look-up tables that score a row in every class: the log of the class's weight times the row's probability.
// Scores leave out the background columns and whatever else is the same in every class, such as a column's precision.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/base/parallel.h"
#include "kernels/base/statistics.h"

namespace sortal {

class Block;

enum class Estimate : uint8_t {
  kPredictive,   // The probability of a new row, as in the paper's equation 10.
  kLeaveOneOut,  // The same, and a second table for a row's own class, with the row taken out.
  kVariational,  // Expected logarithms, under which EM lowers the mixture length.
  kLikelihood,   // Plain frequencies, with no prior.
};

// Under kLikelihood, a value that a class has never seen counts this much, to keep its logarithm finite.
inline constexpr double kTrace = 1e-12;

struct Scoring {
  Scoring(Estimate kind, bool with_fits = true)
      : estimate(kind), fits(with_fits) {}  // NOLINT(google-explicit-constructor)

  Estimate estimate;
  // Whether rows are to be compared with each other. If not, scores may leave out what is the same in all classes.
  bool fits;
  // Above 0, the classes are seeds: each is their mean, moved this share of the way to one row. Numeric columns then
  // score the distance to that row itself, under the spread of all.
  double lean = 0;
};

inline size_t lanes_for(size_t classes) { return classes <= 4 ? 4 : classes <= 8 ? 8 : (classes + 15) / 16 * 16; }

// A part of the scores that is not a sum over single cells.
class TileScorer {
 public:
  virtual ~TileScorer() = default;
  // Adds to the [row][lane] scores of the tile that begins at row `start` of the block. Any thread may call it.
  virtual void add(const Block& block, size_t start, size_t rows, size_t lanes, float* scores) const = 0;
  // Whether add() takes [class][kTileRows] scores instead, which suits rows in the lanes. It may then add anything
  // finite beyond the last row.
  virtual bool by_class() const { return false; }
  // For the scorer of a sparse column, under kLeaveOneOut: what taking a row out of its class adds to its score there.
  virtual double own_change(const Block& /*block*/, size_t /*row*/, Label /*k*/) const { return 0; }
};

// Every array has one lane for each class, padded to `lanes`.
struct ClassTables {
  static constexpr float kNever = -1e30F;  // The base score of a padding lane.
  static constexpr double kLowestEntry = -60;

  // A real feature adds constant - (z * slope + shift)^2, or constant + z * slope if it is not `squared`.
  struct RealTerm {
    uint32_t feature = 0;
    bool squared = true;
    std::vector<float> slope, shift, constant;
    bool mostly_missing = false;  // Then it is quicker to visit its known cells alone.
  };

  // All scores 0, for the caller to fill in.
  explicit ClassTables(size_t class_count, Scoring kind = Estimate::kPredictive)
      : classes(class_count), lanes(lanes_for(classes)), scoring(kind), base(lanes) {}

  RealTerm& add_real(uint32_t feature, bool squared) {
    const std::vector<float> zeros(lanes);
    return real.emplace_back(RealTerm{feature, squared, zeros, zeros, zeros});
  }
  // A log-probability as an entry.
  int32_t entry(double score) const { return static_cast<int32_t>(std::max(score, kLowestEntry) / unit - 0.5); }
  // Under kLeaveOneOut: a row looks about this much better in its own class, for being among those that it was fitted
  // to.
  void discount_own(size_t k, double nats) {
    if (!own_base.empty()) own_base[k] -= static_cast<float>(nats);
  }

  size_t classes = 0;
  size_t lanes = 0;
  Scoring scoring;
  Workers workers;          // For filling them in.
  std::vector<float> base;  // The log of the class's weight.

  // Categorical scores are whole multiples of `unit`, so their sum is the same however the features are grouped.
  double unit = 1;
  std::vector<uint32_t> features;  // The categorical features in use.
  std::vector<int32_t> entries;    // [slot][lane]; zero for a missing cell.
  std::vector<RealTerm> real;
  std::vector<std::shared_ptr<const TileScorer>> scorers;

  // For kLeaveOneOut: what to add to `base` and `entries` in a row's own class.
  std::vector<float> own_base;
  std::vector<int32_t> own_entries;
};

}  // namespace sortal
