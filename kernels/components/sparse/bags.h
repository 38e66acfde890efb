// A sparse matrix of counts: each class shares out a row's total among the items by a multinomial of its own.
#pragma once

#include "kernels/components/sparse/item_component.h"

namespace sortal {

std::shared_ptr<const ItemComponent> bags(const Schema& schema);

// The part of the length of a sparse column that no partition changes: for counts, each row's total, less the orders in
// which its items could have come. Every process calls it with its own rows.
double row_total_nats(const Table& table, const Rounding& rounding, Collective& processes);

}  // namespace sortal
