// What the runs of a contest add up to: curves, costs of reaching the target, and performance profiles.
// A run that never reaches the target has an infinite cost.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/bench/contest.h"
#include "engine/html/charts.h"

namespace sortal {

enum class Cost : uint8_t { kSeconds, kWork };

// Steps of (cost, bits): the shortest length so far. Lengths of samples are left out, since they do not compare.
using Curve = std::vector<ChartPoint>;
Curve best_so_far(const ContestRun& run, uint64_t table_rows, Cost cost);

// At each cost, the median of the curves' values. It starts when enough of them have a value.
Curve median_curve(const std::vector<Curve>& curves);

double shortest_bits(const Heat& heat);
double target_bits(const Heat& heat, double tolerance);
double cost_to_target(const Curve& curve, double target);
// For each of the entrant's runs.
std::vector<double> costs_to_target(const Heat& heat, const Entrant& entrant, double tolerance, Cost cost);

// Order statistics by nearest rank, so each is one of the values.
struct Spread {
  double least = 0;
  double lower_quartile = 0;
  double median = 0;
  double upper_quartile = 0;
  double most = 0;
};
Spread spread_of(std::vector<double> values);

struct Standing {
  size_t runs = 0;
  size_t reached = 0;
  Spread bits;
  Spread classes;
  Spread seconds;  // To the target, as is the work.
  Spread work;
  // All the time spent short of the target, for each run that reached it: the mean cost if one restarts until then.
  double expected_seconds = 0;
  std::vector<MoveTally> moves;  // Summed over the runs.
};
// The entrant must have runs.
Standing standing_of(const Heat& heat, const Entrant& entrant, double tolerance);

// For each strategy, steps of (factor, share): the share of all pairs of table and seed on which it reached the
// target within that factor of the cheapest strategy's cost. After Dolan and Moré.
std::vector<Curve> performance_profiles(const Contest& contest, Cost cost);

}  // namespace sortal
