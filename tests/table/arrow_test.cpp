#include <catch2/catch.hpp>
#include <cstring>
#include <deque>

#include "engine/table/arrow/arrow_abi.h"
#include "engine/table/batch_reader.h"
#include "tests/table/reading_fixtures.h"

namespace sortal::testing {
namespace {

constexpr size_t kArrowRows = 1500;

// Builds columns, and the CSV file that holds the same cells. Every seventh row of a column is null.
class ArrowTable {
 public:
  template <class Item, class ItemAt, class TextAt>
  void add_fixed(const char* name, const char* format, ItemAt item_at, TextAt text_at) {
    std::vector<Item> items;
    for (size_t row = 0; row < kArrowRows; ++row) items.push_back(static_cast<Item>(item_at(row)));
    add(name, format, {keep(items)}, text_at);
  }

  template <class Item, class ItemAt>
  void add_numbers(const char* name, const char* format, ItemAt item_at) {
    add_fixed<Item>(name, format, item_at, [&](size_t row) { return fmt::format("{}", item_at(row)); });
  }

  template <class Offset, class TextAt>
  void add_strings(const char* name, const char* format, TextAt text_at) {
    add(name, format, string_buffers<Offset>(kArrowRows, text_at), text_at);
  }

  template <class TextAt>
  void add_views(const char* name, TextAt text_at) {
    std::vector<std::array<int32_t, 4>> views(kArrowRows);
    std::vector<char> bytes;
    for (size_t row = 0; row < kArrowRows; ++row) {
      const std::string text = text_at(row);
      views[row] = {static_cast<int32_t>(text.size()), 0, 0, static_cast<int32_t>(bytes.size())};
      if (text.size() <= 12) std::memcpy(&views[row][1], text.data(), text.size());
      bytes.insert(bytes.end(), text.begin(), text.end());
    }
    add(name, "vu", {keep(views), keep(bytes), keep(std::vector<size_t>{bytes.size()})}, text_at);
  }

  void add_dictionary(const char* name, const std::vector<std::string>& values) {
    const auto index_at = [&](size_t row) { return row * row % (values.size() - 1); };
    add_fixed<int8_t>(name, "c", index_at, [&](size_t row) { return values[index_at(row)]; });
    std::vector<const void*> buffers = string_buffers<int32_t>(values.size(), [&](size_t i) { return values[i]; });
    buffers.insert(buffers.begin(), nullptr);
    column_types_.back()->dictionary = &types_.emplace_back(type_of("", "u"));
    columns_.back()->dictionary = &arrays_.emplace_back(array_of(values.size(), 0, buffers));
  }

  void add_booleans(const char* name) {
    add(name, "b", {keep(std::vector<uint8_t>(kArrowRows / 8 + 1, 0x11))},
        [](size_t row) { return row % 4 == 0 ? "true" : "false"; });
  }

  std::string csv() const { return fmt::format("{}\n", fmt::join(lines_, "\n")); }

  ArrowArrayStream stream(size_t batch_rows) {
    batch_rows_ = batch_rows;
    next_row_ = 0;
    return {get_schema, get_next, [](ArrowArrayStream*) { return ""; }, [](ArrowArrayStream*) {}, this};
  }

 private:
  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
    auto& table = *static_cast<ArrowTable*>(stream->private_data);
    *out = type_of("", "+s");
    out->n_children = static_cast<int64_t>(table.column_types_.size());
    out->children = table.column_types_.data();
    return 0;
  }

  static int get_next(ArrowArrayStream* stream, ArrowArray* out) {
    auto& table = *static_cast<ArrowTable*>(stream->private_data);
    *out = {};
    if (table.next_row_ == kArrowRows) return 0;
    *out = table.array_of(std::min(table.batch_rows_, kArrowRows - table.next_row_), 0, {nullptr});
    out->offset = static_cast<int64_t>(table.next_row_);
    out->n_children = static_cast<int64_t>(table.columns_.size());
    out->children = table.columns_.data();
    table.next_row_ += out->length;
    return 0;
  }

  static ArrowSchema type_of(const char* name, const char* format) {
    return {format, name, nullptr, 0, 0, nullptr, nullptr, [](ArrowSchema* type) { type->release = nullptr; }, nullptr};
  }

  ArrowArray array_of(size_t rows, int64_t nulls, const std::vector<const void*>& buffers) {
    ArrowArray array{};
    array.length = static_cast<int64_t>(rows);
    array.null_count = nulls;
    array.n_buffers = static_cast<int64_t>(buffers.size());
    array.buffers = buffer_lists_.emplace_back(buffers).data();
    array.release = [](ArrowArray* released) { released->release = nullptr; };
    return array;
  }

  template <class Item>
  const void* keep(const std::vector<Item>& items) {
    const auto* bytes = reinterpret_cast<const char*>(items.data());
    return kept_.emplace_back(bytes, bytes + items.size() * sizeof(Item)).data();
  }

  template <class Offset, class TextAt>
  std::vector<const void*> string_buffers(size_t rows, TextAt text_at) {
    std::vector<Offset> offsets = {0};
    std::string bytes;
    for (size_t row = 0; row < rows; ++row) offsets.push_back(static_cast<Offset>((bytes += text_at(row)).size()));
    return {keep(offsets), keep(std::vector(bytes.begin(), bytes.end()))};
  }

