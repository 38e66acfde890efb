#include "kernels/row_mover.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/base/special_functions.h"
#include "kernels/families.h"

namespace sortal {

RowMover::RowMover(const Schema& schema, const Roles& roles, const Rounding& rounding)
    : schema_(&schema),
      rounding_(&rounding),
      terms_(schema, roles),
      cells_(schema.categorical().size() + 1),
      numbers_(schema.real().size()) {
  std::vector<uint8_t> in_use(schema.categorical().size());
  features_.reserve(in_use.size());
  for (const uint32_t feature : terms_.categorical) {
    in_use[feature] = 1;
    features_.push_back(schema.categorical()[feature]);
  }
  for (size_t feature = 0; feature < in_use.size(); ++feature) {
    if (in_use[feature] == 0) features_.push_back(schema.categorical()[feature]);
  }
}

void RowMover::hold(const Block& block, size_t row, double weight) {
  weight_ = Rounding::to_grid(weight, rounding_->counts);
  size_t count = 0;
  const auto take = [&](size_t from, size_t to) {
    for (size_t i = from; i < to; ++i) {
      const CategoricalFeature& feature = features_[i];
      const uint32_t code = block.code(feature, row);
      cells_[count] = {feature.slot + code, feature.slot + feature.values};
      count += code < feature.values ? 1 : 0;
    }
    return count;
  };
  cells_in_use_ = take(0, terms_.categorical.size());
  cell_count_ = take(terms_.categorical.size(), features_.size());
  for (size_t feature = 0; feature < numbers_.size(); ++feature)
    numbers_[feature] = block.number(schema_->real()[feature], row);
}

double RowMover::categorical_nats(std::span<const double> sums, double without) {
  const double* prior = schema_->prior().data();
  // A few copies are a product of equation 10, with one logarithm for as many factors as a double can hold.
  constexpr double kFewCopies = 4;
  if (weight_ <= kFewCopies && weight_ == std::floor(weight_)) {
    constexpr size_t kFactors = 16;
    double nats = 0;
    for (int copy = 0; copy < static_cast<int>(weight_); ++copy) {
      const double shift = copy - without;
      double ratio = 1;
      for (size_t start = 0; start < cells_in_use_; start += kFactors) {
        double counts = 1;
        double totals = 1;
        for (size_t i = start; i < std::min(start + kFactors, cells_in_use_); ++i) {
          counts *= sums[cells_[i].slot] + (0.5 + shift);
          totals *= sums[cells_[i].all] + (prior[cells_[i].all] + shift);
        }
        if (ratio > 1e50) nats += std::log(std::exchange(ratio, 1));
        ratio *= totals / counts;
      }
      nats += std::log(ratio);
    }
    return nats;
  }
  while (signs_.size() < 4 * cells_in_use_) {
    signs_.insert(signs_.end(), {1, -1, -1, 1});
    extras_.insert(extras_.end(), 4, 0);
  }
  arguments_.resize(signs_.size());
  for (size_t i = 0; i < cells_in_use_; ++i) {
    arguments_[4 * i] = arguments_[4 * i + 1] = sums[cells_[i].slot] - without + 0.5;
    arguments_[4 * i + 2] = arguments_[4 * i + 3] = sums[cells_[i].all] - without + prior[cells_[i].all];
    extras_[4 * i + 1] = extras_[4 * i + 3] = weight_;
  }
  return weighted_log_gamma(arguments_.data(), extras_.data(), std::span(signs_).first(4 * cells_in_use_));
}

double RowMover::nats_in(std::span<const double> sums, bool member) {
  double nats = categorical_nats(sums, member ? weight_ : 0);
  const double sign = member ? -1 : 1;
  for (const Term& term : terms_.real) {
    if (std::isnan(numbers_[term.feature])) continue;
    const double* before = &sums[schema_->real()[term.feature].slot];
    double after[] = {before[0], before[1], before[2]};
    add_real(term.feature, sign, after);
    nats += sign * (real_term_nats(*schema_, term, after) - real_term_nats(*schema_, term, before));
  }
  return nats;
}

void RowMover::add_real(uint32_t feature, double sign, double* sums) const {
  const double z = numbers_[feature];
  sums[0] += sign * weight_;
  sums[1] += sign * Rounding::to_grid(weight_ * z, rounding_->real[feature]);
  sums[2] += sign * Rounding::to_grid(weight_ * z * z, rounding_->real[feature]);
}

void RowMover::add_to(std::span<double> sums, double sign) const {
  const double change = sign * weight_;
  sums[0] += change;
  for (size_t i = 0; i < cell_count_; ++i) {
    sums[cells_[i].slot] += change;
    sums[cells_[i].all] += change;
  }
  for (uint32_t feature = 0; feature < numbers_.size(); ++feature) {
    if (!std::isnan(numbers_[feature])) add_real(feature, sign, &sums[schema_->real()[feature].slot]);
  }
}

}  // namespace sortal
