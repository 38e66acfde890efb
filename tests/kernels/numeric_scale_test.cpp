// Settling a numeric column's scale, and turning its numbers into cells.
#include "kernels/rows/numeric_scale.h"

#include "kernels/simd/scalar_twins.h"
#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

struct EncodedCells {
  explicit EncodedCells(size_t rows) : linear(rows), logarithm(rows), bins(rows), flag(rows) {}

  NumericCells for_scale(const NumericScale& scale) {
    return {linear.data(), scale.has_log ? logarithm.data() : nullptr, bins.data(),
            scale.spike ? flag.data() : nullptr};
  }

  std::vector<float> linear, logarithm;
  std::vector<uint8_t> bins, flag;
};

// 1,000 distinct values from 1 to 2, and then some that are repeated.
NumericScale scale_with(const std::vector<double>& repeated, const std::vector<double>& copies) {
  std::vector<double> values = repeated;
  std::vector<double> weights = copies;
  for (int i = 0; i < 1000; ++i) {
    values.push_back(1.0005 + i / 1000.0);
    weights.push_back(1);
  }
  return settle_scale({0, 5, 1e-4}, values, weights);
}

}  // namespace

TEST_CASE("encode_numbers equals its twin, on new values too") {
  for (const double missing : {0.0, 0.1}) {
    const PlainTable plain = random_table({.rows = 777, .numbers = kEveryKindOfNumber, .missing = missing});
    for (size_t column = 0; column < plain.numbers.size(); ++column) {
      const NumericScale& scale = plain.schema->columns()[column].scale.value();
      std::vector<double> numbers = plain.numbers[column];
      numbers.insert(numbers.end(), {0, -1, 1e-300, 1e6, -1e6, 1e300, -1e300});
      EncodedCells truth(numbers.size());
      CHECK(twin::encode_numbers(scale, numbers, truth.for_scale(scale)) == (missing > 0));
      on_every_target([&] {
        EncodedCells found(numbers.size());
        CHECK(encode_numbers(scale, numbers, found.for_scale(scale)) == (missing > 0));
        CHECK(worst_error(found.linear, truth.linear) == 0);
        CHECK(worst_error(found.logarithm, truth.logarithm) < 2e-7);
        CHECK(found.bins == truth.bins);
        CHECK(found.flag == truth.flag);
      });
    }
  }
}

TEST_CASE("standard values turn back into values, however far out") {
  const NumericScale scale = scale_with({}, {});
  CHECK(scale.centre == Approx(1.5).margin(0.001));
  CHECK(scale.spread == Approx(0.5 / 1.349).margin(0.001));
  for (const double value : {-1e200, -1e3, 0.5, 96.0, 97.0, 1e9})
    CHECK(scale.value_of(scale.standard(value)) == Approx(value).epsilon(1e-12));
}

TEST_CASE("one dominant value is a spike, and other repeated values are ties") {
  CHECK(scale_with({0}, {2000}).spike == 0);
  CHECK(scale_with({0, 1.5, 1.7}, {2000, 200, 3}).ties == std::vector<double>{1.5});
  const NumericScale two = scale_with({0, 5}, {2000, 1500});
  CHECK(!two.spike);
  CHECK(two.ties == std::vector<double>{0, 5});
}

TEST_CASE("small heaps are no ties, and set the grain to the stretch that holds three times their rows") {
  const NumericScale scale = scale_with({1.25, 1.5, 1.75}, {20, 20, 20});
  CHECK(scale.ties.empty());
  CHECK(scale.grain * scale.spread == Approx(0.04).margin(0.002));
  CHECK(scale_with({}, {}).grain == 0);
}

TEST_CASE("a value that fills a bin has it to itself, and the rest share the other bins") {
  const NumericScale scale = scale_with({0, 5}, {2000, 1500});
  REQUIRE(scale.bins() > 10);
  CHECK(scale.bins() <= 15);
  CHECK(scale.value_of(scale.cuts.front()) < 1);
  CHECK(scale.value_of(scale.cuts.back()) > 2);
}

}  // namespace sortal::testing
