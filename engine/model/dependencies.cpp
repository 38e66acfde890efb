#include "engine/model/dependencies.h"

#include "kernels/components/gaussian/gaussians.h"
#include "kernels/components/gaussian/shared_gaussian.h"
#include "kernels/components/network/networks.h"

namespace sortal {

Dependencies::Dependencies(const ColumnSet& set) {
  const Structure& structure = set.structure;
  const std::optional<size_t> shared = structure.find(kSharedCovariance);
  if (const std::optional<size_t> place = shared ? shared : structure.find(kCovariance)) {
    gaussian_place = *place;
    gaussian = structure.components()[*place].get();
    shared_covariance = set.statistics.classes() > 1 && (shared || shares_covariance(*gaussian, set.statistics));
  }
  if (const std::optional<size_t> place = structure.find(kNetworks)) {
    for (size_t k = 0; k < set.statistics.classes(); ++k)
      networks.push_back(&network_of(*structure.components()[*place], structure.sums(*place, set.statistics.of(k))));
  }
}

}  // namespace sortal
