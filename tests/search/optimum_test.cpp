#include <catch2/catch.hpp>
#include <map>

#include "search/moves.h"
#include "search/moves/row_moves.h"
#include "tests/search/partitions.h"

using namespace sortal;
using namespace sortal::testing;

TEST_CASE("on tiny tables the search reaches the best of all partitions") {
  constexpr uint64_t kTables = 12;
  uint64_t with_classes = 0;
  for (uint64_t seed = 1; seed <= kTables; ++seed) {
    const Searchable data(random_table({.rows = seed == 1 ? 9 : 5 + seed % 4,
                                        .classes = 2 + seed % 3,
                                        .values = std::vector<size_t>(9 + seed, 2 + seed % 3),
                                        .distinctness = 0.85,
                                        .missing = seed % 2 == 0 ? 0.1 : 0,
                                        .seed = seed}));
    SearchOptions options = partition_options(Effort::kThorough);
    options.message.all_columns = seed % 4 == 3;
    double shortest = INFINITY;
    for_each_partition(data.table.rows(), [&](const auto& labels) {
      shortest = std::min(shortest, nats_of(data.rows, labels, options.message.all_columns));
    });
    for (const char* strategy : {"auto", "exhaustive"}) {
      options.strategy = strategy;
      const SearchResult found = search(data.rows, options);
      CAPTURE(seed, strategy);
      CHECK(found.length.total() == Approx(shortest).epsilon(1e-10));
      CHECK(nats_of(data.rows, found.labels, options.message.all_columns) == Approx(shortest).epsilon(1e-10));
      with_classes += found.statistics.classes() > 1 ? 1 : 0;
    }
  }
  CHECK(with_classes > kTables);  // More than half, since each table counts twice.
}

TEST_CASE("no move of one row and no merge improves a converged partition") {
  const uint64_t seed = GENERATE(1, 2, 3);
  const Searchable data(random_table({.rows = 90,
                                      .classes = 5,
                                      .values = {2, 2, 3, 4, 2, 5, 3, 2, 4, 3},
                                      .distinctness = 0.6,
                                      .missing = 0.05,
                                      .seed = seed}));
  const SearchResult found = search(data.rows, partition_options(Effort::kQuick));
  const size_t classes = found.statistics.classes();
  REQUIRE(found.stop == StopReason::kConverged);
  REQUIRE(classes > 1);
  const auto with_roles_fixed = [&](const std::vector<Label>& labels) {
    const Costs costs(found.structure, statistics_of(data.rows, labels));
    double nats = found.structure.gate().nats(costs.sizes, Objective::kPartition);
    for (const int32_t role : found.structure.roles) nats += role == kBackground ? 0 : costs.codes[role];
    return nats;
  };
  double best_move = INFINITY;
  double best_merge = INFINITY;
  for (size_t to = 0; to <= classes; ++to) {
    for (size_t row = 0; row < found.labels.size(); ++row) {
      std::vector<Label> labels = found.labels;
      labels[row] = to;
      best_move = std::min(best_move, with_roles_fixed(labels));
    }
    for (size_t from = to + 1; from < classes; ++from) {
      std::vector<Label> labels = found.labels;
      std::replace(labels.begin(), labels.end(), from, to);
      best_merge = std::min(best_merge, nats_of(data.rows, labels));
    }
  }
  CHECK(best_move >= with_roles_fixed(found.labels) - 1e-8);
  CHECK(best_merge >= found.length.total() - 1e-8);
}

TEST_CASE("the Gibbs sampler visits partitions as often as the posterior says") {
  constexpr size_t kRows = 5;
  constexpr int kSweeps = 20000;
  const Searchable data(random_table(
      {.rows = kRows, .classes = 2, .values = {2, 3, 2, 4}, .distinctness = 0.7, .missing = 0.1, .seed = 4}));
  std::map<std::vector<Label>, double> posterior;
  double evidence = 0;
  for_each_partition(
      kRows, [&](const auto& labels) { evidence += posterior[labels] = std::exp(-nats_of(data.rows, labels, true)); });
  REQUIRE(posterior.size() == 52);

  Meter meter;
  const Problem problem(data.table, data.rows.background(), all_by_class(data.table), {Objective::kPartition, true},
                        meter);
  Classification state = one_class(problem);
  std::map<std::vector<Label>, double> visits;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    gibbs_sweep(problem, state, 1, Random(7).branch(sweep));
    visits[in_first_order(state.labels)] += 1;
  }
  for (const auto& [labels, odds] : posterior) {
    const double expected = kSweeps * odds / evidence;
    CHECK(std::abs(visits[labels] - expected) < 6 * std::sqrt(expected) + 2);
  }
}
