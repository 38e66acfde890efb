#include "engine/predict/numeric_distribution.h"

#include <algorithm>
#include <cmath>

#include "engine/model/means.h"
#include "engine/predict/background_shapes.h"

namespace sortal {
namespace {

const NumericScale& scale_in(const Column& layout) { return layout.scale.value(); }

}  // namespace

NumericDistribution::NumericDistribution(std::span<const PartSource> parts, size_t column)
    : schema_(&parts[0].set->schema()),
      layout_(&schema_->columns()[column]),
      scale_(&scale_in(*layout_)),
      grid_(scale_->range) {
  const ColumnSet& first = *parts[0].set;
  const double overall_mean = mean_apart_from_spike(first, column, {});
  const auto background =
      std::make_shared<const BackgroundShape>(*scale_, first.background.columns[column].density, overall_mean);
  Part overall{0, background, overall_mean};
  if (scale_->spike) {
    const double* flags = &first.sums({})[schema_->categorical()[layout_->flag].slot];
    overall.spike = (flags[1] + 0.5) / (flags[2] + 1);
  }
  parts_.assign(in_background(parts, column) ? 1 : parts.size(), overall);
  for (size_t number = 0; number < parts_.size(); ++number) {
    const auto [set, k] = parts[number];
    if (!set->by_class(column)) continue;
    const int32_t code = set->structure.roles[column];
    Marginal marginal = parts[number].marginal(code);
    Part& own = parts_[number] = {0, marginal.shape, mean_apart_from_spike(*set, column, k)};
    if (!own.shape) own.shape = BackgroundShape::by_bins(background, marginal.probabilities);
    if (scale_->spike)
      own.spike =
          (marginal.shape ? parts[number].marginal(set->structure.spike_code(code)) : marginal).probabilities.back();
  }
}

void NumericDistribution::set_part(size_t part, Marginal marginal) {
  parts_[part].mean = marginal.shape->mean();
  parts_[part].shape = std::move(marginal.shape);
}

double NumericDistribution::value(const Block& block, size_t row) const {
  const double linear = block.number(schema_->real()[layout_->linear], row);
  if (!std::isnan(linear)) return grid_.nearest(scale_->value_of(linear));
  return block.code(schema_->categorical()[layout_->categories], row) == scale_->bins() ? NAN
                                                                                        : scale_->spike.value_or(NAN);
}

double NumericDistribution::log_probability(size_t number, const Block& block, size_t row) const {
  const Part& own = part(number);
  const double linear = block.number(schema_->real()[layout_->linear], row);
  if (std::isnan(linear)) return std::isnan(value(block, row)) ? 0 : std::log(own.spike);
  const double logarithm = scale_->has_log ? block.number(schema_->real()[layout_->logarithm], row) : 0;
  return own.shape->log_probability({linear, logarithm}) + (own.spike > 0 ? std::log1p(-own.spike) : 0);
}

// Dividing a membership by the cell's probability in that part takes the cell out of it. One far number can rule out a
// part that the rest of the row favours, so every part is looked at.
double NumericDistribution::surprise(const Block& block, size_t row, std::span<const double> log_shares,
                                     Memberships /*members*/) const {
  if (parts_.size() == 1) return -log_probability(0, block, row);
  double top = -INFINITY;
  double sum = 0;
  for (size_t number = 0; number < parts_.size(); ++number) {
    const double without = log_shares[number] - log_probability(number, block, row);
    if (without > top) {
      sum = sum * std::exp(top - without) + 1;
      top = without;
    } else if (without > top - 20) {
      sum += std::exp(without - top);
    }
  }
  return top + std::log(sum);
}

double NumericDistribution::mean(Memberships members) const {
  double sum = 0;
  for (const auto& [number, share] : members)
    sum += share * std::lerp(part(number).mean, scale_->spike.value_or(0), part(number).spike);
  return sum;
}

double NumericDistribution::share_up_to(Memberships members, double value) const {
  double sum = 0;
  for (const auto& [number, weight] : members) {
    const Part& own = part(number);
    sum += weight * ((value >= scale_->spike.value_or(INFINITY) ? own.spike : 0) +
                     (1 - own.spike) * own.shape->up_to(value + grid_.step() / 2));
  }
  return sum;
}

// The least value of the grid, within the range seen, that has this share at or below it. The search starts at the
// quantile or the spike of the likeliest class, mostly a few steps off, and goes on by secants or, if they fail, by
// halves.
double NumericDistribution::quantile(Memberships members, size_t likeliest, double share) const {
  constexpr int kMostSecants = 10;
  const double step = grid_.step();
  double short_of = scale_->range.low - step;
  double reached = scale_->range.high;
  double next = part(likeliest).shape->quantile(share);
  if (part(likeliest).spike > 0.5) next = scale_->spike.value_or(next);
  double last = NAN;
  double last_gap = NAN;
  for (int tries = 0; reached - short_of > 1.5 * step; ++tries) {
    const bool inside = tries < kMostSecants && next > short_of - step && next < reached + step;
    const double value =
        grid_.nearest(std::min(std::max(inside ? next : short_of / 2 + reached / 2, short_of + step), reached - step));
    // The steps may be finer than doubles are.
    if (!(short_of < value && value < reached) && !inside) break;
    const double gap = share_up_to(members, value) - share;
    (gap >= 0 ? reached : short_of) = value;
    next = tries == 0 ? value - std::copysign(step, gap) : value - gap * (value - last) / (gap - last_gap);
    last = value;
    last_gap = gap;
  }
  return grid_.nearest_seen(reached);
}

Answer NumericDistribution::answer(Memberships members) const {
  Answer answer;
  answer.mean = mean(members);
  constexpr double kNegligible = 1e-6;
  std::vector<Membership> larger;
  std::copy_if(members.begin(), members.end(), std::back_inserter(larger),
               [](const Membership& member) { return member.share >= kNegligible; });
  const Label likeliest = std::max_element(larger.begin(), larger.end(), [](Membership a, Membership b) {
                            return a.share < b.share;
                          })->label;
  answer.quantiles.reserve(std::size(kAnswerQuantiles));
  for (const double share : kAnswerQuantiles) answer.quantiles.push_back(quantile(larger, likeliest, share));
  return answer;
}

double NumericDistribution::best_guess(Memberships members) const { return grid_.nearest_seen(mean(members)); }

// A value outside the range seen is drawn again, so that no age is negative and no percentage above 100.
double NumericDistribution::draw(size_t number, Random& random) const {
  constexpr int kMostTries = 8;
  if (scale_->spike && random.uniform() < part(number).spike) return *scale_->spike;
  double value = 0;
  for (int tries = 0; tries < kMostTries; ++tries) {
    value = grid_.nearest(BackgroundShape::draw(*part(number).shape, random));
    if (value >= scale_->range.low && value <= scale_->range.high) break;
  }
  return std::clamp(value, scale_->range.low, scale_->range.high);
}

}  // namespace sortal
