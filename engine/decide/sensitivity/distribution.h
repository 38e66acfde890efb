// The distribution of one stage's utility under a policy.
#pragma once

#include <vector>

#include "engine/decide/diagram/strategy.h"

namespace sortal::decide {

struct UtilityDistribution {
  struct Outcome {
    double utility = 0;
    double probability = 0;
  };

  double mean() const;
  double standard_deviation() const;
  // The least utility that, with those below it, has this probability.
  double quantile(double probability) const;

  std::vector<Outcome> outcomes;  // By rising utility.
  // False if there were more than kMaxOutcomes totals, so that neighbours were pooled. The mean and the
  // standard deviation are still exact.
  bool exact = true;
};

inline constexpr size_t kMaxOutcomes = 4096;

// The strategy may come from this diagram with more utilities. Throws a LimitError after `max_states` partial outcomes.
UtilityDistribution utility_distribution(const Diagram& diagram, const Strategy& strategy, size_t max_states);

}  // namespace sortal::decide
