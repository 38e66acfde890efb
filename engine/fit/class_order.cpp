#include "engine/fit/class_order.h"

#include <algorithm>
#include <numeric>

#include "engine/table/agreement.h"

namespace sortal {
namespace {

// Tiny classes tie by chance, and such a table's results should not change when its rows are shuffled.
constexpr double kFewestRowsOrderedByPlace = 10;

std::vector<uint64_t> first_rows_of_classes(const FitResult& result, const Shards& rows) {
  std::vector<uint64_t> own(result.model.classes(), UINT64_MAX);
  for (size_t row = 0, left = own.size(); row < result.labels.size() && left > 0; ++row) {
    if (own[result.labels[row]] != UINT64_MAX) continue;
    own[result.labels[row]] = rows.first_row() + row;
    --left;
  }
  std::vector<uint64_t> first = own;
  for (const std::vector<uint64_t>& other : gather_values(rows.processes(), own)) {
    for (size_t k = 0; k < first.size(); ++k) first[k] = std::min(first[k], other[k]);
  }
  return first;
}

}  // namespace

void reorder_classes(FitResult& result, std::span<const Label> order) {
  if (!result.model.is_joined()) result.search.reorder_levels(order);
  if (std::is_sorted(order.begin(), order.end())) return;
  const std::vector<Label> places = places_in(order);
  result.model.reorder(order);
  result.labelled = result.labelled.select(order);
  for (Label& label : result.labels) label = places[label];
  for (Label& label : result.search.class_of) label = places[label];
  for (NotableRows::Row& row : result.notable.rows) row.label = places[row.label];
  for (Label& label : result.sample.labels) label = places[label];
  if (result.far_squares.classes() > 0) result.far_squares = result.far_squares.select(order);
}

void order_equal_classes(FitResult& result, const Shards& rows) {
  const Statistics& classes = result.model.shaping.statistics;
  const double row = std::min(result.model.mass() / static_cast<double>(rows.rows()), 1.0);
  std::vector<Label> order(classes.classes());
  std::iota(order.begin(), order.end(), 0);
  std::vector<uint64_t> first_rows;
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::find_if(first + 1, order.end(), [&](Label k) {
      return result.labelled.mass(k) != result.labelled.mass(*first) ||
             classes.mass(*first) - classes.mass(k) >= row / 2;
    });
    if (result.labelled.mass(*first) < kFewestRowsOrderedByPlace * row) {
      std::stable_sort(first, end, [&](Label a, Label b) {
        return std::ranges::lexicographical_compare(result.labelled.of(a), result.labelled.of(b));
      });
    } else if (end - first > 1) {
      if (first_rows.empty()) first_rows = first_rows_of_classes(result, rows);
      std::stable_sort(first, end, [&](Label a, Label b) { return first_rows[a] < first_rows[b]; });
    }
    first = end;
  }
  reorder_classes(result, order);
}

}  // namespace sortal
