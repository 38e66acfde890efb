#include <catch2/catch.hpp>

#include "engine/api/sortal/sortal.h"
#include "engine/table/arrow/arrow_abi.h"

namespace sortal {
namespace {

constexpr size_t kRows = 300;
constexpr size_t kWidth = 6;

// Row-major. Every third row is of the second kind, whose values are 2 and 3.
std::vector<int16_t> two_kinds(size_t rows, size_t width = kWidth) {
  std::vector<int16_t> cells(rows * width);
  uint32_t noise = 1;
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    noise = noise * 1664525 + 1013904223;
    cells[cell] = static_cast<int16_t>((cell / width % 3 == 0 ? 2 : 0) + (noise >> 31));
  }
  return cells;
}

Columns strided_columns(const std::vector<int16_t>& cells, size_t width = kWidth) {
  Columns table;
  for (size_t column = 0; column < width; ++column) {
    const auto stride = static_cast<ptrdiff_t>(2 * width);
    table.add("c" + std::to_string(column), Columns::Array{"s", &cells[column], cells.size() / width, 2, stride});
  }
  return table;
}

Columns streamed(const Columns& table) {
  ArrowArrayStream stream{};
  table.export_to(stream);
  return Columns(stream);
}

std::vector<uint16_t> kinds(size_t rows) {
  std::vector<uint16_t> labels(rows);
  for (size_t row = 0; row < rows; row += 3) labels[row] = 1;
  return labels;
}

TEST_CASE("a matrix and the same cells as text give one model") {
  const std::vector<int16_t> cells = two_kinds(kRows);
  Columns texts;
  for (size_t column = 0; column < kWidth; ++column) {
    std::string text;
    texts.add("c" + std::to_string(column), kRows,
              [&](size_t row) -> std::string_view { return text = std::to_string(cells[row * kWidth + column]); });
  }
  const FitOptions quick{.effort = "quick"};
  const Fitted fitted = cluster(strided_columns(cells), quick);
  CHECK(fitted.labels == kinds(kRows));
  CHECK(fitted.model.to_json() == cluster(texts, quick).model.to_json());
  CHECK(fitted.bits < fitted.one_class_bits);
  CHECK(ClassModel::from_json(fitted.model.to_json()).predict(texts).labels == fitted.labels);
}

TEST_CASE("a column added to a stream of several batches stays with its rows") {
  constexpr size_t kLong = 2500;
  constexpr size_t kWide = 512;  // So that a batch has 1,024 rows.
  const std::vector<int16_t> cells = two_kinds(kLong, kWide);
  const std::vector<uint16_t> labels = kinds(kLong);
  Columns table = streamed(strided_columns(cells, kWide));
  table.add("kind", Columns::Array{"S", labels.data(), kLong, 2, 2, nullptr, {{"#0", "#1"}}});
  Input input(table);
  input.reading.ignore = {"9-512"};
  const Fitted fitted = learn(input, {.column = "kind", .names = {"NA", "na"}}, {}, {.threads = 2});
  CHECK(fitted.labels == labels);
  CHECK(fitted.model.class_names() == std::vector<std::string>{"NA", "na"});
  CHECK(fitted.model.predict(strided_columns(cells, kWide)).labels == labels);
  CHECK_THROWS_WITH(cluster(input), Catch::Contains("already been read"));
}

TEST_CASE("columns of different lengths are refused") {
  const std::vector<int16_t> cells = two_kinds(kRows);
  const std::vector<double> numbers(GENERATE(kRows - 1, kRows + 1));
  CHECK_THROWS_AS(strided_columns(cells).add("other", numbers), InputError);
  Columns table = streamed(strided_columns(cells));
  table.add("other", numbers);
  CHECK_THROWS_WITH(cluster(table), Catch::Contains("'other' has"));
}

TEST_CASE("a search that is stopped returns its best result so far") {
  const std::vector<int16_t> cells = two_kinds(kRows);
  bool searching = false;
  const Control control{1, [&] { return searching; }, [&](const Progress&) { searching = true; }};
  const Fitted fitted = cluster(strided_columns(cells), {.effort = "thorough"}, control);
  CHECK(fitted.stopped);
  CHECK(fitted.stop_reason == Fitted::StopReason::kInterrupted);
  CHECK(fitted.model.notes().size() == 1);
  CHECK(fitted.labels.size() == kRows);
}

}  // namespace
}  // namespace sortal
