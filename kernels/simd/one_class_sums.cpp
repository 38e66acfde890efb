#include "kernels/simd/one_class_sums.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/one_class_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Both loops run on into the block's padding, which is zeros.
size_t count_code(const uint8_t* codes, size_t rows, uint8_t code) {
  const hn::CappedTag<uint8_t, kTileRows> d;
  size_t count = 0;
  size_t row = 0;
  HWY_UNROLL(4)
  for (; row < rows; row += hn::Lanes(d)) count += hn::CountTrue(d, hn::LoadU(d, codes + row) == hn::Set(d, code));
  return count - (code == 0 ? row - rows : 0);
}

void sum_numbers(const float* cells, size_t rows, double grid, double* sums) {
  const hn::CappedTag<double, 8> d;
  const hn::Rebind<float, decltype(d)> floats;
  const auto grids = hn::Set(d, grid);
  auto linear = hn::Zero(d);
  auto squares = hn::Zero(d);
  size_t missing = 0;
  for (size_t row = 0; row < rows; row += hn::Lanes(d)) {
    const auto numbers = hn::PromoteTo(d, hn::LoadU(floats, cells + row));
    const auto z = hn::IfThenZeroElse(hn::IsNaN(numbers), numbers);
    missing += hn::CountTrue(d, hn::IsNaN(numbers));
    linear += (z + grids) - grids;
    squares += (z * z + grids) - grids;
  }
  sums[0] += static_cast<double>(rows - missing);
  sums[1] += hn::GetLane(hn::SumOfLanes(d, linear));
  sums[2] += hn::GetLane(hn::SumOfLanes(d, squares));
}

void add_block_to_class(const Block& block, const Rounding& rounding, double* sums) {
  const Schema& schema = block.schema();
  sums[0] += static_cast<double>(block.rows());
  for (const CategoricalFeature& feature : schema.categorical()) {
    for (uint32_t value = 0; value < feature.values; ++value) {
      const auto count = static_cast<double>(count_code(block.cells<uint8_t>(feature.offset), block.rows(), value));
      sums[feature.slot + value] += count;
      sums[feature.slot + feature.values] += count;
    }
  }
  for (size_t number = 0; number < schema.real().size(); ++number) {
    const RealFeature& feature = schema.real()[number];
    sum_numbers(block.cells<float>(feature.offset), block.rows(), rounding.real[number], sums + feature.slot);
  }
}

}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(add_block_to_class);

std::optional<Statistics> sum_as_one_class(const Table& table, const Rounding& rounding, const Workers& workers) {
  constexpr size_t kMostSlotsAFeature = 24;
  const Schema& schema = table.schema();
  const std::vector<CategoricalFeature>& features = schema.categorical();
  if (table.weighted() || schema.slots() > kMostSlotsAFeature * (features.size() + schema.real().size()) ||
      std::any_of(features.begin(), features.end(), [](const CategoricalFeature& one) { return one.wide(); })) {
    return {};
  }
  const Workers crew = workers.for_items(table.rows() * schema.slots() / kTileRows);
  std::vector<Statistics> sums(crew.count, Statistics(1, schema.slots()));
  crew.loop(table.blocks().size(), crew.count, [&](size_t number, int worker) {
    HWY_DYNAMIC_DISPATCH(add_block_to_class)(table.blocks()[number], rounding, sums[worker].of(0).data());
  });
  for (int worker = 1; worker < crew.count; ++worker) sums[0].add(0, sums[worker].of(0));
  return std::move(sums[0]);
}

}  // namespace sortal
#endif
