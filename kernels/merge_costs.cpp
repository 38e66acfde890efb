#include "kernels/merge_costs.h"

#include <cmath>
#include <utility>

#include "kernels/base/special_functions.h"
#include "kernels/families.h"
#include "kernels/simd/distances.h"

namespace sortal {

MergeCosts::MergeCosts(const Schema& schema, const Roles& roles, const Statistics& statistics, const Workers& workers)
    : schema_(&schema), statistics_(&statistics), terms_(schema, roles), nats_(statistics.classes()) {
  for (const uint32_t number : terms_.categorical) {
    const CategoricalFeature& feature = schema.categorical()[number];
    for (uint32_t value = 0; value <= feature.values; ++value) {
      slots_.push_back(feature.slot + value);
      prior_.push_back(schema.prior()[feature.slot + value]);
      signs_.push_back(value < feature.values ? -1 : 1);
    }
    empty_nats_ += feature.empty_nats;
  }
  dimensions_ = slots_.size() - terms_.categorical.size() + 2 * terms_.real.size();
  counts_.resize(nats_.size() * slots_.size());
  with_prior_.resize(counts_.size());
  // With one more line, a pointer that steps through a point stays inside, even if there are no dimensions.
  points_.resize(((nats_.size() + kPointsAtOnce - 1) / kPointsAtOnce * dimensions_ + 1) * kPointsAtOnce);
  workers.for_items(8 * counts_.size()).for_runs(nats_.size(), kPointsAtOnce, [&](size_t first, size_t end) {
    for (size_t k = first; k < end; ++k) refresh(k);
  });
}

void MergeCosts::refresh(size_t k) {
  const std::span<const double> sums = statistics_->of(k);
  double* counts = counts_.data() + k * slots_.size();
  for (size_t i = 0; i < slots_.size(); ++i) {
    counts[i] = sums[slots_[i]];
    with_prior_[k * slots_.size() + i] = counts[i] + prior_[i];
  }
  nats_[k] = weighted_log_gamma(counts, prior_.data(), signs_) - empty_nats_ + real_nats(k, nullptr);

  // Between these points, squared distance is about the divergence of two similar classes, in nats a row.
  float* point = points_.data() + place_of_point(k, dimensions_);
  const auto put = [&point](float coordinate) { *std::exchange(point, point + kPointsAtOnce) = coordinate; };
  for (const uint32_t number : terms_.categorical) {
    const CategoricalFeature& feature = schema_->categorical()[number];
    const double scale = 2 / (sums[feature.slot + feature.values] + 1);
    const double share = 1.0 / feature.values;
    for (size_t value = 0; value < feature.values; ++value) {
      put(std::sqrt(static_cast<float>((sums[feature.slot + value] + share) * scale)));
    }
  }
  for (const Term& term : terms_.real) {
    const RealFeature& feature = schema_->real()[term.feature];
    const NormalPosterior posterior(*schema_, feature, &sums[feature.slot]);
    put(static_cast<float>(std::asinh(posterior.mean)));
    put(static_cast<float>(std::log(posterior.variance()) / 2));
  }
}

double MergeCosts::real_nats(size_t a, const double* other) const {
  double nats = 0;
  for (const Term& term : terms_.real) {
    const size_t slot = schema_->real()[term.feature].slot;
    double sums[3];
    for (size_t i = 0; i < 3; ++i) sums[i] = statistics_->of(a)[slot + i] + (other == nullptr ? 0 : other[slot + i]);
    nats += real_term_nats(*schema_, term, sums);
  }
  return nats;
}

double MergeCosts::extra_nats(size_t a, size_t b) const {
  const double categorical =
      weighted_log_gamma(counts_.data() + a * slots_.size(), with_prior_.data() + b * slots_.size(), signs_);
  return categorical - empty_nats_ + real_nats(a, statistics_->of(b).data()) - nats_[a] - nats_[b];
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
