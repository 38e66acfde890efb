#include "engine/decide/diagram/factor.h"

#include <algorithm>
#include <functional>
#include <limits>

namespace sortal::decide {
namespace {

constexpr size_t kSweepBlock = 512;

const Axis* find_axis(const Axes& axes, int node) {
  const auto found = std::find_if(axes.begin(), axes.end(), [&](const Axis& axis) { return axis.node == node; });
  return found == axes.end() ? nullptr : &*found;
}

size_t stride_in(const Axes& axes, int node) {
  const Axis* axis = find_axis(axes, node);
  return axis ? axis->stride : 0;
}

Axes with_strides(Axes axes) {
  size_t stride = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= axis->size, ++axis) axis->stride = stride;
  return axes;
}

// A sweep visits all combinations of values in blocks. Nodes often have two values, so a block spans several axes,
// which keeps the inner loops long. Both lists have their fastest axis first.
struct SweepOrder {
  Axes inner;
  Axes outer;
  size_t block = 1;
};

// Follows the largest table through memory, and meets each of its cells only once.
SweepOrder sweep_order(const std::vector<Factor>& factors, const Axes& result) {
  const Axes* largest = &result;
  for (const Factor& factor : factors) {
    if (cell_count(factor.axes()) > cell_count(*largest)) largest = &factor.axes();
  }
  Axes others = axes_of(factors);
  for (const Axis& axis : result) {
    if (!find_axis(others, axis.node)) others.push_back(axis);
  }
  std::erase_if(others, [&](const Axis& axis) { return find_axis(*largest, axis.node); });
  SweepOrder order;
  const auto place = [&](const Axis& axis) {
    const bool fits = order.outer.empty() && (order.block == 1 || order.block * axis.size <= kSweepBlock);
    (fits ? order.inner : order.outer).push_back(axis);
    if (fits) order.block *= axis.size;
  };
  std::for_each(largest->rbegin(), largest->rend(), place);
  const auto own = static_cast<ptrdiff_t>(order.outer.size());
  std::for_each(others.begin(), others.end(), place);
  std::rotate(order.outer.begin(), order.outer.begin() + own, order.outer.end());
  return order;
}

// Where one table's cells lie in a sweep.
struct Cursor {
  enum class Layout { kConstant, kContiguous, kScattered };

  Cursor(const Axes& axes, const SweepOrder& order) {
    offsets.reserve(order.block);
    for (const Axis& axis : order.inner) {
      const size_t stride = stride_in(axes, axis.node);
      const size_t run = offsets.size();
      for (size_t i = run; i < run * axis.size; ++i) offsets.push_back(offsets[i - run] + stride);
    }
    for (const Axis& axis : order.outer) strides.push_back(stride_in(axes, axis.node));
    for (size_t i = 0; i < offsets.size() && layout == Layout::kContiguous; ++i) {
      if (offsets[i] != i) layout = Layout::kScattered;
    }
    if (offsets.back() == 0) layout = Layout::kConstant;
  }

