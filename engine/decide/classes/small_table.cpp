#include "engine/decide/classes/small_table.h"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "engine/decide/source.h"
#include "engine/table/batch_reader.h"
#include "engine/table/text/file_layout.h"

namespace sortal::decide {
namespace {

std::vector<size_t> columns_to_read(const std::vector<std::string>& names, const std::vector<std::string>& usual) {
  std::vector<size_t> places;
  for (const std::string& name : usual) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found != names.end()) places.push_back(found - names.begin());
  }
  if (!usual.empty() && places.size() == usual.size()) return places;
  places.resize(names.size());
  std::iota(places.begin(), places.end(), 0);
  return places;
}

}  // namespace

SmallTable read_small_table(const std::string& path, const char* layout, const std::vector<std::string>& usual) {
  if (!std::filesystem::is_regular_file(path)) fail({path}, "this is not a file. Give a CSV file with {}.", layout);
  ReadOptions options;
  options.format.header = true;
  options.format.header_rows = 1;
  options.missing = {};
  TextSource source(path, options.format);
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
  std::vector<size_t> places;
  BatchHandler handler;
  handler.keep_cells = true;
  handler.rows_are_cases = false;
  handler.header = [&](const InputHeader& header) {
    places = columns_to_read(header.names, usual);
    for (size_t column = 1; column < places.size(); ++column) {
      // The reader would name the column by its position, which could pass for the name of a class.
      if (file.names[places[column]].empty()) {
        fail({path, file.body_line - 1}, "column {} has no name. Give {}.", places[column] + 1, layout);
      }
      table.columns.push_back(header.names[places[column]]);
    }
  };
  handler.finish = [&](Batch& batch, std::string& /*processed*/) {
    for (size_t row = 0; row < batch.cells[0].size(); ++row) {
      const std::string& name = table.names.emplace_back(batch.cells[places[0]][row]);
      if (name.empty() || !seen.insert(name).second)
        fail({path}, "the name '{}' is blank or there twice. Give {}.", name, layout);
      std::vector<double>& numbers = table.rows.emplace_back();
      for (size_t column = 1; column < places.size(); ++column) {
        const std::string_view cell = batch.cells[places[column]][row];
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
