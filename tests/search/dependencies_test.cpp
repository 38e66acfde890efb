// Searches of tables whose columns depend on each other within classes.
#include <catch2/catch.hpp>

#include "search/moves/contrast.h"
#include "search/revision.h"
#include "tests/search/partitions.h"
#include "tests/search/resuming.h"

using namespace sortal;
using namespace sortal::testing;

namespace {

// One factor runs through all columns. Classes differ across it, each in one column.
PlainTable tilted_classes(size_t rows, size_t classes, size_t columns, double missing = 0) {
  Random random(columns);
  std::vector<Label> labels(rows);
  std::vector<std::vector<double>> cells(columns, std::vector<double>(rows));
  for (size_t row = 0; row < rows; ++row) {
    labels[row] = random.below(classes);
    const double factor = 6 * draw_normal(random);
    for (size_t column = 0; column < columns; ++column) {
      cells[column][row] = factor + draw_normal(random) + (column + 1 == labels[row] ? 12 : 0);
      if (row > 0 && random.uniform() < missing) cells[column][row] = NAN;
    }
  }
  PlainTable plain;
  for (const std::vector<double>& column : cells) plain.add_numbers(column, 1e-3);
  plain.labels = labels;
  return plain;
}

SearchOptions of_parts(Objective objective = Objective::kMixture) {
  SearchOptions options;
  options.message.objective = objective;
  options.effort = Effort::kQuick;
  options.join = false;
  return options;
}

}  // namespace

TEST_CASE("two correlated columns are one class, whose length a row approaches their entropy") {
  constexpr size_t kRows = 8000;
  constexpr double kPrecision = 1e-5;
  Random random(2);
  std::vector<double> x(kRows);
  std::vector<double> y(kRows);
  for (size_t row = 0; row < kRows; ++row) {
    x[row] = draw_normal(random);
    y[row] = 0.6 * x[row] + 0.8 * draw_normal(random);
  }
  PlainTable plain;
  plain.add_numbers(x, kPrecision);
  plain.add_numbers(y, kPrecision);
  const Searchable data(plain);
  const SearchResult found = search(data.rows, of_parts());
  CHECK(found.statistics.classes() == 1);
  CHECK(found.length.total() / kRows ==
        Approx(std::log(2 * std::numbers::pi * std::numbers::e * 0.8 / kPrecision / kPrecision)).margin(0.03));
}

TEST_CASE("a resumed search with a covariance ends as an unbroken one") {
  const auto [columns, missing, classes] =
      GENERATE(std::tuple(3, 0.0, 0), std::tuple(3, 0.0, 2), std::tuple(3, 0.03, 0), std::tuple(24, 0.0, 0));
  CAPTURE(columns, missing);
  const Searchable data(tilted_classes(4500, 3, columns, missing));
  SearchOptions options = of_parts();
  options.classes = classes;
  const SearchResult unbroken = check_resuming(data.rows, options);
  CHECK(unbroken.structure.has_joint());
  CHECK(unbroken.statistics.classes() == (options.classes == 0 ? 3 : 2));
}

TEST_CASE("threads and blocks change nothing in a search with a covariance") {
  const PlainTable plain = tilted_classes(5000, 3, GENERATE(3, 24), 0.005);
  SearchOptions options = of_parts(GENERATE(Objective::kMixture, Objective::kPartition));
  const SearchResult alone = search(Searchable(plain).rows, options);
  options.threads = 3;
  const SearchResult together = search(Searchable(plain, 3, {700, 33, 2100}).rows, options);
  CHECK((together.statistics == alone.statistics));
  CHECK((together.labels == alone.labels));
  CHECK(together.work == alone.work);
}

TEST_CASE("a search never ends longer than its start, even if it has no time") {
  const PlainTable plain = tilted_classes(GENERATE(600, 6000), 3, GENERATE(2, 12));
  const Searchable data(plain);
  SearchOptions options = of_parts(GENERATE(Objective::kMixture, Objective::kPartition));
  options.time_limit = GENERATE(1e-9, 1e9);
  options.start_labels = plain.labels;
  const Classification start =
      fit_labels(data.rows, plain.labels, data.rows.count(plain.labels, 3), choices_of(options), options.message);
  REQUIRE(start.structure.has_joint());
  CHECK(search(data.rows, options).length.total() <= start.nats + 1e-6);
}

TEST_CASE("a given number of classes is never longer than a free search that ends with as many") {
  const Searchable data(tilted_classes(1500, 3, GENERATE(2, 12)));
  SearchOptions options = of_parts(GENERATE(Objective::kMixture, Objective::kPartition));
  const SearchResult free = search(data.rows, options);
  options.classes = free.statistics.classes();
  CHECK(search(data.rows, options).length.total() <= free.length.total());
}

TEST_CASE("a contrast is beyond chance in a mixture, and not in one class") {
  const size_t classes = GENERATE(1, 2);
  const Table table = random_table({.rows = 3000,
                                    .classes = classes,
                                    .values = std::vector<size_t>(12, 4),
                                    .numbers = {Numbers::kNormal},
                                    .distinctness = 0.3,
                                    .missing = 0.05})
                          .pack();
  const Background background = background_of(table);
  const Contrast contrast =
      strongest_contrast(table, background.total.of(0), all_by_class(table), background.rounding, Random(1));
  CHECK((contrast.strength > contrast.chance) == (classes == 2));
  CHECK(contrast.halves.pooled().mass(0) == Approx(3000));
}