  Layout layout = Layout::kContiguous;
  std::vector<size_t> offsets{0};  // Within a block.
  std::vector<size_t> strides;     // For each outer axis.
  size_t base = 0;
};

bool next_block(const Axes& outer, std::vector<size_t>& position, std::vector<Cursor>& cursors) {
  for (size_t axis = 0; axis < outer.size(); ++axis) {
    const bool wraps = ++position[axis] == outer[axis].size;
    for (Cursor& cursor : cursors) cursor.base += cursor.strides[axis] * (wraps ? 1 - outer[axis].size : 1);
    if (!wraps) return true;
    position[axis] = 0;
  }
  return false;
}

template <class Combine>
void combine_block(const double* cells, const Cursor& cursor, std::vector<double>& block, Combine combine) {
  if (cursor.layout == Cursor::Layout::kContiguous) {
    for (size_t i = 0; i < block.size(); ++i) block[i] = combine(block[i], cells[i]);
  } else if (cursor.layout == Cursor::Layout::kScattered) {
    for (size_t i = 0; i < block.size(); ++i) block[i] = combine(block[i], cells[cursor.offsets[i]]);
  }
}

template <class Reduce>
void reduce_block(std::vector<double>& block, const Cursor& cursor, double* cells, Reduce reduce) {
  if (cursor.layout == Cursor::Layout::kContiguous) {
    for (size_t i = 0; i < block.size(); ++i) cells[i] = reduce(cells[i], block[i]);
  } else if (cursor.layout == Cursor::Layout::kScattered) {
    for (size_t i = 0; i < block.size(); ++i) cells[cursor.offsets[i]] = reduce(cells[cursor.offsets[i]], block[i]);
  } else {
    // Folding in halves vectorises, where a running total would not.
    for (size_t left = block.size(); left > 1; left -= left / 2) {
      const double* upper = block.data() + (left - left / 2);
      for (size_t i = 0; i < left / 2; ++i) block[i] = reduce(block[i], upper[i]);
    }
    *cells = reduce(*cells, block[0]);
  }
}

template <class Combine, class Reduce>
Factor sweep(const std::vector<Factor>& factors, const Axes& kept, Combine combine, double combine_identity,
             Reduce reduce, double reduce_identity) {
  const Axes result = with_strides(kept);
  const SweepOrder order = sweep_order(factors, result);
  std::vector<Cursor> cursors;
  cursors.reserve(factors.size() + 1);
  for (const Factor& factor : factors) cursors.emplace_back(factor.axes(), order);
  const Cursor& output = cursors.emplace_back(result, order);
  std::vector<double> cells(static_cast<size_t>(cell_count(result)), reduce_identity);
  std::vector<double> block(order.block);
  std::vector<size_t> position(order.outer.size());
  do {
    double common = combine_identity;
    for (size_t i = 0; i < factors.size(); ++i) {
      if (cursors[i].layout == Cursor::Layout::kConstant) common = combine(common, factors[i].cells()[cursors[i].base]);
    }
    if (common == reduce_identity) continue;  // An impossible block adds nothing.
    std::fill(block.begin(), block.end(), common);
    for (size_t i = 0; i < factors.size(); ++i) {
      combine_block(factors[i].cells() + cursors[i].base, cursors[i], block, combine);
    }
    reduce_block(block, output, cells.data() + output.base, reduce);
  } while (next_block(order.outer, position, cursors));
  return {result, std::move(cells)};
}

}  // namespace

double cell_count(const Axes& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.size);
  return count;
}

bool next_combination(const Axes& axes, Assignment& assignment) {
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (++assignment[axis->node] < static_cast<int>(axis->size)) return true;
    assignment[axis->node] = 0;
  }
  return false;
}

Factor::Factor(Axes axes, std::vector<double> cells) : axes_(with_strides(std::move(axes))) {
  const auto owner = std::make_shared<const std::vector<double>>(std::move(cells));
  cells_ = std::shared_ptr<const double>(owner, owner->data());
}

bool Factor::within(const Axes& axes) const {
  return std::all_of(axes_.begin(), axes_.end(), [&](const Axis& axis) { return find_axis(axes, axis.node); });
}

size_t Factor::offset(const Assignment& assignment) const {
  size_t offset = 0;
  for (const Axis& axis : axes_) offset += std::max(assignment[axis.node], 0) * axis.stride;
  return offset;
}

Factor Factor::slice(const Assignment& assignment) const {
  Factor part = *this;
  std::erase_if(part.axes_, [&](const Axis& axis) { return assignment[axis.node] != kUnset; });
  if (cells_) part.cells_ = std::shared_ptr<const double>(cells_, cells() + offset(assignment));
  return part;
}

Factor Factor::slice(int node, int value) const {
  Factor part = *this;
  std::erase_if(part.axes_, [&](const Axis& axis) { return axis.node == node; });
  if (cells_) part.cells_ = std::shared_ptr<const double>(cells_, cells() + value * stride_in(axes_, node));
  return part;
}

Axes axes_of(const std::vector<Factor>& factors, int except) {
  Axes axes;
  for (const Factor& factor : factors) axes.insert(axes.end(), factor.axes().begin(), factor.axes().end());
  std::erase_if(axes, [&](const Axis& axis) { return axis.node == except; });
  std::sort(axes.begin(), axes.end(), [](const Axis& a, const Axis& b) { return a.node < b.node; });
  axes.erase(std::unique(axes.begin(), axes.end(), [](const Axis& a, const Axis& b) { return a.node == b.node; }),
             axes.end());
  return axes;
}

Factor sum_of_products(const std::vector<Factor>& factors, const Axes& kept) {
  return sweep(factors, kept, std::multiplies<>(), 1.0, std::plus<>(), 0.0);
}

Factor max_of_sums(const std::vector<Factor>& factors, const Axes& kept) {
  const auto larger = [](double a, double b) { return a > b ? a : b; };
  return sweep(factors, kept, std::plus<>(), 0.0, larger, -std::numeric_limits<double>::infinity());
}

}  // namespace sortal::decide
