#include "engine/output/csv_line.h"

#include <catch2/catch.hpp>

#include "engine/output/wording.h"
#include "kernels/base/random.h"

using namespace sortal;

TEST_CASE("Numbers are written as people expect them") {
  CsvLines lines;
  for (const double number : {0.0, 1.0, 0.5, 0.9999999, 0.000012, -1e-9, -43.25, 1e20}) lines.decimal(number);
  lines.end_line();
  for (const double probability : {0.0, 0.25, 1e-4, 9.99999e-7, 1.2344e-30, 1e-200})
    lines.small_probability(probability);
  lines.end_line();
  CHECK(lines.view() == "0.0,1.0,0.5,1.0,0.000012,0.0,-43.25,1e+20\n0.0,0.25,1.000e-04,1.000e-06,1.234e-30,0.0\n");
  CHECK(grouped(-1234567.25, 2) == "-1,234,567.25");
  CHECK(percent(0.00002) == "0.002%");
  CHECK(printable("\033[2Jnaïve text", 9) == " [2Jnaïve...");
}

TEST_CASE("A written probability reads back to its stated digits") {
  Random random(1);
  double worst = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const double probability = std::pow(10.0, -98 * random.uniform());
    CsvLines lines;
    lines.small_probability(probability);
    worst = std::max(worst, std::abs(std::stod(std::string(lines.view())) / probability - 1));
  }
  CHECK(worst <= 5.1e-4);
}

TEST_CASE("Row numbers are written in full, in any order") {
  Random random(1);
  CsvLines lines;
  std::string expected;
  for (int run = 0; run < 300; ++run) {
    const uint64_t first = random.bits() >> (1 + random.below(63));
    for (uint64_t row = first; row < first + 120; ++row) {
      lines.row_number(row);
      expected += std::to_string(row) + ",";
    }
  }
  CHECK(lines.view() == expected);
}

TEST_CASE("Lines come out in order on any number of threads") {
  const auto text = [](int threads) {
    std::string all;
    const auto format = [](size_t begin, size_t end, CsvLines& lines) {
      for (size_t row = begin; row < end; ++row) lines.integer(row);
    };
    write_lines(1000, 1000, threads, format, [&](std::string_view lines) { all += lines; });
    return all;
  };
  std::string expected;
  for (int row = 0; row < 1000; ++row) expected += std::to_string(row) + ",";
  CHECK(text(1) == expected);
  CHECK(text(7) == expected);
}
