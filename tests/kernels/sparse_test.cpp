// The laws of a sparse column, for counts and for sites.
#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <numeric>

#include "kernels/components/sparse/item_component.h"
#include "kernels/rows/shards.h"

namespace sortal::testing {
namespace {

constexpr size_t kSparseRows = 200;
constexpr size_t kSparseClasses = 70;
constexpr uint32_t kSparsePatterns = 50;
constexpr uint32_t kItemsOfAPattern = 3;

Table sparse_table(SparseLayout::Kind kind) {
  const bool of_sites = kind == SparseLayout::Kind::kSites;
  Random random(1);
  auto layout = std::make_shared<SparseLayout>();
  layout->kind = kind;
  layout->cells_in_a_row = layout->mean_total = 10;
  layout->largest_count = 3;
  for (uint32_t item = 0; item < kSparsePatterns * kItemsOfAPattern; ++item) {
    layout->levels.push_back(random.below(6));
    if (!of_sites) continue;
    layout->pattern_of.push_back(item / kItemsOfAPattern);
    if (item % kItemsOfAPattern != 0) continue;
    layout->first_items.push_back(item);
    layout->copies.push_back(1 + random.below(3));
  }
  if (of_sites) layout->first_items.push_back(layout->items());

  std::vector<SparseCell> cells;
  std::vector<uint64_t> ends;
  for (size_t row = 0; row < kSparseRows; ++row, ends.push_back(cells.size())) {
    bool in_gap = false;
    for (uint32_t first = 0; first < layout->items(); first += kItemsOfAPattern) {
      if (of_sites && random.below(20) == 0) cells.push_back({first, (in_gap = !in_gap) ? 1.0F : -1.0F});
      if (in_gap || random.below(2 + first / 10) != 0) continue;
      cells.push_back({static_cast<uint32_t>(first + 1 + random.below(2)), of_sites ? 1 : 1.0F + random.below(3)});
    }
  }
  auto schema = std::make_shared<Schema>();
  schema->add_sparse(layout);
  Block block(*schema, kSparseRows);
  block.set_sparse({std::move(cells), ends});
  Table table(schema);
  table.append(std::move(block));
  return table;
}

Table one_row_of(const Table& table, uint32_t row) {
  Table one(table.shared_schema());
  one.append(table.gather({&row, 1}));
  return one;
}

TEST_CASE("a sparse column keeps the laws of a component") {
  const auto kind = GENERATE(SparseLayout::Kind::kCounts, SparseLayout::Kind::kSites);
  const size_t lean = GENERATE(0, 1, 2);
  const Table table = sparse_table(kind);
  Collective alone;
  const Shards rows(table, alone, 1);
  const Structure structure =
      basic_structure(table.shared_schema()).with(item_component(table.schema())->with_prior({true, lean, 0.25}));
  std::vector<Label> labels(kSparseRows);
  for (size_t row = 0; row < kSparseRows; ++row) labels[row] = row % kSparseClasses;
  const Statistics classes = rows.count(labels, kSparseClasses);
  const auto nats_of = [&](OneClass sums) { return Costs(structure, sums).codes.back(); };

  CHECK(classes.pooled() == rows.background().total);
  CHECK(nats_of(Statistics(1, structure.slots()).of(0)) == Approx(0).margin(1e-9));

  // Leaving a row out scores it as the class without it would. For sites, that is also what the row adds to the length.
  const ClassTables left_out = structure.tables(classes, Estimate::kLeaveOneOut);
  for (uint32_t row = 0; row < kSparseRows; row += 7) {
    const Label k = labels[row];
    const Table one = one_row_of(table, row);
    Statistics without = classes;
    without.add(k, count_rows(one, {}, 1, rows.background().rounding).of(0), -1);
    std::vector<float> scores(kSparseClasses);
    std::vector<float> expected(kSparseClasses);
    score_rows(one, left_out, scores);
    score_rows(one, structure.tables(without, Estimate::kPredictive), expected);
    const double gate = std::log((without.mass(k) + 0.5) / (without.total_mass() + 0.5 * kSparseClasses));
    const double own = scores[k] + left_out.own_base[k] + left_out.scorers[0]->own_change(one.blocks()[0], 0, k);
    CHECK(own == Approx(expected[k]).margin(0.01));
    if (kind == SparseLayout::Kind::kSites)
      CHECK(gate - expected[k] == Approx(nats_of(classes.of(k)) - nats_of(without.of(k))).margin(1e-3));
  }

  const ClassTables tables = structure.tables(classes, Estimate::kVariational);
  const Expectation step = rows.expect(tables, rows.background().rounding);
  CHECK(step.statistics == expect_rows(table, tables, rows.background().rounding, {}, {3}).statistics);
  CHECK(message_length(rows.background(), structure, step.statistics, {}, step.entropy).length.total() <
        message_length(rows.background(), structure, classes, {}).length.total() + 1e-3);
}

}  // namespace
}  // namespace sortal::testing
