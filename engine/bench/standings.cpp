#include "engine/bench/standings.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sortal {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
// Two sums for one classification may differ in their last digits.
constexpr double kRoundingShare = 1e-12;

double value_at(const Curve& curve, double cost) {
  const auto next = std::partition_point(curve.begin(), curve.end(), [&](ChartPoint step) { return step.x <= cost; });
  return next == curve.begin() ? kNever : std::prev(next)->y;
}

void add_tallies(std::vector<MoveTally>& totals, const std::vector<MoveTally>& tallies) {
  for (const MoveTally& tally : tallies) {
    auto total = std::find_if(totals.begin(), totals.end(), [&](const MoveTally& t) { return t.move == tally.move; });
    if (total == totals.end()) total = totals.insert(total, {tally.move});
    total->tries += tally.tries;
    total->wins += tally.wins;
  }
}

// Appends, for each strategy, how many times the cheapest cost it took on each seed where it reached the target.
void add_cost_factors(const Heat& heat, const ContestRules& rules, Cost cost,
                      std::vector<std::vector<double>>& factors) {
  std::vector<std::vector<double>> costs;
  std::vector<double> cheapest(rules.seeds, kNever);
  for (const Entrant& entrant : heat.entrants) {
    const std::vector<double>& own = costs.emplace_back(costs_to_target(heat, entrant, rules.tolerance, cost));
    for (size_t seed = 0; seed < own.size(); ++seed) cheapest[seed] = std::min(cheapest[seed], own[seed]);
  }
  for (size_t strategy = 0; strategy < costs.size(); ++strategy) {
    for (size_t seed = 0; seed < costs[strategy].size(); ++seed) {
      const double own = costs[strategy][seed];
      const double factor = own == cheapest[seed] ? 1 : own / cheapest[seed];
      if (own != kNever && std::isfinite(factor)) factors[strategy].push_back(factor);
    }
  }
}

}  // namespace

Curve best_so_far(const ContestRun& run, uint64_t table_rows, Cost cost) {
  Curve curve;
  for (const TracePoint& point : run.trace) {
    const double bits = to_bits(point.nats);
    if (point.rows < table_rows || !std::isfinite(bits) || (!curve.empty() && bits >= curve.back().y)) continue;
    curve.push_back({cost == Cost::kSeconds ? point.seconds : point.work, bits});
  }
  return curve;
}

Curve median_curve(const std::vector<Curve>& curves) {
  std::vector<double> costs;
  for (const Curve& curve : curves) {
    for (const ChartPoint& step : curve) costs.push_back(step.x);
  }
  std::sort(costs.begin(), costs.end());
  Curve median;
  std::vector<double> values(curves.size());
  for (const double cost : costs) {
    for (size_t i = 0; i < curves.size(); ++i) values[i] = value_at(curves[i], cost);
    const double middle = spread_of(values).median;
    if (middle < (median.empty() ? kNever : median.back().y)) median.push_back({cost, middle});
  }
  return median;
}

double shortest_bits(const Heat& heat) {
  double shortest = kNever;
  for (const Entrant& entrant : heat.entrants) {
    for (const ContestRun& run : entrant.runs) shortest = std::min(shortest, run.bits);
  }
  return shortest;
}

double target_bits(const Heat& heat, double tolerance) {
  const double shortest = shortest_bits(heat);
  return heat.given_target_bits.value_or(shortest + std::abs(shortest) * tolerance);
}

double cost_to_target(const Curve& curve, double target) {
  for (const ChartPoint& step : curve) {
    if (step.y <= target + std::abs(target) * kRoundingShare) return step.x;
  }
  return kNever;
}

std::vector<double> costs_to_target(const Heat& heat, const Entrant& entrant, double tolerance, Cost cost) {
  const double target = target_bits(heat, tolerance);
  std::vector<double> costs;
  costs.reserve(entrant.runs.size());
  for (const ContestRun& run : entrant.runs) costs.push_back(cost_to_target(best_so_far(run, heat.rows, cost), target));
  return costs;
}

Spread spread_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const auto quartile = [&](size_t quarters) { return values[(values.size() * quarters + 3) / 4 - 1]; };
  return {values.front(), quartile(1), quartile(2), quartile(3), values.back()};
}

Standing standing_of(const Heat& heat, const Entrant& entrant, double tolerance) {
  const std::vector<double> seconds = costs_to_target(heat, entrant, tolerance, Cost::kSeconds);
  Standing standing;
  std::vector<double> bits;
  std::vector<double> classes;
  double spent = 0;
  for (const ContestRun& run : entrant.runs) {
    const double to_target = seconds[standing.runs++];
    standing.reached += to_target != kNever;
    spent += std::min(to_target, run.seconds);
    bits.push_back(run.bits);
    classes.push_back(run.classes);
    add_tallies(standing.moves, run.moves);
  }
  standing.bits = spread_of(bits);
  standing.classes = spread_of(classes);
  standing.seconds = spread_of(seconds);
  standing.work = spread_of(costs_to_target(heat, entrant, tolerance, Cost::kWork));
  standing.expected_seconds = standing.reached > 0 ? spent / standing.reached : kNever;
  return standing;
}

std::vector<Curve> performance_profiles(const Contest& contest, Cost cost) {
  std::vector<std::vector<double>> factors(contest.rules.strategies.size());
  for (const Heat& heat : contest.heats) add_cost_factors(heat, contest.rules, cost, factors);
  const double problems = contest.heats.size() * contest.rules.seeds;
  std::vector<Curve> profiles;
  for (std::vector<double>& own : factors) {
    std::sort(own.begin(), own.end());
    Curve& profile = profiles.emplace_back(Curve{{1, 0}});
    for (size_t i = 0; i < own.size(); ++i) {
      if (own[i] > profile.back().x) profile.push_back({own[i], 0});
      profile.back().y = (i + 1) / problems;
    }
  }
  return profiles;
}

}  // namespace sortal
