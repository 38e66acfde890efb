#include <catch2/catch.hpp>

#include "tests/table/reading_fixtures.h"

namespace sortal::testing {
namespace {

using Catch::Matchers::Contains;
using Texts = std::vector<std::string>;

TEST_CASE("codes follow the order of the values, and missing is Q") {
  const Dataset data = read_text("word,number\npear,10\nApple,-2\n,7\nfig,\npear,7\n");
  CHECK(data.columns[0].values == Texts{"Apple", "fig", "pear"});
  CHECK(data.columns[1].values == Texts{"-2", "7", "10"});
  CHECK(row_texts(data.table) == Texts{"w1 2 2", "w1 0 0", "w1 3 1", "w1 1 3", "w1 2 1"});
}

TEST_CASE("real cells hold their values") {
  std::string text = "x\n";
  for (int row = 0; row < 3000; ++row)
    text += fmt::format("{}\n", row % 7 == 0 ? "NA" : fmt::format("{}", row / 8.0 - 99));
  const Dataset data = read_text(text);
  const Column& column = data.table.schema().columns().at(0);
  const NumericScale scale = column.scale.value_or(NumericScale());
  CHECK(scale.range.precision == 0.125);
  size_t wrong = 0;
  for (int row = 0; row < 3000; ++row) {
    const float cell = data.table.blocks().at(0).number(data.table.schema().real()[column.linear], row);
    wrong += row % 7 == 0 ? !std::isnan(cell) : !(std::fabs(scale.value_of(cell) - (row / 8.0 - 99)) < 1e-4);
  }
  CHECK(wrong == 0);
  CHECK(data.columns[0].missing_texts == decltype(ColumnInfo::missing_texts){{"NA", 429}});
}

TEST_CASE("the dataset is the same for any chunks and threads") {
  const TextFile file(mixed_table(3000, 1, GENERATE("\n", "\r\n")) + ",,,,,\n,,,,,\n");
  ReadOptions options;
  options.weights = "weight";
  options.describe = {"visits"};
  options.labels = {"letter"};
  const std::string expected = outcome_of({file.path()}, options, 0);
  CHECK_THAT(expected, Contains("3000 rows") && Contains("serial: id id") && Contains("mass: real shapes"));
  for (const auto& [threads, chunk_bytes] : {std::pair(1, 333), {2, 4096}, {7, 20'000}}) {
    options.threads = threads;
    CHECK((outcome_of({file.path()}, options, chunk_bytes) == expected));
  }
}

TEST_CASE("comments, footers and cells that are read again are the same for any chunks") {
  const bool aligned = GENERATE(false, true);
  std::string text = "share,mass,code,modes\n";
  for (int row = 0; row < 200; ++row) {
    if (row % 70 == 9) text += "# next site\n";
    text += fmt::format("{}.5%,{},{},", row % 31, row % 9 == 4 ? "." : fmt::format("{}.25", row),
                        row % 8 == 0 ? -99 : row * 0.5);
    text += fmt::format("{}{}{}d\n", row % 2 == 0 ? "a;" : "", row % 3 == 0 ? "b;" : "", row % 5 == 0 ? "c;" : "");
  }
  for (size_t at = 0; aligned && (at = text.find(',', at)) != std::string::npos;) text.replace(at, 1, "   ");
  const TextFile file(text + "\nSource: a survey\n\nNote: \"two\" waves\n");
  ReadOptions options;
  if (aligned) options.format.separator = ' ';
  const std::string expected = outcome_of({file.path()}, options, 0);
  CHECK_THAT(expected, Contains("200 rows") && Contains("share: real") &&
                           Contains("'-99' in 25 cells, '.' in 22 cells") && Contains("modes: b: categorical") &&
                           Contains("footer"));
  for (const size_t chunk_bytes : {1, 7, 100, 1500}) {
    options.threads = chunk_bytes == 100 ? 2 : 1;
    CHECK((outcome_of({file.path()}, options, chunk_bytes) == expected));
  }
}

TEST_CASE("a fault is on the same line for any chunks") {
  const std::string above = mixed_table(1500, 2);
  const std::string fault = GENERATE("1,a,x,2.5\n", "1,a,x,oops,1,1\n", "1,a,x,1,1,-1\n", "1,\"a\"b,x,1,1,1\n",
                                     "1,\xE9,x,1,1,1\n", "1,\"open,x,1,1,1\n");
  const TextFile file(above + fault + "2,a,x,1,1,1\n");
  ReadOptions options;
  options.weights = "weight";
  for (const size_t chunk_bytes : {0, 100, 7001}) {
    options.threads = chunk_bytes == 7001 ? 2 : 1;
    CHECK_THAT(outcome_of({file.path()}, options, chunk_bytes),
               Contains(fmt::format("line {}:", std::count(above.begin(), above.end(), '\n') + 1)));
  }
}

TEST_CASE("rows of weight 0 change no value, range or scale") {
  ReadOptions options;
  options.weights = "weight";
  const std::string table = mixed_table(300, 3);
  Dataset with = read_text(table + "5,unheard,w,1e9,oops,0\n", options);
  CHECK(with.table.rows() == 301);
  --with.total_rows;
  CHECK(columns_text(with) == columns_text(read_text(table, options)));
}

TEST_CASE("a column may have more values than a byte holds") {
  std::string text = "code\n";
  for (int row = 0; row < 1200; ++row) text += fmt::format("v{:03}\n", 299 - row % 300);
  const Dataset data = read_text(text);
  CHECK(data.columns[0].values.size() == 300);
  CHECK(row_texts(data.table).at(1) == "w1 298");
}

TEST_CASE("columns that are held as text may be an ID or categories") {
  std::string text = "who,code\n";
  for (int row = 0; row < 75'000; ++row) text += fmt::format("u{},v{:04}\n", row, row % 3000);
  const Dataset data = read_text(text);
  CHECK(data.ids[74'999] == "u74999");
  CHECK(data.columns[1].values.size() == 3000);
  CHECK(row_texts(data.table).at(3001) == "w1 1");
}

TEST_CASE("a table with no usable column has an empty schema") {
  for (const char* text : {"a,b\nx,2.5\n", "a,b\nx,1\nx,1\nx,\n"}) {
    const Dataset data = read_text(text);
    CHECK(data.table.schema().columns().empty());
    CHECK(data.table.rows() == data.total_rows);
  }
}

TEST_CASE("a request to stop ends the reading") {
  ReadOptions options;
  options.stop = [] { return true; };
  CHECK_THROWS_AS(read_text(mixed_table(10, 4), options), ReadStopped);
}

}  // namespace
}  // namespace sortal::testing