  void add(const char* name, const char* format, std::vector<const void*> buffers,
           const std::function<std::string(size_t)>& text_at) {
    const char* comma = columns_.empty() ? "" : ",";
    std::vector<uint8_t> validity(kArrowRows / 8 + 1);
    lines_[0] += comma + std::string(name);
    for (size_t row = 0; row < kArrowRows; ++row) {
      const bool valid = columns_.empty() || (row + columns_.size()) % 7 != 0;
      validity[row / 8] |= (valid ? 1 : 0) << row % 8;
      lines_[row + 1] += comma + (valid ? text_at(row) : "");
    }
    buffers.insert(buffers.begin(), keep(validity));
    column_types_.push_back(&types_.emplace_back(type_of(name, format)));
    columns_.push_back(&arrays_.emplace_back(array_of(kArrowRows, -1, buffers)));
  }

  std::vector<std::string> lines_ = std::vector<std::string>(kArrowRows + 1);
  std::deque<std::vector<char>> kept_;
  std::deque<std::vector<const void*>> buffer_lists_;
  std::deque<ArrowSchema> types_;
  std::deque<ArrowArray> arrays_;
  std::vector<ArrowSchema*> column_types_;
  std::vector<ArrowArray*> columns_;
  size_t batch_rows_ = 0;
  size_t next_row_ = 0;
};

void add_every_type(ArrowTable& table) {
  const std::vector<std::string> words = {"yes", "Yes", " no", "NA", "a text of more than sixteen bytes", "unused"};
  const auto word_at = [&](size_t row) { return words[row % 5]; };
  table.add_numbers<int64_t>("key_id", "l", [](size_t row) { return (int64_t{1} << 60) + row; });
  table.add_numbers<int8_t>("grade", "c", [](size_t row) { return static_cast<int>(row % 5) - 2; });
  table.add_numbers<uint16_t>("visits", "S", [](size_t row) { return row * row % 1009; });
  table.add_numbers<int32_t>("far_codes", "i", [](size_t row) { return row % 3 * 1'000'000; });
  table.add_numbers<double>("mass", "g", [](size_t row) { return static_cast<double>(row * 37 % 1499) / 100 - 3; });
  table.add_numbers<float>("height", "f", [](size_t row) { return static_cast<double>(row * 11 % 300) / 10; });
  table.add_numbers<double>("halves", "g", [](size_t row) { return static_cast<double>(row % 2) + 0.5; });
  table.add_strings<int32_t>("word", "u", word_at);
  table.add_strings<int64_t>("digits", "U", [](size_t row) { return fmt::format("{}.5", row % 700); });
  table.add_views("view", word_at);
  table.add_dictionary("category", words);
  table.add_booleans("flag");
  table.add_fixed<int64_t>(
      "when", "tsm:", [](size_t row) { return 1'704'067'200'000 + row % 60 * 1000; },
      [](size_t row) { return fmt::format("2024-01-01 00:00:{:02}", row % 60); });
}

TEST_CASE("Arrow columns give the dataset of the equal CSV file") {
  ArrowTable table;
  add_every_type(table);
  const Dataset expected = read_text(table.csv());
  CHECK(expected.table.schema().columns().size() == 11);
  for (const size_t batch_rows : {kArrowRows, size_t{77}}) {
    ArrowArrayStream stream = table.stream(batch_rows);
    ReadOptions options;
    options.threads = 2;
    Collective alone;
    const Dataset data = read_dataset(stream, options, alone);
    CHECK(columns_text(data) == columns_text(expected));
    CHECK((rows_text(data) == rows_text(expected)));
  }
}

TEST_CASE("Arrow batches of any size get the codes of a model that was trained on CSV") {
  ArrowTable table;
  add_every_type(table);
  const Dataset trained = read_text(table.csv());
  std::vector<std::string> rows;
  BatchHandler handler;
  handler.finish = [&](Batch& batch, std::string&) {
    for (std::string& row : row_texts(batch.table)) rows.push_back(std::move(row));
  };
  ArrowArrayStream stream = table.stream(GENERATE(1, 400));
  CHECK(BatchReader(trained.columns, trained.table.shared_schema()).read(stream, {}, handler).unseen.empty());
  CHECK((rows == row_texts(trained.table)));
}

TEST_CASE("an Arrow column that cannot be read is named, unless it is ignored") {
  ArrowTable table;
  table.add_numbers<int32_t>("fine", "i", [](size_t row) { return row % 2; });
  table.add_strings<int32_t>("blob", "z", [](size_t) { return "x"; });
  table.add_numbers<double>("ratio", "g",
                            [](size_t row) { return row == 8 ? INFINITY : static_cast<double>(row) / 2; });
  Collective alone;
  ReadOptions options;
  ArrowArrayStream stream = table.stream(100);
  CHECK_THROWS_WITH(read_dataset(stream, options, alone), Catch::Matchers::Contains("'blob' has the Arrow type"));
  options.ignore = {"blob"};
  stream = table.stream(100);
  CHECK_THROWS_WITH(read_dataset(stream, options, alone), Catch::Matchers::Contains("row 9: 'inf' in column 'ratio'"));
}

}  // namespace
}  // namespace sortal::testing
