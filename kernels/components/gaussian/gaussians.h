// Real columns that are jointly normal, or jointly Student's t, with a covariance for each class. The covariances are
// drawn round a common one, as closely as the message finds best.
#pragma once

#include "kernels/families.h"

namespace sortal {

inline constexpr const char* kCovariance = "covariance";
// Wider than this, only a shared covariance is tried: a class would need tens of thousands of rows to pay for its own.
inline constexpr size_t kMostColumnsWithOwnCovariance = 128;

// Its prior starts from the variances within these classes. An infinite `freedom` is the normal distribution.
ComponentPtr gaussians(const Schema& schema, std::span<const uint32_t> features, double freedom,
                       const Statistics& classes);

// Such a component for maximum likelihood: it scores and predicts with no prior, and if `pooled` by one covariance.
ComponentPtr likeliest_gaussians(const Schema& schema, std::span<const uint32_t> features, bool pooled,
                                 const Statistics& classes);

// For such a component: sets a class's own sums so that it predicts by this mean and covariance.
void state_gaussian(const Component& component, double mass, std::span<const double> mean,
                    std::span<const double> covariance, std::span<double> own);

// Whether its prior is so strong that the classes all but share one covariance.
bool shares_covariance(const Component& component, const Statistics& classes);

Family gaussians_family();

}  // namespace sortal
