#include "engine/predict/numeric_distribution.h"

#include <algorithm>
#include <cmath>

#include "engine/model/means.h"

namespace sortal {
namespace {

constexpr double kLeastShare = 1e-15;

double inside_unit_interval(double share) { return std::clamp(share, kLeastShare, 1 - kLeastShare); }

const NumericScale& scale_in(const Column& layout) { return layout.scale.value(); }

}  // namespace

NumericDistribution::NumericDistribution(const ColumnSet& set, size_t column)
    : schema_(&set.schema()),
      layout_(&schema_->columns()[column]),
      scale_(&scale_in(*layout_)),
      form_(set.roles[column] == kBackground                            ? Form::kInBackground
            : layout_->codes[set.roles[column]].kind == CodeKind::kBins ? Form::kByBins
                                                                        : Form::kByShape),
      grid_(scale_->range),
      bins_(set, column, layout_->categories),
      background_(*scale_, set.background.columns[column].density) {
  if (scale_->spike) spike_.emplace(set, column, layout_->flag);
  edges_.push_back(0);
  for (const float cut : scale_->cuts) edges_.push_back(background_.up_to(scale_->value_of(cut)));
  edges_.push_back(1);
  for (size_t bin = 0; bin + 1 < edges_.size(); ++bin) {
    log_bin_shares_.push_back(std::log(std::max(edges_[bin + 1] - edges_[bin], kLeastShare)));
  }
  const Statistics& statistics = form_ == Form::kInBackground ? set.background.total : set.statistics;
  for (size_t k = 0; k < statistics.classes(); ++k) {
    if (form_ == Form::kByShape) {
      shapes_.emplace_back(*schema_, *layout_, layout_->codes[set.roles[column]].kind, statistics.of(k));
    }
    const double others =
        mean_apart_from_spike(set, column, form_ == Form::kInBackground ? std::nullopt : std::optional(k));
    means_.push_back(others + spike_share(k) * (scale_->spike.value_or(0) - others));
  }
}

void NumericDistribution::set_class(size_t k, double mean, double deviation) {
  shapes_[k].set_normal(mean, deviation);
  means_[k] = shapes_[k].normal_mean();
}

double NumericDistribution::spike_share(size_t k) const {
  if (!spike_) return 0;
  return form_ == Form::kByBins ? bins_.probability(k, scale_->bins() - 1) : spike_->probability(k, 1);
}

StandardCell NumericDistribution::standard_cell(const Block& block, size_t row) const {
  return {block.number(schema_->real()[layout_->linear], row),
          scale_->has_log ? block.number(schema_->real()[layout_->logarithm], row) : 0};
}

double NumericDistribution::value(const Block& block, size_t row) const {
  const StandardCell cell = standard_cell(block, row);
  if (std::isnan(cell.linear)) return bins_.code(block, row) == scale_->bins() ? NAN : scale_->spike.value_or(NAN);
  return grid_.nearest(scale_->value_of(cell.linear));
}

double NumericDistribution::common_part(const Block& block, size_t row) const {
  const StandardCell cell = standard_cell(block, row);
  if (std::isnan(cell.linear)) {
    return form_ == Form::kInBackground && bins_.code(block, row) < scale_->bins() ? std::log(spike_share(0)) : 0;
  }
  if (form_ == Form::kByShape) return shapes_[0].common_part(cell);
  const double in_background = background_.log_probability(cell.linear, cell.logarithm);
  if (form_ == Form::kByBins) return in_background - log_bin_shares_[bins_.code(block, row)];
  return spike_ ? in_background + std::log1p(-spike_share(0)) : in_background;
}

void NumericDistribution::add_common_parts(const Block& block, std::span<double> log_probabilities) const {
  for (size_t row = 0; row < block.rows(); ++row) log_probabilities[row] += common_part(block, row);
}

double NumericDistribution::surprise(const Block& block, size_t row, std::span<const double> log_shares,
                                     Memberships members) const {
  const double common = common_part(block, row);
  if (form_ == Form::kInBackground) return -common;
  if (form_ == Form::kByBins) return bins_.surprise(block, row, log_shares, members) - common;
  const StandardCell cell = standard_cell(block, row);
  if (spike_ && std::isnan(cell.linear)) return spike_->surprise(block, row, log_shares, members);
  // One far number can rule out a class that the rest of the row favours, so every class is looked at.
  double top = -INFINITY;
  double sum = 0;
  for (size_t k = 0; k < shapes_.size(); ++k) {
    const double without = log_shares[k] - shapes_[k].class_part(cell) - (spike_ ? std::log1p(-spike_share(k)) : 0);
    if (without > top) {
      sum = sum * std::exp(top - without) + 1;
      top = without;
    } else if (without > top - 20) {
      sum += std::exp(without - top);
    }
  }
  return top + std::log(sum) - common;
}

double NumericDistribution::up_to(size_t k, double value) const {
  if (form_ != Form::kByBins)
    return (1 - spike_share(k)) * (shapes_.empty() ? background_.up_to(value) : shapes_[k].up_to(value));
  const double share = background_.up_to(value);
  const size_t bin = std::upper_bound(edges_.begin() + 1, edges_.end() - 1, share) - edges_.begin() - 1;
  const double within = (share - edges_[bin]) / std::max(edges_[bin + 1] - edges_[bin], kLeastShare);
  return bins_.below(k, bin) + bins_.probability(k, bin) * within;
}

double NumericDistribution::mean(Memberships members) const {
  if (form_ == Form::kInBackground) return means_[0];
  double sum = 0;
  for (const auto& [k, share] : members) sum += share * means_[k];
  return sum;
}

double NumericDistribution::share_up_to(Memberships members, double value) const {
  double sum = 0;
  for (const auto& [k, weight] : members) {
    const double spike = value >= scale_->spike.value_or(INFINITY) ? spike_share(k) : 0;
    sum += weight * (spike + up_to(k, value + grid_.step() / 2));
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
  double next = shapes_.empty() ? background_.quantile(share) : shapes_[likeliest].quantile(share);
  if (spike_share(likeliest) > 0.5) next = scale_->spike.value_or(next);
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

double NumericDistribution::draw_apart_from_spike(size_t k, Random& random) const {
  double share = random.uniform();
  if (form_ == Form::kByBins) {
    const size_t bins = edges_.size() - 1;
    const double place = random.uniform() * bins_.below(k, bins);
    size_t bin = 0;
    while (bin + 1 < bins && bins_.below(k, bin + 1) <= place) ++bin;
    share = edges_[bin] + share * (edges_[bin + 1] - edges_[bin]);
  }
  return shapes_.empty() ? background_.quantile(share) : shapes_[k].quantile(inside_unit_interval(share));
}

// A value outside the range seen is drawn again, so that no age is negative and no percentage above 100.
double NumericDistribution::draw(size_t k, Random& random) const {
  constexpr int kMostTries = 8;
  if (scale_->spike && random.uniform() < spike_share(k)) return *scale_->spike;
  double value = 0;
  for (int tries = 0; tries < kMostTries; ++tries) {
    value = grid_.nearest(draw_apart_from_spike(k, random));
    if (value >= scale_->range.low && value <= scale_->range.high) break;
  }
  return std::clamp(value, scale_->range.low, scale_->range.high);
}

}  // namespace sortal
