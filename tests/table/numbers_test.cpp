#include <catch2/catch.hpp>
#include <cmath>
#include <cstdlib>

#include "engine/table/cells/short_numbers.h"
#include "engine/table/columns/number_summary.h"
#include "engine/table/columns/precision.h"
#include "tests/table/reading_fixtures.h"

namespace sortal::testing {
namespace {

// What the lanes should give, by way of the C library.
double plain_short_number(const std::string& text) {
  const std::string body = text.substr(text.starts_with('-') ? 1 : 0);
  const size_t marks = std::count(body.begin(), body.end(), '.');
  const bool padded = marks == 0 && body.size() > 1 && body[0] == '0';
  const bool well_formed = body.find_first_not_of("0123456789.") == std::string::npos && marks <= 1;
  return well_formed && body.size() > marks && body.size() <= 8 && !padded ? std::strtod(text.c_str(), nullptr) : NAN;
}

TEST_CASE("short numbers in lanes equal strtod") {
  std::mt19937 random(1);
  std::vector<std::string> texts(4000);
  std::vector<uint64_t> words;
  std::vector<uint64_t> lengths;
  for (std::string& text : texts) {
    text = random() % 3 == 0 ? "-" : "";
    for (size_t length = random() % 10; length > 0; --length) text += "00123456789012345678999...-e/:"[random() % 30];
    const std::string padded = text + "12.4567890";
    words.push_back(ShortText({padded.data(), text.size()}).word);
    lengths.push_back(ShortText({padded.data(), text.size()}).length);
  }
  on_each_target([&] {
    std::vector<double> numbers(texts.size());
    CHECK_FALSE(parse_short_numbers(words.data(), lengths.data(), texts.size(), '.', numbers.data()));
    std::vector<std::string> wrong;
    for (size_t i = 0; i < texts.size(); ++i) {
      const double expected = hwy::SupportedTargets() == HWY_SCALAR ? NAN : plain_short_number(texts[i]);
      if (numbers[i] != expected && !(std::isnan(numbers[i]) && std::isnan(expected))) wrong.push_back(texts[i]);
    }
    CAPTURE(wrong);
    CHECK(wrong.empty());
  });
}

TEST_CASE("a summary finds the range, the fractions and the NaNs at any place") {
  on_each_target([] {
    for (size_t place = 0; place < 19; ++place) {
      std::vector<double> numbers(19, 3);
      numbers[place] = -2.5;
      numbers[(place + 1) % 19] = 1e20;
      numbers[(place + 2) % 19] = tagged_nan(place % 2);
      const NumberSummary summary = summarise_numbers(numbers);
      CHECK(std::tuple(summary.low, summary.high, summary.nans, summary.tagged, summary.whole) ==
            std::tuple(-2.5, 1e20, 1, place % 2 == 1, false));
      numbers[place] = -2;
      CHECK(summarise_numbers(numbers).whole);
    }
  });
}

TEST_CASE("numbers are read as people write them") {
  const NumberStyle point{'.', true};
  const NumberStyle comma{',', true};
  CHECK(parse_number("1,234,567.5", point) == 1234567.5);
  CHECK(parse_number("1.234,5", comma) == 1234.5);
  CHECK(parse_number("1\u00A0234,5", comma) == 1234.5);
  CHECK(parse_number("\u22122.5", point) == -2.5);
  CHECK(parse_number("１２.５", point) == 12.5);
  CHECK(parse_number("+1e3", point) == 1000);
  for (const char* word :
       {"1,23", "12,34,567", "0,123", "inf", "-inf", "nan", "1e999", "10²", "0x1F", "+-1", "1 2", "."}) {
    INFO(word);
    CHECK_FALSE(parse_number(word, point));
  }
  CHECK_FALSE(parse_number("1,234", {'.', false}));
}

TEST_CASE("a float widens to the double of its text") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    const std::string text = fmt::format("{}e{}", random() % 1'000'000, static_cast<int>(random() % 30) - 20);
    CHECK(widen_as_written(std::strtof(text.c_str(), nullptr)) == std::strtod(text.c_str(), nullptr));
  }
}

TEST_CASE("precision follows the grid of the values through changes of origin and unit") {
  std::mt19937 random(3);
  const auto precision = [&](double step, double unit, double origin, double odd_value = NAN) {
    std::vector<double> values(300);
    for (double& value : values) value = (static_cast<double>(random() % 200) - 50) * step * unit + origin;
    if (!std::isnan(odd_value)) std::fill_n(values.begin(), 5, odd_value);
    return precision_of(distinct_values(values, {}));
  };
  CHECK(precision(0.01, 1, 0) == 0.01);
  CHECK(precision(25, 1, 0) == 25);
  CHECK(precision(0.01, 1, 1e9) == 0.01);
  CHECK(precision(0.01, 1e-9, 0) == 1e-11);
  CHECK(precision(0.01, 1e9, 0) == 1e7);
  CHECK(precision(0.1, 2.54, 0) == 0.254);
  CHECK(precision(1, 1, 0, 29.699118) == 1);
  CHECK(precision(0.5, 1, 0, 1e100) == 0.5);
  CHECK(precision(1.0 / 3, 1, 0) == Approx(1.0 / 3));
}

}  // namespace
}  // namespace sortal::testing
