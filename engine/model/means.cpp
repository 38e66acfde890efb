#include "engine/model/means.h"

#include <algorithm>
#include <cmath>

namespace sortal {
namespace {

constexpr int kBandBits = 8;

// In spreads.
double taken_by_squeeze(double standard) {
  if (!(std::abs(standard) > kLinearSpreads)) return 0;
  return std::copysign(kLinearSpreads * std::exp(log_squeeze(standard)), standard) - standard;
}

double most_taken(const NumericScale& scale) {
  return std::max(-taken_by_squeeze(scale.standard(scale.range.low)),
                  taken_by_squeeze(scale.standard(scale.range.high)));
}

std::vector<uint32_t> rows_with_far_cells(const Table& table, std::span<const RealFeature> features) {
  std::vector<uint32_t> rows;
  for (size_t number = 0; number < table.blocks().size(); ++number) {
    const Block& block = table.blocks()[number];
    std::vector<uint8_t> far(block.rows());
    for (const RealFeature& feature : features) {
      const float* cells = block.cells<float>(feature.offset);
      for (size_t row = 0; row < far.size(); ++row) far[row] |= std::abs(cells[row]) > float{kLinearSpreads} ? 1 : 0;
    }
    for (size_t row = 0; row < far.size(); ++row) {
      if (far[row] != 0) rows.push_back(table.first_row(number) + row);
    }
  }
  return rows;
}

// Sums must not depend on how processes share the rows, so their terms are rounded to a grid. One grid would lose the
// small terms beside the large, so each band of sizes has its own.
void sum_taken(const Block& block, std::span<const Share> shares, const RealFeature& feature, Collective& processes,
               ColumnSet& set) {
  const auto band_of = [](double size) { return size < 1 ? 0 : std::ilogb(size) / kBandBits; };
  const size_t bands = band_of(most_taken(*set.schema().columns()[feature.column].scale)) + 2;
  const double grid = Rounding::grid(std::ldexp(set.background.total.mass(0), kBandBits));
  std::vector<double> sums(set.statistics.classes() * bands);
  for (const auto& [row, k, share] : shares) {
    const double taken = taken_by_squeeze(block.number(feature, row));
    const int band = std::min(band_of(std::abs(taken)), static_cast<int>(bands) - 1);
    sums[k * bands + band] += Rounding::to_grid(std::ldexp(taken, -kBandBits * band) * share * block.weight(row), grid);
  }
  processes.sum(sums);
  for (size_t at = 0; at < sums.size(); ++at) {
    set.squeezed.classes.of(at / bands)[feature.column] +=
        std::ldexp(sums[at], kBandBits * static_cast<int>(at % bands));
  }
}

}  // namespace

void measure_squeeze(ColumnSet& set, const Shards& rows, std::span<const Label> labels, bool shared) {
  constexpr float kLeastShare = 1e-6F;
  std::vector<RealFeature> features;
  for (const Column& layout : set.schema().columns()) {
    if (layout.scale && most_taken(*layout.scale) > 0) features.push_back(set.schema().real()[layout.linear]);
  }
  if (features.empty()) return;
  const std::vector<uint32_t> numbers = rows_with_far_cells(rows.local(), features);
  Table far(rows.local().shared_schema());
  far.append(rows.local().gather(numbers, rows.workers()));
  std::vector<Share> shares;
  if (shared) shares = list_memberships(far, set.tables(), kLeastShare, rows.workers());
  for (uint32_t row = 0; !shared && row < numbers.size(); ++row) shares.push_back({row, labels[numbers[row]], 1});

  set.squeezed.classes = Statistics(set.statistics.classes(), set.structure.roles.size());
  for (const RealFeature& feature : features) sum_taken(far.blocks()[0], shares, feature, rows.processes(), set);
  set.squeezed.total = set.squeezed.classes.pooled();
}

double mean_apart_from_spike(const ColumnSet& set, size_t column, std::optional<size_t> k) {
  const Column& layout = set.schema().columns()[column];
  const double* sums = &set.sums(k)[set.schema().real()[layout.linear].slot];
  const double standard = sums[0] > 0 ? (sums[1] + set.squeezed.of(column, k)) / sums[0] : 0;
  return std::clamp(layout.scale->centre + layout.scale->spread * standard, layout.scale->range.low,
                    layout.scale->range.high);
}

double column_mean(const ColumnSet& set, size_t column, std::optional<size_t> k) {
  const Column& layout = set.schema().columns()[column];
  const double others = mean_apart_from_spike(set, column, k);
  if (!layout.scale->spike) return others;
  const double* flags = &set.sums(k)[set.schema().categorical()[layout.flag].slot];
  return std::lerp(others, *layout.scale->spike, flags[1] / flags[2]);
}

}  // namespace sortal
