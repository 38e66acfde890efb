// Splits a chunk into rows and cells, and hands each column's cells to its stager.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/staging/column_stager.h"
#include "engine/table/text/chunk_feed.h"
#include "engine/table/text/tokeniser.h"

namespace sortal {

class ChunkParser {
 public:
  // Sets the piece's rows and counts its lines. Throws LineFault.
  void parse(const Chunk& chunk, std::span<ColumnStager> stagers, Piece& piece);
  bool met_comments() const { return met_comments_; }

 private:
  // These two take rows from the start of the text, and return their bytes.
  size_t take_one_byte_rows(std::string_view text, const OpenFile& file, std::span<ColumnStager> stagers, Piece& piece);
  size_t take_marked_rows(std::string_view text, const OpenFile& file, std::span<ColumnStager> stagers, Piece& piece);
  void find_rows(const FileLayout& layout, Piece& piece);
  bool is_row(size_t record, size_t width, uint64_t line) const;
  void refuse_swallowed_rows(size_t record, const FileLayout& layout, uint64_t line) const;
  void add_rows(size_t rows, uint64_t first_line, Piece& piece);

  Marks marks_;
  std::vector<uint32_t> first_cells_;  // Of the records in the marks that are rows.
  std::vector<uint8_t> turned_;
  std::string squeezed_;
  bool met_comments_ = false;
  size_t slice_bytes_ = 0;
  uint64_t next_row_line_ = 0;
};

}  // namespace sortal
