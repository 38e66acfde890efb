#include "engine/table/batch_reader.h"

#include <catch2/catch.hpp>

#include "tests/table/reading_fixtures.h"

namespace sortal::testing {
namespace {

struct Streamed {
  InputHeader header;
  BatchSummary summary;
  std::vector<std::string> rows;
  std::vector<std::string> ids;
  std::vector<std::string> first_cells;
  size_t batches = 0;
};

Streamed stream_text(const Dataset& trained, const std::string& text, bool keep_cells = false, int threads = 1) {
  Streamed streamed;
  BatchHandler handler;
  handler.keep_cells = keep_cells;
  handler.header = [&](const InputHeader& header) { streamed.header = header; };
  handler.process = [](const Batch& batch, int) { return std::to_string(batch.first_row); };
  handler.finish = [&](Batch& batch, std::string& processed) {
    CHECK(processed == std::to_string(streamed.rows.size()));
    ++streamed.batches;
    for (std::string& row : row_texts(batch.table)) streamed.rows.push_back(std::move(row));
    for (size_t row = 0; row < batch.ids.size(); ++row) streamed.ids.emplace_back(batch.ids[row]);
    for (const TextRun& cells : batch.cells) streamed.first_cells.emplace_back(cells[0]);
  };
  ReadOptions options;
  options.threads = threads;
  streamed.summary =
      BatchReader(trained.columns, trained.table.shared_schema()).read({TextFile(text).path()}, options, handler);
  return streamed;
}

TEST_CASE("the training rows stream to the cells that they were packed to") {
  const std::string text = mixed_table(2000, 11);
  const Dataset trained = read_text(text);
  const Streamed streamed = stream_text(trained, text, GENERATE(false, true));
  CHECK((streamed.rows == row_texts(trained.table)));
  CHECK(streamed.ids.at(1999) == trained.ids[1999]);
  CHECK(streamed.summary.unseen.empty());
}

TEST_CASE("batches come in order over many rounds") {
  const Dataset trained = read_text("kind,note\nx,\ny,\n");
  std::string text = "note,kind\n";
  std::vector<std::string> expected;
  for (int row = 0; row < 300; ++row) {
    text += std::string(row < 100 ? 1 : 70'000, '.') + (row % 3 == 0 ? ",x\n" : ",y\n");
    expected.emplace_back(row % 3 == 0 ? "w1 0" : "w1 1");
  }
  const Streamed streamed = stream_text(trained, text, false, 2);
  CHECK(streamed.rows == expected);
  CHECK(streamed.summary.rows == 300);
}

TEST_CASE("columns are matched by name, and unseen values are missing and reported") {
  const Dataset trained = read_text("colour,size,shape\nred,1,round\nblue,2,flat\nred,2,flat\n");
  const Streamed streamed = stream_text(trained, "extra,Size,colour\n?,2.0,RED\nq,3,green\nq,1,green\n", true);
  CHECK(streamed.rows == std::vector<std::string>{"w1 1 1 2", "w1 2 2 2", "w1 2 0 2"});
  CHECK(streamed.header.absent == std::vector<std::string>{"shape"});
  CHECK(streamed.first_cells == std::vector<std::string>{"?", "2.0", "RED"});
  REQUIRE(streamed.summary.unseen.size() == 2);
  const UnseenValue& unseen = streamed.summary.unseen[0];
  CHECK(std::tie(unseen.column, unseen.value, unseen.cells) == std::tuple("colour", "green", 2));
}

TEST_CASE("a word in a numeric column, and a table with no known column, are errors") {
  const Dataset trained = read_text("mass\n1.5\n2.5\n3.7\n");
  CHECK_THROWS_WITH(stream_text(trained, "mass\n1.5\noops\n"), Catch::Matchers::Contains("line 3: 'oops'"));
  CHECK_THROWS_WITH(stream_text(trained, "size\n1.5\n"), Catch::Matchers::Contains("none of the model's columns"));
}

}  // namespace
}  // namespace sortal::testing
