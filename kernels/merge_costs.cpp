#include "kernels/merge_costs.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/simd/distances.h"

namespace sortal {

MergeCosts::MergeCosts(Structure structure, const Statistics& statistics, const Workers& workers)
    : structure_(std::move(structure)),
      statistics_(&statistics),
      used_(structure_.in_use()),
      nats_(statistics.classes()) {
  dimensions_ = point_of(0).size();
  cost_work_ = 80 + 0.3 * static_cast<double>(statistics.slots()) + 2 * static_cast<double>(dimensions_);
  for (size_t i = 0; i < used_.size(); ++i) {
    const Component& component = *structure_.components()[i];
    if (!used_[i].empty())
      cost_work_ += component.work().fit / 2 +
                    (component.codes()[0].real == Column::kNone ? 0 : 40 * static_cast<double>(used_[i].size()));
  }
  // With one more line, a pointer that steps through a point stays inside, even if there are no dimensions.
  points_.resize(((nats_.size() + kPointsAtOnce - 1) / kPointsAtOnce * dimensions_ + 1) * kPointsAtOnce);
  workers.for_items(2 * nats_.size() * static_cast<size_t>(cost_work_))
      .for_runs(nats_.size(), kPointsAtOnce, [&](size_t first, size_t end) {
        for (size_t k = first; k < end; ++k) refresh(k);
      });
}

std::vector<float> MergeCosts::point_of(size_t k) const {
  std::vector<float> point;
  point.reserve(dimensions_);
  for (size_t i = 0; i < used_.size(); ++i) {
    if (!used_[i].empty()) structure_.components()[i]->locate(structure_.sums(i, statistics_->of(k)), used_[i], point);
  }
  return point;
}

void MergeCosts::refresh(size_t k) {
  nats_[k] = nats(statistics_->of(k));
  const std::vector<float> point = point_of(k);
  assert(point.size() == dimensions_);
  for (size_t i = 0; i < dimensions_; ++i) points_[place_of_point(k, dimensions_) + i * kPointsAtOnce] = point[i];
}

double MergeCosts::nats(OneClass sums) const {
  thread_local std::vector<double> costs;
  costs.assign(structure_.codes(), 0);
  for (size_t i = 0; i < used_.size(); ++i) {
    if (!used_[i].empty())
      structure_.components()[i]->add_costs(structure_.sums(i, sums), used_[i], &costs[structure_.first_code(i)]);
  }
  return std::accumulate(costs.begin(), costs.end(), 0.0);
}

double MergeCosts::extra_nats(size_t a, size_t b) const {
  thread_local std::vector<double> both;
  both.resize(statistics_->slots());
  std::transform(statistics_->of(a).begin(), statistics_->of(a).end(), statistics_->of(b).begin(), both.begin(),
                 std::plus());
  const ItemSums items = statistics_->of(a).items == nullptr || statistics_->of(b).items == nullptr
                             ? nullptr
                             : added(*statistics_->of(a).items, *statistics_->of(b).items, 1);
  return nats({both, &items}) - nats_[a] - nats_[b];
}

std::vector<float> MergeCosts::distances(size_t k, std::span<const Label> among) const {
  std::vector<float> found(among.size());
  const float* point = points_.data() + place_of_point(k, dimensions_);
  for (size_t at = 0; at < among.size();) {
    const size_t run = among[at] / kPointsAtOnce;
    float all[kPointsAtOnce];
    squared_distances(point, points_.data() + run * kPointsAtOnce * dimensions_, dimensions_, all);
    for (; at < among.size() && among[at] / kPointsAtOnce == run; ++at) found[at] = all[among[at] % kPointsAtOnce];
  }
  return found;
}

}  // namespace sortal
