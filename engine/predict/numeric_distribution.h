// A numeric column in each part: its spike, if it has one, and the shape of its other values.
#pragma once

#include <memory>
#include <vector>

#include "engine/predict/column_distribution.h"
#include "engine/predict/number_grid.h"

namespace sortal {

class NumericDistribution final : public ColumnDistribution {
 public:
  struct Part {
    double spike = 0;
    std::shared_ptr<const NumericShape> shape;
    double mean = 0;  // Of the values apart from the spike.
  };

  NumericDistribution(std::span<const PartSource> parts, size_t column);

  const Part& part(size_t number) const { return parts_[parts_.size() == 1 ? 0 : number]; }
  const NumberGrid& grid() const { return grid_; }

  std::unique_ptr<ColumnDistribution> copy() const override { return std::make_unique<NumericDistribution>(*this); }
  void set_part(size_t part, Marginal marginal) override;
  double value(const Block& block, size_t row) const override;
  double surprise(const Block& block, size_t row, std::span<const double> log_shares,
                  Memberships members) const override;
  Answer answer(Memberships members) const override;
  double best_guess(Memberships members) const override;
  double draw(size_t number, Random& random) const override;

  // Of a cell in one part; 0 if it is missing.
  double log_probability(size_t number, const Block& block, size_t row) const;

 private:
  double mean(Memberships members) const;
  double share_up_to(Memberships members, double value) const;
  double quantile(Memberships members, size_t likeliest, double share) const;

  const Schema* schema_;
  const Column* layout_;
  const NumericScale* scale_;
  NumberGrid grid_;
  std::vector<Part> parts_;  // Or one for all.
};

}  // namespace sortal
