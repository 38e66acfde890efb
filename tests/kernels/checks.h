// What the kernels' tests share: a loop over SIMD targets, comparisons of arrays, and tables of awkward shapes.
#pragma once

#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "kernels/simd/passes.h"
#include "kernels/simd/simd_target.h"
#include "tests/support/random_tables.h"

namespace sortal::testing {

template <class Check>
void on_every_target(Check check) {
  struct Restore {
    ~Restore() { use_simd_target(""); }
  } const restore;
  for (const std::string& target : simd_targets()) {
    INFO("target " << target);
    use_simd_target(target);
    check();
  }
}

// The largest difference, each taken relative to the truth where that is above 1. NaN must meet NaN.
template <class Found, class Truth>
double worst_error(const Found& found, const Truth& truth) {
  if (found.size() != truth.size()) return INFINITY;
  double worst = 0;
  for (size_t i = 0; i < truth.size(); ++i) {
    const double value = found[i];
    const double expected = truth[i];
    if (std::isnan(value) != std::isnan(expected)) return INFINITY;
    worst = std::max(worst, std::abs(value - expected) / std::max(1.0, std::abs(expected)));
  }
  return worst;
}

// The parts of a column's lengths by class that no partition changes.
inline std::vector<double> fixed_nats(const ColumnBackground& column) {
  return {column.linear_nats, column.logarithm_nats, column.factorial_nats, column.within_bins_nats};
}

inline const std::vector<Numbers> kEveryKindOfNumber = {Numbers::kNormal, Numbers::kPositive, Numbers::kCounts,
                                                        Numbers::kMostlyZero};

// A random table with its planted classes counted.
struct Counted {
  explicit Counted(const TableShape& shape, const std::vector<size_t>& block_rows = {})
      : plain(random_table(shape)),
        table(plain.pack(block_rows)),
        background(background_of(table)),
        statistics(count_rows(table, plain.labels, shape.classes, background.rounding)) {}

  const Schema& schema() const { return table.schema(); }

  // Each column takes its codes, and the background, in turn as `turn` rises.
  Structure structure(size_t turn) const {
    Structure structure = paper_structure(table.shared_schema());
    for (size_t column = 0; column < structure.roles.size(); ++column) {
      const std::span<const int32_t> codes = structure.choices(column);
      const bool numeric = schema().columns()[column].scale.has_value();
      const size_t choice = (turn + column) % (numeric ? codes.size() + 1 : 5);
      structure.roles[column] = choice == codes.size() ? kBackground : codes[numeric ? choice : 0];
    }
    return structure;
  }

  PlainTable plain;
  Table table;
  Background background;
  Statistics statistics;
};

}  // namespace sortal::testing
