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

// The least value of the grid, within the range seen, that has this share at or below it.
double NumericDistribution::quantile(Memberships members, double share) const {
  constexpr double kNegligible = 1e-6;
  const auto reached = [&](double value) {
    double sum = 0;
    for (const auto& [k, weight] : members) {
      if (weight < kNegligible) continue;
      const double spike = value >= scale_->spike.value_or(INFINITY) ? spike_share(k) : 0;
      sum += weight * (spike + up_to(k, value + grid_.step() / 2));
    }
    return sum >= share;
  };
  double low = scale_->range.low;
  double high = scale_->range.high;
  // A mixture's quantile lies among those of its parts, which leaves nothing to search when the class is certain.
  if (form_ == Form::kByShape && !spike_) {
    std::swap(low, high);
    for (const auto& [k, weight] : members) {
      if (weight < kNegligible) continue;
      const double own = shapes_[k].quantile(share);
      low = std::min(low, grid_.nearest_seen(own - grid_.step()));
      high = std::max(high, grid_.nearest_seen(own + grid_.step()));
    }
  }
  if (reached(low)) return low;
  for (double middle = grid_.nearest(low / 2 + high / 2); low < middle && middle < high;
       middle = grid_.nearest(low / 2 + high / 2)) {
    (reached(middle) ? high : low) = middle;
  }
  return high;
}

Answer NumericDistribution::answer(Memberships members) const {
  Answer answer;
  answer.mean = mean(members);
  for (const double share : kAnswerQuantiles) answer.quantiles.push_back(quantile(members, share));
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
