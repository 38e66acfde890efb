// A categorical column in each part.
#pragma once

#include "engine/predict/column_distribution.h"

namespace sortal {

class CategoricalDistribution final : public ColumnDistribution {
 public:
  CategoricalDistribution(std::span<const PartSource> parts, size_t column, bool ordered = false);

  uint32_t code(const Block& block, size_t row) const { return block.code(feature_, row); }
  double probability(size_t k, size_t code) const { return below(k, code + 1) - below(k, code); }
  // The probability of all the codes below this one.
  double below(size_t k, size_t code) const { return cumulative_[k * class_stride_ + code]; }

  std::unique_ptr<ColumnDistribution> copy() const override { return std::make_unique<CategoricalDistribution>(*this); }
  void set_part(size_t k, Marginal marginal) override;
  double value(const Block& block, size_t row) const override;
  double surprise(const Block& block, size_t row, std::span<const double> log_shares,
                  Memberships members) const override;
  Answer answer(Memberships members) const override;
  double best_guess(Memberships members) const override;
  double draw(size_t k, Random& random) const override;

 private:
  // A class's most probable value, and its lead in probability over the next.
  struct Mode {
    size_t code = 0;
    double lead = 0;
  };
  Mode mode_of(size_t k) const;

  CategoricalFeature feature_;
  std::span<const uint32_t> ranks_;  // Empty unless the order is real.
  size_t class_stride_;              // 0 in the background, where all classes share one distribution.
  std::vector<double> cumulative_;
  std::vector<Mode> modes_;  // For each class, or one for all.
};

}  // namespace sortal
