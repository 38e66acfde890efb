#include "kernels/simd/class_tables.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/base/special_functions.h"
#include "kernels/families.h"
#include "kernels/terms_in_use.h"

namespace sortal {

namespace {

// Under kLikelihood, a value that a class has never seen counts this much, to keep its logarithm finite.
constexpr double kTrace = 1e-12;

// How much better a row looks in its own class than it would if left out, for each real term, times the class's mass.
// Row moves are then checked exactly, so this only needs to be on the large side.
constexpr double kOwnAdvantage = 3;

double class_weight(double mass, const Statistics& statistics, double total, Estimate estimate) {
  const double half_classes = static_cast<double>(statistics.classes()) / 2;
  if (estimate == Estimate::kVariational) return digamma(mass + 0.5) - digamma(total + half_classes);
  if (estimate == Estimate::kLikelihood) return std::log((mass + kTrace) / total);
  return std::log((mass + 0.5) / (total + half_classes));
}

// The finest power of two at which no row's sum of categorical scores can overflow 31 bits.
double score_unit(size_t features, double total, Estimate estimate) {
  const double least_count = estimate == Estimate::kLikelihood ? kTrace : 0.1;
  const double worst =
      std::log((total + kMaxValues) / least_count) * static_cast<double>(std::max<size_t>(features, 1));
  return std::ldexp(1.0, std::ilogb(worst) - 30);
}

int32_t nearest(double value) { return static_cast<int32_t>(value + std::copysign(0.5, value)); }

// The entries of a few features that lie close together.
void fill_features(const Schema& schema, const Statistics& statistics, Estimate estimate, const double* prior,
                   std::span<const uint32_t> features, ClassTables& tables) {
  const auto [lowest, highest] = std::minmax_element(features.begin(), features.end());
  const size_t first = schema.categorical()[*lowest].slot;
  const size_t lanes = tables.lanes;
  const double per_unit = 1 / tables.unit;
  std::vector<double> logs(schema.categorical()[*highest].slot + schema.categorical()[*highest].values + 1 - first);
  const auto fill = [&](int32_t* entries) {
    for (const uint32_t number : features) {
      const size_t start = schema.categorical()[number].slot;
      const size_t end = start + schema.categorical()[number].values;
      const double all = logs[end - first];
      for (size_t slot = start; slot < end; ++slot)
        entries[slot * lanes] = nearest((logs[slot - first] - all) * per_unit);
    }
  };
  for (size_t k = 0; k < tables.classes; ++k) {
    const double* sums = &statistics.of(k)[first];
    map_sum(estimate == Estimate::kVariational ? Function::kDigamma : Function::kLog, sums, prior + first, logs);
    fill(&tables.entries[k]);
    if (estimate != Estimate::kLeaveOneOut) continue;
    for (size_t slot = 0; slot < logs.size(); ++slot) logs[slot] = std::max(sums[slot] - 1, 0.0);
    map_sum(Function::kLog, logs.data(), prior + first, logs);
    fill(&tables.own_entries[k]);
  }
}

void fill_entries(const Schema& schema, const Statistics& statistics, Estimate estimate, const Workers& workers,
                  ClassTables& tables) {
  constexpr size_t kEntriesAtOnce = 8192;  // They are written class by class, and so should stay in the nearest cache.
  constexpr size_t kLeastSlots = 64;
  const size_t slots = schema.slots();
  tables.entries.resize(slots * tables.lanes);
  tables.own_entries.resize(estimate == Estimate::kLeaveOneOut ? slots * tables.lanes : 0);
  std::vector<double> traces;
  if (estimate == Estimate::kLikelihood) {
    for (const double prior : schema.prior()) traces.push_back(2 * prior * kTrace);
  }
  const double* prior = traces.empty() ? schema.prior().data() : traces.data();
  const std::span<const uint32_t> features = tables.features;
  const size_t run = std::max(kEntriesAtOnce / tables.lanes, kLeastSlots) * features.size() / slots + 1;
  workers.for_items(3 * slots * tables.classes).for_runs(features.size(), run, [&](size_t first, size_t end) {
    fill_features(schema, statistics, estimate, prior, features.subspan(first, end - first), tables);
  });
  for (size_t i = 0; i < tables.own_entries.size(); ++i) tables.own_entries[i] -= tables.entries[i];
}

struct Coefficients {
  double slope, shift, constant;
};

Coefficients normal_score(const NormalPosterior& posterior, const double* sums, Estimate estimate) {
  double mean = posterior.mean;
  double variance = posterior.variance();
  double uncertainty = 0;
  if (estimate == Estimate::kVariational) {
    variance = posterior.rate / posterior.shape;
    uncertainty =
        (std::log(posterior.shape) - digamma(posterior.shape) + 1 / posterior.strength + posterior.blur / variance) / 2;
  } else if (estimate == Estimate::kLikelihood && sums[0] > 0) {
    mean = sums[1] / sums[0];
    // A class of one value has no variance of its own, and an unbounded likelihood.
    variance = std::max({sums[2] / sums[0] - mean * mean, 2 * posterior.rounding, 1e-4 * variance});
  }
  const double slope = std::sqrt(0.5 / variance);
  if (estimate <= Estimate::kLeaveOneOut) return {slope, -mean * slope, posterior.log_peak()};
  return {slope, -mean * slope, -std::log(2 * std::numbers::pi * variance) / 2 - uncertainty};
}

Coefficients poisson_score(const PoissonPosterior& posterior, const NumericScale& scale, const double* sums,
                           Estimate estimate) {
  double mean = posterior.mean();
  if (estimate == Estimate::kLikelihood && sums[0] > 0)
    mean = std::max(scale.centre + scale.spread * sums[1] / sums[0], kTrace);
  const double log_mean =
      estimate == Estimate::kVariational ? digamma(posterior.shape) - std::log(posterior.rate) : std::log(mean);
  return {scale.spread * log_mean, 0, scale.centre * log_mean - mean};
}

ClassTables::RealTerm real_term(const Schema& schema, const Term& term, const Statistics& statistics,
                                Estimate estimate) {
  const std::vector<float> zeros(lanes_for(statistics.classes()));
  ClassTables::RealTerm scores{term.feature, term.family == Family::kNormal, zeros, zeros, zeros};
  const RealFeature& feature = schema.real()[term.feature];
  for (size_t k = 0; k < statistics.classes(); ++k) {
    const double* sums = &statistics.of(k)[feature.slot];
    const Coefficients score = scores.squared ? normal_score({schema, feature, sums}, sums, estimate)
                                              : poisson_score({schema, feature, sums},
                                                              *schema.columns()[feature.column].scale, sums, estimate);
    scores.slope[k] = static_cast<float>(score.slope);
    scores.shift[k] = static_cast<float>(score.shift);
    scores.constant[k] = static_cast<float>(score.constant);
  }
  return scores;
}

}  // namespace

ClassTables::ClassTables(const Schema& schema, const Statistics& statistics, const Roles& roles, Estimate estimate,
                         const Workers& workers)
    : classes(statistics.classes()), lanes(lanes_for(classes)), base(lanes, kNever) {
  TermsInUse terms(schema, roles);
  features = std::move(terms.categorical);
  for (const Term& term : terms.real) real.push_back(real_term(schema, term, statistics, estimate));
  double total = 0;
  for (size_t k = 0; k < classes; ++k) total += statistics.mass(k);
  for (size_t k = 0; k < classes; ++k) {
    const double mass = statistics.mass(k);
    base[k] = static_cast<float>(class_weight(mass, statistics, total, estimate));
    if (estimate != Estimate::kLeaveOneOut) continue;
    const double advantage = kOwnAdvantage * static_cast<double>(real.size()) / (mass + 1);
    own_base.push_back(static_cast<float>(std::log((std::max(mass - 1, 0.0) + 0.5) / (mass + 0.5)) - advantage));
  }
  unit = score_unit(features.size(), total, estimate);
  if (!features.empty()) fill_entries(schema, statistics, estimate, workers, *this);
}

}  // namespace sortal
