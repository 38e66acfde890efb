#include "search/moves/agglomeration.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace sortal {

std::vector<Label> nearest_among(const MergeCosts& costs, std::span<const Label> among, Label k, size_t count) {
  const std::vector<float> distances = costs.distances(k, among);
  std::vector<std::pair<float, Label>> best;
  best.reserve(count + 1);
  float bar = std::numeric_limits<float>::infinity();
  for (size_t i = 0; i < among.size() && count > 0; ++i) {
    if (distances[i] >= bar || among[i] == k) continue;
    const std::pair other(distances[i], among[i]);
    best.insert(std::upper_bound(best.begin(), best.end(), other), other);
    if (best.size() > count) best.pop_back();
    if (best.size() == count) bar = best.back().first;
  }
  std::vector<Label> found(best.size());
  for (size_t i = 0; i < best.size(); ++i) found[i] = best[i].second;
  return found;
}

std::vector<Label> all_classes(size_t classes) {
  std::vector<Label> numbers(classes);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Merge judge_merge(const MergeCosts& costs, const Statistics& statistics, Label a, Label b, MergeMeasure measure) {
  Merge merge{.a = a, .b = b, .data = costs.extra_nats(a, b)};
  if (measure != MergeMeasure::kData)
    merge.sizes = size_nats(statistics.mass(a) + statistics.mass(b)) - size_nats(statistics.mass(a)) -
                  size_nats(statistics.mass(b));
  // Twin classes lose as much entropy as they save in assignments; the further apart they are, the less.
  if (measure == MergeMeasure::kFractions)
    merge.entropy = merge.sizes * std::exp(-std::max(merge.data, 0.0) / std::max(merge.sizes, 1e-9));
  merge.nats = merge.data - merge.sizes + merge.entropy;
  return merge;
}

Agglomeration::Agglomeration(const Structure& structure, Statistics classes, MergeMeasure measure, size_t partners,
                             const Workers& workers, Meter* meter)
    : measure_(measure),
      partners_(partners),
      meter_(meter),
      statistics_(std::move(classes)),
      costs_(structure, statistics_, workers),
      alive_(all_classes(statistics_.classes())),
      cheapest_(alive_.size()),
      stale_(alive_.size()) {
  workers.loop(alive_.size(), workers.count, [&](size_t k, int) { find_partner(k); });
}

// A class whose partner has changed looks for a new one only when its turn comes. Many may have had the same.
Merge Agglomeration::cheapest() {
  for (;;) {
    const Label k = *std::min_element(alive_.begin(), alive_.end(),
                                      [&](Label a, Label b) { return cheapest_[a].nats < cheapest_[b].nats; });
    if (stale_[k] == 0) return cheapest_[k];
    find_partner(k);
  }
}

void Agglomeration::join(const Merge& merge) {
  statistics_.add(merge.a, statistics_.of(merge.b));
  costs_.refresh(merge.a);
  std::erase(alive_, merge.b);
  for (const Label k : alive_) {
    if (cheapest_[k].b == merge.a || cheapest_[k].b == merge.b) stale_[k] = 1;
  }
  find_partner(merge.a);
}

void Agglomeration::find_partner(Label k) {
  const std::vector<Label> near = nearest_among(costs_, alive_, k, partners_);
  if (meter_ != nullptr)
    meter_->add_work(static_cast<double>(alive_.size()) * costs_.distance_work() +
                     static_cast<double>(near.size()) * costs_.cost_work());
  stale_[k] = 0;
  cheapest_[k].nats = std::numeric_limits<double>::infinity();
  for (const Label other : near) {
    const Merge merge = judge_merge(costs_, statistics_, k, other, measure_);
    if (other == near[0] || merge.nats < cheapest_[k].nats) cheapest_[k] = merge;
  }
}

}  // namespace sortal
