#include "kernels/row_mover.h"

#include <cassert>
#include <cmath>

#include "kernels/components/categories.h"

namespace sortal {

RowMover::RowMover(Structure structure, const Rounding& rounding)
    : structure_(std::move(structure)), rounding_(&rounding), used_(structure_.in_use()) {
  assert(!structure_.has_own_sums());
  for (size_t i = 0; i < used_.size(); ++i)
    only_categories_ =
        only_categories_ &&
        (used_[i].empty() || dynamic_cast<const Categories*>(structure_.components()[i].get()) != nullptr);
}

void RowMover::hold(const Block& block, size_t row) {
  const Schema& schema = structure_.schema();
  block_ = &block;
  row_ = row;
  weight_ = Rounding::to_grid(block.weight(row), rounding_->counts);
  addends_.resize(1 + 2 * schema.categorical().size() + 3 * schema.real().size());
  Addend* next = addends_.data();
  *next++ = {0, weight_};
  for (const CategoricalFeature& feature : schema.categorical()) {
    const uint32_t code = block.code(feature, row);
    if (code == feature.values) continue;
    *next++ = {feature.slot + code, weight_};
    *next++ = {feature.slot + feature.values, weight_};
  }
  for (size_t number = 0; number < schema.real().size(); ++number) {
    const RealFeature& feature = schema.real()[number];
    const double z = block.number(feature, row);
    if (std::isnan(z)) continue;
    *next++ = {feature.slot, weight_};
    *next++ = {feature.slot + 1, Rounding::to_grid(weight_ * z, rounding_->real[number])};
    *next++ = {feature.slot + 2, Rounding::to_grid(weight_ * z * z, rounding_->real[number])};
  }
  addends_.resize(next - addends_.data());
}

// Sums on a grid are exact, so taking the row out and putting it back leaves no trace.
double RowMover::nats_in(std::span<double> sums, bool member) {
  if (!only_categories_) {
    with_.assign(sums.begin(), sums.end());
    if (!member) add_to(with_, 1);
  }
  if (member) add_to(sums, -1);
  double nats = 0;
  for (size_t i = 0; i < used_.size(); ++i) {
    if (!used_[i].empty())
      nats += structure_.components()[i]->row_nats({sums.data(), nullptr}, {with_.data(), nullptr}, used_[i], *block_,
                                                   row_, weight_);
  }
  if (member) add_to(sums, 1);
  return nats;
}

void RowMover::add_to(std::span<double> sums, double sign) const {
  for (const auto [slot, value] : addends_) sums[slot] += sign * value;
  assert(sums[0] >= 0);
}

}  // namespace sortal
