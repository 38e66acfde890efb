// Builds a table of columns in memory.
#include <fmt/core.h>

#include <utility>

#include "engine/api/columns_state.h"
#include "engine/table/arrow/declared_columns.h"

namespace sortal {

AddedColumn& Columns::State::add(std::string name, size_t rows) {
  if (!added.empty() && rows != added_rows) {
    throw InputError(fmt::format("'{}' has {} rows, and the columns before it have {}", name, rows, added_rows));
  }
  added_rows = rows;
  names.push_back(std::move(name));
  return added.emplace_back();
}

Columns::Columns() : state_(std::make_shared<State>()) {}

Columns::Columns(ArrowArrayStream& stream) : Columns() {
  if (stream.release == nullptr) throw UsageError("the Arrow stream has already been released");
  state_->stream.take(stream);
  ArrowSchema& type = state_->stream_type;
  if (state_->stream.get_schema(&state_->stream, &type) != 0) throw InputError(last_error_of(state_->stream));
  if (std::string_view(type.format) != "+s") throw InputError("the Arrow stream holds one array; give a table");
  for (const ArrowSchema* column : std::span(type.children, type.n_children)) {
    state_->names.emplace_back(column->name == nullptr ? "" : column->name);
  }
}

void Columns::add(std::string name, std::span<const double> numbers) {
  add(std::move(name), Array{"g", numbers.data(), numbers.size(), sizeof(double), sizeof(double)});
}

void Columns::add(std::string name, std::span<const int64_t> numbers) {
  add(std::move(name), Array{"l", numbers.data(), numbers.size(), sizeof(int64_t), sizeof(int64_t)});
}

void Columns::add(std::string name, const std::vector<std::string>& texts) {
  add(std::move(name), texts.size(), [&](size_t row) -> std::string_view { return texts[row]; });
}

void Columns::add(std::string name, size_t rows, const std::function<std::string_view(size_t)>& text_of) {
  AddedColumn& column = state_->add(std::move(name), rows);
  try {
    column.texts.assign(rows, text_of);
  } catch (...) {
    state_->added.pop_back();
    state_->names.pop_back();
    throw;
  }
  column.type.take(column.texts.type);
  column.array.take(column.texts.array);
}

void Columns::add(std::string name, Array array) {
  const bool known_width = array.width == 1 || array.width == 2 || array.width == 4 || array.width == 8;
  if (!known_width ||
      (array.valid != nullptr && array.rows > 1 && array.stride != static_cast<ptrdiff_t>(array.width))) {
    throw UsageError(fmt::format("'{}' needs items of 1, 2, 4 or 8 bytes, side by side if some are not valid", name));
  }
  AddedColumn& column = state_->add(std::move(name), array.rows);
  const Array& items = column.items = std::move(array);
  column.buffers = {items.valid, items.items};
  ArrowSchema type = borrowed_type(items.format.c_str());
  ArrowArray cells = borrowed_array(items.rows, column.buffers);
  if (const auto& categories = items.categories) {
    column.texts.assign(categories->size(), [&](size_t code) -> std::string_view { return (*categories)[code]; });
    type.dictionary = &column.texts.type;
    if (items.ordered) type.flags |= ARROW_FLAG_DICTIONARY_ORDERED;
    if (items.factor) type.metadata = kFactorMetadata;
    cells.dictionary = &column.texts.array;
  }
  column.type.take(type);
  column.array.take(cells);
}

void Columns::add(std::string name, ArrowSchema& type, ArrowArray& array) {
  AddedColumn& column = state_->add(std::move(name), array.length);
  column.type.take(type);
  column.array.take(array);
}

const std::vector<std::string>& Columns::names() const { return state_->names; }

void Columns::rename(std::vector<std::string> names) {
  if (names.size() != state_->names.size()) {
    throw UsageError(fmt::format("{} names were given for {} columns", names.size(), state_->names.size()));
  }
  state_->names = std::move(names);
}

}  // namespace sortal
