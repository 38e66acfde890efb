#include "arguments.h"

namespace sortal::r {
namespace {

// A vector such as 1:n has no items until they are asked for.
const void* items_of(SEXP vector) {
  const void* items = nullptr;
  in_r([&] {
    items = DATAPTR_RO(vector);
    return R_NilValue;
  });
  return items;
}

std::string_view text_at(const SEXP* strings, size_t place) {
  return strings[place] == NA_STRING ? std::string_view() : CHAR(strings[place]);
}

void add_column(Columns& table, const std::string& name, SEXP column) {
  const size_t rows = XLENGTH(column);
  const void* const items = items_of(column);
  if (TYPEOF(column) == REALSXP) return table.add(name, std::span(static_cast<const double*>(items), rows));
  if (TYPEOF(column) == STRSXP) {
    return table.add(name, rows, [&](size_t row) { return text_at(static_cast<const SEXP*>(items), row); });
  }
  Columns::Array array{"i", items, rows, sizeof(int), sizeof(int)};
  if (TYPEOF(column) == LGLSXP) {
    array.categories = {"FALSE", "TRUE"};
  } else if (Rf_isFactor(column) == TRUE) {
    std::vector<std::string>& levels = array.categories.emplace(texts_of(Rf_getAttrib(column, R_LevelsSymbol)));
    levels.insert(levels.begin(), "");  // The codes count from 1.
    array.factor = true;
    array.ordered = Rf_inherits(column, "ordered") == TRUE;
  } else {
    const auto valid = std::make_shared<std::vector<uint8_t>>(rows / 8 + 1);
    for (size_t row = 0; row < rows; ++row) {
      if (static_cast<const int*>(items)[row] != NA_INTEGER) (*valid)[row / 8] |= 1 << row % 8;
    }
    array.valid = valid->data();
    array.owner = valid;
  }
  table.add(name, std::move(array));
}

Input input_of(SEXP table) {
  if (TYPEOF(table) == STRSXP) return texts_of(table);
  Columns columns;
  R_xlen_t place = 0;
  for (const std::string& name : texts_of(Rf_getAttrib(table, R_NamesSymbol))) {
    add_column(columns, name, VECTOR_ELT(table, place++));
  }
  return columns;
}

}  // namespace

std::vector<std::string> texts_of(SEXP strings) {
  if (TYPEOF(strings) != STRSXP) return {};
  const auto* const items = static_cast<const SEXP*>(items_of(strings));
  std::vector<std::string> texts(XLENGTH(strings));
  for (size_t place = 0; place < texts.size(); ++place) texts[place] = CHAR(items[place]);
  return texts;
}

Request::Request(SEXP table, SEXP named_options) : input(input_of(table)) {
  R_xlen_t place = 0;
  for (const std::string& name : texts_of(Rf_getAttrib(named_options, R_NamesSymbol))) {
    set_option(name, texts_of(VECTOR_ELT(named_options, place++)), options, input.reading);
  }
}

}  // namespace sortal::r
