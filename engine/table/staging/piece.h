// Consecutive rows that have been read but not yet typed, held column by column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/table/text_column.h"

namespace sortal {

// One column may take different forms in different pieces. No result depends on the form.
enum class Form : uint8_t {
  kAbsent,
  kNarrow,   // One-byte entries of the dictionary of the worker that read the piece.
  kWide,     // Two-byte entries.
  kNumbers,  // Doubles, with tagged NaN for missing.
  kText,
};

struct Strip {
  Form form = Form::kAbsent;
  uint32_t place = 0;  // In the piece's texts, or in its storage in units of 8 bytes.
};

// A fault that is found before the lines of the earlier pieces have been counted.
struct LineFault {
  uint64_t line = 0;  // In the piece, from 0.
  std::string message;
};

// Where a piece's rows are in the input.
struct Lines {
  std::string file;    // Empty for a table in memory, whose lines are its rows.
  uint64_t first = 0;  // From 1. A source leaves it 0 if the piece goes on from the one before.
  uint64_t count = 0;
  std::vector<std::pair<uint32_t, uint32_t>> jumps;  // A row and its line, where that does not follow the last row's.

  uint64_t line_of(size_t row) const;  // In the piece.
  std::string name_line(uint64_t line) const;
  std::string name_row(size_t row) const { return name_line(line_of(row)); }
};

struct Piece {
  size_t sequence = 0;
  int worker = 0;
  size_t rows = 0;
  Lines lines;
  std::exception_ptr failure;

  std::vector<Strip> strips;
  std::unique_ptr<uint64_t[]> storage;
  std::vector<TextRun> texts;
  std::vector<double> weights;  // Empty without a column of weights.

  Form form(size_t column) const { return strips[column].form; }
  bool is_coded(size_t column) const { return form(column) == Form::kNarrow || form(column) == Form::kWide; }
  bool counts(size_t row) const { return weights.empty() || weights[row] > 0; }
  const TextRun& text(size_t column) const { return texts[strips[column].place]; }
  template <class Item>
  std::span<const Item> cells(size_t column) const {
    return {reinterpret_cast<const Item*>(storage.get() + strips[column].place), rows};
  }
  // Calls visit with the span of a coded column's entries, whichever their width.
  template <class Visit>
  auto with_entries(size_t column, Visit visit) const {
    return form(column) == Form::kNarrow ? visit(cells<uint8_t>(column)) : visit(cells<uint16_t>(column));
  }
};

}  // namespace sortal
