#include <catch2/catch.hpp>

#include "kernels/base/errors.h"
#include "kernels/rows/sample.h"
#include "tests/search/partitions.h"
#include "tests/search/resuming.h"

using namespace sortal;
using namespace sortal::testing;

namespace {

PlainTable distinct_classes(size_t rows, size_t classes, std::vector<Numbers> numbers = {}) {
  return random_table({.rows = rows,
                       .classes = classes,
                       .values = {6, 7, 5, 8, 6, 7, 9, 5, 6, 8},
                       .numbers = std::move(numbers),
                       .distinctness = 0.75,
                       .missing = 0.03,
                       .seed = 5});
}

SearchOptions quick(Objective objective) {
  SearchOptions options = partition_options(Effort::kQuick);
  options.message.objective = objective;
  options.paper_prior = false;
  return options;
}

}  // namespace

TEST_CASE("every strategy finds distinct classes, the example from the manual too") {
  const Objective objective = GENERATE(Objective::kMixture, Objective::kPartition);
  const Searchable data(distinct_classes(400, 4, {Numbers::kNormal, Numbers::kCounts}));
  REQUIRE(strategies().back().name == "kick-and-mend");
  for (const StrategyInfo& strategy : strategies()) {
    SearchOptions options = quick(objective);
    options.strategy = strategy.name;
    CAPTURE(strategy.name);
    if (strategy.name == "exhaustive") {
      CHECK_THROWS_AS(search(data.rows, options), UsageError);
    } else {
      CHECK(search(data.rows, options).statistics.classes() == 4);
    }
  }
}

TEST_CASE("the number of classes can be fixed or bounded") {
  const Objective objective = GENERATE(Objective::kMixture, Objective::kPartition);
  const size_t rows = GENERATE(300, 6000);
  const Searchable data(distinct_classes(rows, 4));
  for (const size_t classes : {1, 2, 7}) {
    SearchOptions options = quick(objective);
    options.classes = classes;
    CHECK(search(data.rows, options).statistics.classes() == classes);
    options.max_classes = std::exchange(options.classes, 0);
    CHECK(search(data.rows, options).statistics.classes() == std::min<size_t>(classes, 4));
  }
}

TEST_CASE("equal rows can be made into as many classes as there are rows, and no more") {
  const Searchable data(distinct_classes(2, 1).select({0, 0, 0, 0, 0, 1}));
  SearchOptions options = quick(GENERATE(Objective::kMixture, Objective::kPartition));
  options.classes = 6;
  CHECK(search(data.rows, options).statistics.classes() == 6);
  options.classes = 7;
  CHECK_THROWS_AS(search(data.rows, options), UsageError);
}

TEST_CASE("threads and blocks change nothing") {
  const PlainTable plain = distinct_classes(9000, 6, {Numbers::kPositive});
  SearchOptions options = quick(GENERATE(Objective::kMixture, Objective::kPartition));
  const SearchResult alone = search(Searchable(plain).rows, options);
  options.threads = 3;
  const SearchResult together = search(Searchable(plain, 3, {700, 33, 2100}).rows, options);
  CHECK(alone.statistics.classes() == 6);
  CHECK(together.statistics == alone.statistics);
  CHECK(together.labels == alone.labels);
  CHECK(together.work == alone.work);
}

TEST_CASE("a search resumed from any round ends as an unbroken one") {
  const Searchable data(distinct_classes(4500, 5));
  SearchOptions options = quick(GENERATE(Objective::kMixture, Objective::kPartition));
  options.classes = GENERATE(0, 3);
  check_resuming(data.rows, options);
}

TEST_CASE("a search that is stopped, or runs out of work, says so and still covers every row") {
  const Searchable data(distinct_classes(6000, 5));
  SearchOptions options = partition_options();
  SearchHooks hooks;
  int polls = GENERATE(0, 3, 12);
  hooks.stop_requested = [&] { return polls-- <= 0; };
  const SearchResult stopped = search(data.rows, options, hooks);
  CHECK(stopped.stop == StopReason::kInterrupted);
  CHECK(nats_of(data.rows, stopped.labels) == Approx(stopped.length.total()).epsilon(1e-12));

  options.work_limit = 1e5;
  CHECK(search(data.rows, options).stop == StopReason::kEffort);
}

TEST_CASE("a sample keeps the weight of the rows that it collapses") {
  const PlainTable plain = random_table({.rows = 500, .values = {2, 3, 2}, .weights = Weights::kWhole});
  const Searchable data(plain, 1, {64, 100});
  const Sample sample(data.rows, draw_rows(500, 500, Random(1)), 0);
  CHECK(sample.table().rows() <= 12);
  CHECK(sample.shards().background().total == data.rows.background().total);
  for (size_t row = 0; row < plain.rows(); ++row) {
    const uint32_t place = sample.places()[row];
    REQUIRE((place == Sample::kLeftOut) == (plain.weights[row] == 0));
    if (place != Sample::kLeftOut)
      REQUIRE(sample.table().blocks()[0].code(plain.schema->categorical()[1], place) == plain.codes[1][row]);
  }
}

TEST_CASE("drawn rows rise, and stay inside the table") {
  const uint64_t rows = GENERATE(8193, 20000, 10'000'000'000);
  const uint64_t count = GENERATE(100, 8192, 20000);
  const std::vector<uint64_t> drawn = draw_rows(rows, count, Random(3));
  CHECK(drawn.size() == std::min(rows, count));
  CHECK(std::adjacent_find(drawn.begin(), drawn.end(), std::greater_equal()) == drawn.end());
  CHECK(drawn.back() < rows);
  CHECK(drawn.back() > rows / 100 * 98);
}
