// Classes joined two at a time, always the cheapest pair.
#pragma once

#include <span>
#include <vector>

#include "kernels/merge_costs.h"
#include "search/meter.h"

namespace sortal {

struct Merge {
  Label a = 0;
  Label b = 0;
  double nats = 0;     // An estimate of what joining them adds to the length, from:
  double data = 0;     // what it adds to the data,
  double sizes = 0;    // what it saves in assignments,
  double entropy = 0;  // and an estimate of the entropy that it loses.
};

enum class MergeMeasure : uint8_t { kData, kWhole, kFractions };

Merge judge_merge(const MergeCosts& costs, const Statistics& statistics, Label a, Label b, MergeMeasure measure);

// Up to `count` of the classes `among`, which rise, by their quick distance from class k.
std::vector<Label> nearest_among(const MergeCosts& costs, std::span<const Label> among, Label k, size_t count);

std::vector<Label> all_classes(size_t classes);

// For a whole tree of merges: among few classes, every pair is costed exactly.
inline size_t partners_in_a_tree(size_t classes) { return classes <= 32 ? 32 : 10; }

class Agglomeration {
 public:
  // Only so many of each class's nearest are costed exactly. The meter may be null.
  Agglomeration(const Structure& structure, Statistics classes, MergeMeasure measure, size_t partners,
                const Workers& workers, Meter* meter);
  Agglomeration(const Agglomeration&) = delete;
  Agglomeration& operator=(const Agglomeration&) = delete;

  size_t classes() const { return alive_.size(); }
  OneClass of(Label k) const { return statistics_.of(k); }

  Merge cheapest();
  // Class b goes into a.
  void join(const Merge& merge);

 private:
  void find_partner(Label k);

  MergeMeasure measure_;
  size_t partners_;
  Meter* meter_;
  Statistics statistics_;
  MergeCosts costs_;
  std::vector<Label> alive_;
  std::vector<Merge> cheapest_;
  std::vector<uint8_t> stale_;
};

}  // namespace sortal
