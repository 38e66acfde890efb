#include "kernels/merge_costs.h"

#include <cmath>

#include "kernels/families.h"
#include "kernels/special_functions.h"

namespace sortal {

namespace {

constexpr size_t kDistanceStripes = 16;

}  // namespace

MergeCosts::MergeCosts(const Schema& schema, const Roles& roles, const Statistics& statistics)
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
  dimensions_ = (dimensions_ + kDistanceStripes - 1) / kDistanceStripes * kDistanceStripes;
  counts_.resize(nats_.size() * slots_.size());
  with_prior_.resize(counts_.size());
  points_.resize(nats_.size() * dimensions_);
  for (size_t k = 0; k < nats_.size(); ++k) refresh(k);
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
  float* point = points_.data() + k * dimensions_;
  for (const uint32_t number : terms_.categorical) {
    const CategoricalFeature& feature = schema_->categorical()[number];
    const double scale = 2 / (sums[feature.slot + feature.values] + 1);
    const double share = 1.0 / feature.values;
    for (size_t value = 0; value < feature.values; ++value) {
      *point++ = std::sqrt(static_cast<float>((sums[feature.slot + value] + share) * scale));
    }
  }
  for (const Term& term : terms_.real) {
    const RealFeature& feature = schema_->real()[term.feature];
    const NormalPosterior posterior(*schema_, feature, &sums[feature.slot]);
    *point++ = static_cast<float>(std::asinh(posterior.mean));
    *point++ = static_cast<float>(std::log(posterior.variance()) / 2);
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

float MergeCosts::distance(size_t a, size_t b) const {
  const float* first = points_.data() + a * dimensions_;
  const float* second = points_.data() + b * dimensions_;
  float stripes[kDistanceStripes] = {};
  for (size_t i = 0; i < dimensions_; i += kDistanceStripes) {
    for (size_t j = 0; j < kDistanceStripes; ++j)
      stripes[j] += (first[i + j] - second[i + j]) * (first[i + j] - second[i + j]);
  }
  float sum = 0;
  for (const float stripe : stripes) sum += stripe;
  return sum;
}

}  // namespace sortal
