#include "engine/inference/maximum.h"

#include <algorithm>
#include <cmath>

#include "engine/inference/logit_gate.h"
#include "kernels/components/normal_prior.h"
#include "search/em.h"

namespace sortal {
namespace {

class Climber {
 public:
  Climber(const PlainModel& model, const LikelihoodRows& rows, size_t classes, const Workers& workers, Meter& meter)
      : model_(model), rows_(rows), problem_(rows.items, *model.background, model.structure, {}, meter) {
    problem_.workers = workers;
    problem_.estimate = Estimate::kLikelihood;
    problem_.lasting_classes = classes;
    if (rows.design && classes > 1) gate_.emplace(*rows.design, classes, model.background->rounding.counts, workers);
  }

  // SQUAREM (Varadhan and Roland, 2008): two steps show how fast the changes shrink, and so where they would end.
  Maximum run(Maximum at, const Climb& limits) {
    constexpr double kConvergedGain = 1e-6;
    constexpr double kReachGrowth = 4;
    model_.constrain(at.classes);
    if (gate_ && at.coefficients.empty()) at.coefficients = gate_->by_shares(at.classes);
    at = step(at);
    const double mass = at.classes.total_mass();
    double most_reach = kReachGrowth;
    while (true) {
      Maximum first = step(at);
      Maximum second = step(first);
      const std::vector<double> before = change(at, first);
      const std::vector<double> after = change(first, second);
      double length = 0;
      double bend = 0;
      double gain = 0;
      for (size_t i = 0; i < after.size(); ++i) {
        length += before[i] * before[i];
        bend += (after[i] - before[i]) * (after[i] - before[i]);
        gain += after[i] * after[i] / 2;
      }
      first.converged = gain < kConvergedGain * (1 + 1e-3 * mass);
      if (!(gain >= limits.tolerance) || steps_ >= limits.most_steps || problem_.meter->stopped()) return first;
      const double reach = std::min(std::sqrt(length / bend), most_reach);
      if (!(reach > 1)) {
        at = std::move(second);
        continue;
      }
      Maximum ahead = leap(at, first, second, reach);
      at = step(ahead);
      // A leap's counts need not sum to their totals, so only the fit of the step after it is a true one.
      Maximum next = step(at);
      const bool gained = at.fit >= first.fit - 1e-7 * std::abs(first.fit);
      most_reach = gained ? std::max(most_reach, reach * kReachGrowth) : std::max(reach / kReachGrowth, 2.0);
      if (gained) {
        known_next_ = std::move(next);
      } else {
        at = std::move(second);
      }
    }
  }

 private:
  // Also sets the fit and the entropy of `from`.
  Maximum step(Maximum& from) {
    if (known_next_) return *std::exchange(known_next_, std::nullopt);
    ++steps_;
    Maximum to{{}, from.coefficients};
    if (gate_) {
      problem_.e_pass = [&](const ClassTables& tables, const Summing& summing) {
        return gate_->step(rows_.items, tables, summing, to.coefficients);
      };
    }
    Classification found = em_step(problem_, model_.structure, from.classes);
    problem_.e_pass = {};
    from.fit = found.fit;
    from.entropy = found.entropy;
    to.classes = std::move(found.statistics);
    model_.constrain(to.classes);
    return to;
  }

  // In coordinates whose squared length is about twice the nats between the two. Unlike a difference of likelihoods, it
  // keeps its digits however small it is.
  std::vector<double> change(const Maximum& from, const Maximum& to) const {
    const Schema& schema = model_.structure.schema();
    std::vector<double> changes;
    for (size_t k = 0; k < to.classes.classes(); ++k) {
      const double* before = from.classes.of(k).data();
      const double* after = to.classes.of(k).data();
      const auto add_counts = [&](size_t first, size_t count) {
        for (size_t slot = first; slot < first + count; ++slot)
          changes.push_back(2 * (std::sqrt(std::max(after[slot], 0.0)) - std::sqrt(std::max(before[slot], 0.0))));
      };
      add_counts(0, 1);
      for (const Column& column : schema.columns()) {
        const uint32_t counted = column.scale ? column.flag : column.categories;
        if (counted != Column::kNone)
          add_counts(schema.categorical()[counted].slot, schema.categorical()[counted].values);
        if (!column.scale) continue;
        const size_t slot = schema.real()[column.linear].slot;
        const Moments a = Moments::of(before + slot);
        const Moments b = Moments::of(after + slot);
        const double least = rounding_variance(*column.scale, false, 0);
        const auto mean = [](const Moments& one) { return one.sum / (one.count + 1e-9); };
        const auto variance = [&](const Moments& one) { return std::max(one.scatter() / (one.count + 1e-9), least); };
        const double count = std::max(b.count, 0.0);
        changes.push_back((mean(b) - mean(a)) * std::sqrt(count / variance(b)));
        changes.push_back(std::log(variance(b) / variance(a)) * std::sqrt(count / 2));
      }
    }
    for (size_t i = 0; gate_ && i < to.coefficients.size(); ++i)
      changes.push_back((to.coefficients[i] - from.coefficients[i]) * gate_->scale_of(i));
    return changes;
  }

  // x + 2 a r + a^2 v, for the first change r and the second difference v, as a straight line from the last point.
  Maximum leap(const Maximum& start, const Maximum& first, const Maximum& second, double reach) const {
    const auto beyond = [&](double x, double y, double z) {
      return x + 2 * reach * (y - x) + reach * reach * (z - 2 * y + x) - z;
    };
    Statistics behind = second.classes;
    for (size_t i = 0; i < behind.values().size(); ++i)
      behind.values()[i] -= beyond(start.classes.values()[i], first.classes.values()[i], second.classes.values()[i]);
    Maximum ahead{extrapolate(model_.structure, second.classes, behind, 1), second.coefficients};
    for (size_t i = 0; i < ahead.coefficients.size(); ++i)
      ahead.coefficients[i] += beyond(start.coefficients[i], first.coefficients[i], second.coefficients[i]);
    return ahead;
  }

  const PlainModel& model_;
  const LikelihoodRows& rows_;
  Problem problem_;
  std::optional<LogitGate> gate_;
  std::optional<Maximum> known_next_;  // The result of the next step, if it has been made already.
  double steps_ = 0;
};

}  // namespace

LikelihoodRows LikelihoodRows::gather(std::span<const uint32_t> rows) const {
  const auto part_of = [&](const Table& table) {
    Table part(table.shared_schema());
    part.append(table.gather(rows));
    return part;
  };
  return {part_of(items), design ? std::optional(part_of(*design)) : std::nullopt};
}

Maximum climb(const PlainModel& model, const LikelihoodRows& rows, Maximum start, const Climb& limits, Meter& meter) {
  Climber climber(model, rows, start.classes.classes(), limits.workers, meter);
  return climber.run(std::move(start), limits);
}

}  // namespace sortal
