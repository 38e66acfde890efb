#include "engine/decide/classes/small_table.h"

#include <filesystem>
#include <set>

#include "engine/decide/source.h"
#include "engine/table/batch_reader.h"
#include "engine/table/file_layout.h"

namespace sortal::decide {

SmallTable read_small_table(const std::string& path, const char* layout) {
  if (!std::filesystem::is_regular_file(path)) fail({path}, "this is not a file. Give a CSV file with {}.", layout);
  ReadOptions options;
  options.format.header = true;
  options.missing = {};
  TextSource source(path, options.format.encoding);
  const FileLayout file = find_layout(source, options.format);
  if (std::set(file.names.begin(), file.names.end()).size() != file.names.size()) {
    fail({path, file.body_line - 1}, "two columns have one name. Give {}.", layout);
  }
  // The reader wants a column to code. Only the text of the cells is used.
  ColumnInfo key;
  key.name = file.names[0].empty() ? "1" : file.names[0];
  key.type = ColumnType::kCategorical;
  key.use = ColumnUse::kShapes;
  key.values = {"a", "b"};
  const auto schema = std::make_shared<Schema>();
  schema->add_categorical(key.values.size());
  SmallTable table;
  std::set<std::string> seen;
  BatchHandler handler;
  handler.keep_cells = true;
  handler.header = [&](const InputHeader& header) {
    table.columns.assign(header.names.begin() + 1, header.names.end());
  };
  handler.finish = [&](Batch& batch, std::string& /*processed*/) {
    for (size_t row = 0; row < batch.cells[0].size(); ++row) {
      const std::string& name = table.names.emplace_back(batch.cells[0][row]);
      if (name.empty() || !seen.insert(name).second)
        fail({path}, "the name '{}' is blank or there twice. Give {}.", name, layout);
      std::vector<double>& numbers = table.rows.emplace_back();
      for (size_t column = 1; column < batch.cells.size(); ++column) {
        const std::string_view cell = batch.cells[column][row];
        const std::optional<double> number = parse_number(cell, file.style);
        if (!number)
          fail({path}, "row '{}', column '{}': '{}' is not a number. Give {}.", name, table.columns[column - 1], cell,
               layout);
        numbers.push_back(*number);
      }
    }
  };
  BatchReader({key}, schema).read({path}, options, handler);
  if (table.rows.empty() || table.columns.empty()) fail({path}, "there are no numbers. Give {}.", layout);
  return table;
}

}  // namespace sortal::decide
