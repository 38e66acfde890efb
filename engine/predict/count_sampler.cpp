#include "engine/predict/count_sampler.h"

#include <algorithm>
#include <cmath>

#include "kernels/components/sparse/item_component.h"

namespace sortal {

CountSampler::CountSampler(const Model& model) : mean_total_(model.shaping.schema().sparse()->mean_total) {
  for (const ColumnSet& set : model.mixtures()) {
    for (size_t k = 0; k < set.statistics.classes(); ++k) {
      std::vector<ItemSum>& own = parts_.emplace_back(Part{{}, priors_.size()}).own;
      for (const auto [item, sum] : set.statistics.of(k).listed_items())
        own.push_back({item, sum + (own.empty() ? 0 : own.back().sum)});
    }
    std::vector<ItemSum>& prior = priors_.emplace_back();
    for (const double count : item_component_of(set.structure).pseudocounts())
      prior.push_back({static_cast<uint32_t>(prior.size()), count + (prior.empty() ? 0 : prior.back().sum)});
  }
}

std::map<uint32_t, uint64_t> CountSampler::draw(size_t part, Random& random) const {
  const std::vector<ItemSum>& own = parts_[part].own;
  const std::vector<ItemSum>& prior = priors_[parts_[part].mixture];
  const double own_weight = own.empty() ? 0 : own.back().sum;
  const auto total = static_cast<uint64_t>(-std::log1p(-random.uniform()) / std::log1p(1 / mean_total_));
  std::map<uint32_t, uint64_t> counts;
  for (uint64_t drawn = 0; drawn < std::max<uint64_t>(total, 1); ++drawn) {
    const double place = random.uniform() * (own_weight + prior.back().sum);
    const std::vector<ItemSum>& from = place < own_weight ? own : prior;
    ++counts[std::ranges::upper_bound(from.begin(), from.end() - 1, place < own_weight ? place : place - own_weight, {},
                                      &ItemSum::sum)
                 ->item];
  }
  return counts;
}

}  // namespace sortal
