#include <csv.h>

#include <catch2/catch.hpp>

#include "engine/table/cells/lexicon.h"
#include "engine/table/csv_cell.h"
#include "tests/table/reading_fixtures.h"

namespace sortal::testing {
namespace {

Rows parse_with_libcsv(const std::string& text, char separator) {
  Rows rows(1);
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  const auto add_cell = [](void* bytes, size_t size, void* found) {
    static_cast<Rows*>(found)->back().emplace_back(trimmed({static_cast<const char*>(bytes), size}));
  };
  const auto end_row = [](int, void* found) { static_cast<Rows*>(found)->emplace_back(); };
  csv_parse(&parser, text.data(), text.size(), add_cell, end_row, &rows);
  csv_fini(&parser, add_cell, end_row, &rows);
  csv_free(&parser);
  rows.pop_back();
  return rows;
}

std::string random_field(std::mt19937& random, char separator) {
  const std::vector<std::string> plain = {"a", "7", "é", "b c", "x\"", "0123456789"};
  const std::vector<std::string> quoted = {"a", "\n", "\r\n", "\r", "\"\"", " ", {separator}, "0123456789"};
  const bool has_quotes = random() % 3 == 0;
  std::string field;
  for (size_t parts = random() % 5; parts > 0; --parts) {
    field += has_quotes ? quoted[random() % quoted.size()] : plain[random() % plain.size()];
  }
  return std::string(random() % 8 / 6, ' ') + (has_quotes ? '"' + field + '"' : field);
}

std::string random_text(unsigned seed, char separator, size_t rows) {
  std::mt19937 random(seed);
  const std::vector<std::string> line_ends = {"\n", "\r\n", "\r", "\n\n"};
  std::string text = fmt::format("p{0}q{0}r\n", separator);
  for (size_t row = 0; row < rows; ++row) {
    for (int cell = 0; cell < 2; ++cell) text += random_field(random, separator) + separator;
    text += "z" + (row + 1 < rows || seed % 2 == 0 ? line_ends[random() % line_ends.size()] : "");
  }
  return text;
}

TEST_CASE("cells equal libcsv's on every SIMD target") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const char separator = ",;\t|"[seed % 4];
    const std::string text = random_text(seed, separator, seed == 0 ? 1500 : 60);
    const TextFile file(text);
    const Rows expected = parse_with_libcsv(text, separator);
    ReadOptions options;
    options.format = {.header = true, .separator = separator, .decimal_mark = '.'};
    on_each_target([&] {
      CHECK(read_cells(file.path(), options, 0, Intake::kText) == expected);
      CHECK(read_cells(file.path(), options, 0, Intake::kNames) == expected);
    });
  }
}

TEST_CASE("cells are the same at every chunk boundary") {
  const std::string text = random_text(1, ',', 12);
  const TextFile file(text);
  const Rows expected = parse_with_libcsv(text, ',');
  ReadOptions options;
  options.format = {.header = true, .separator = ',', .decimal_mark = '.'};
  for (size_t chunk_bytes = 1; chunk_bytes <= text.size(); ++chunk_bytes) {
    options.threads = chunk_bytes % 16 == 1 ? 2 : 1;
    CHECK(read_cells(file.path(), options, chunk_bytes, Intake::kNames) == expected);
  }
}

TEST_CASE("rows of one-byte cells equal libcsv's, also among other rows") {
  const size_t width = GENERATE(1, 2, 16, 33, 70);
  const std::string line_end = GENERATE("\n", "\r\n");
  std::mt19937 random(width);
  std::string text;
  for (size_t row = 0; row < 200; ++row) {
    for (size_t column = 0; column < width; ++column) {
      // The letters a and q share their low four bits.
      text += row == 0    ? fmt::format("c{}", column)
              : row == 90 ? "long"
                          : std::string(1, "abq0"[random() % (2 + column % 3)]);
      text += column + 1 < width ? "," : line_end;
    }
  }
  const TextFile file(text);
  const Rows expected = parse_with_libcsv(text, ',');
  on_each_target([&] { CHECK(read_cells(file.path(), {}, 0, Intake::kAny) == expected); });
}

TEST_CASE("a record longer than a chunk and a slice is read whole") {
  const std::string cell(300'000, 'x');
  const TextFile file("a,b\n1,\"" + cell + "\n.\"\n2,y\n");
  CHECK(read_cells(file.path(), {}, 1000, Intake::kText) == Rows{{"a", "b"}, {"1", cell + "\n."}, {"2", "y"}});
}

TEST_CASE("a written cell reads back as its text, and is never a formula") {
  for (const std::string text : {"plain", "a,b", "say \"hi\"", "two\nlines", "=1+1", "@x", "+cmd", "-2+3", "x;=1"}) {
    std::string line;
    append_csv_cell(line, text);
    const std::string read = parse_with_libcsv(line + "\n", ',').at(0).at(0);
    CHECK(without_formula_guard(read) == text);
    CHECK(std::string_view("=@+-").find(read[0]) == std::string_view::npos);
  }
  std::string number;
  append_csv_cell(number, "-2.5e3");
  CHECK(number == "-2.5e3");
}

}  // namespace
}  // namespace sortal::testing
