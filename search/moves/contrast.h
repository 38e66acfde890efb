// The strongest dependence among the columns within one class, found by power iteration on their correlations.
// Within a true class the columns are independent, so this tells in a few cheap passes whether a split can pay.
#pragma once

#include "kernels/base/random.h"
#include "kernels/base/statistics.h"
#include "kernels/mixture.h"
#include "kernels/rows/table.h"

namespace sortal {

struct Contrast {
  // The largest eigenvalue, in size, of the correlation matrix with each column's own block taken out.
  double strength = 0;
  double chance = 0;  // What independent columns would seldom exceed.
  // Whether the mean squared eigenvalue is beyond chance. Many small classes show in that before they show above.
  bool diffuse = false;
  Statistics halves;  // The class as two that differ along the eigenvector.
};

inline constexpr int kContrastPasses = 4;

// `sums` are the statistics of all the table's rows. Only the columns that are coded by class, each on its own,
// take part. The halves have the table's sums alone.
Contrast strongest_contrast(const Table& table, std::span<const double> sums, const Structure& structure,
                            const Rounding& rounding, Random random);

}  // namespace sortal
