#include "engine/table/text/chunk_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/table/cells/one_byte_cells.h"
#include "engine/table/text/margins.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

// A slice and its marks should fit the first-level cache, and have rows enough to pay for starting on each column.
constexpr size_t kSliceBytes = size_t{12} << 10;
constexpr size_t kOneByteSliceBytes = size_t{24} << 10;
constexpr size_t kSliceRows = 64;
constexpr size_t kMostSliceBytes = size_t{1} << 20;

// One column of a slice.
struct MarkedFields {
  static constexpr bool kQuoted = true;

  const char* text;
  const uint32_t* starts;
  std::span<const uint32_t> first_cells;

  size_t size() const { return first_cells.size(); }
  std::string_view operator[](size_t row) const {
    const uint32_t* start = starts + first_cells[row];
    return {text + start[0], start[1] - start[0] - 1};
  }
  static bool has_room(std::string_view /*field*/) { return true; }
};

}  // namespace

void ChunkParser::parse(const Chunk& chunk, std::span<ColumnStager> stagers, Piece& piece) {
  const OpenFile& file = *chunk.file;
  slice_bytes_ = std::clamp(kSliceRows * file.layout.typical_row_bytes, kSliceBytes, kMostSliceBytes);
  next_row_line_ = 0;
  for (std::string_view rest = chunk.text; !rest.empty();) {
    const size_t bytes = take_one_byte_rows(rest, file, stagers, piece);
    rest.remove_prefix(bytes > 0 ? bytes : take_marked_rows(rest, file, stagers, piece));
  }
}

size_t ChunkParser::take_one_byte_rows(std::string_view text, const OpenFile& file, std::span<ColumnStager> stagers,
                                       Piece& piece) {
  const size_t width = file.layout.names.size();
  if (text.size() < 2 * width) return 0;
  const OneByteShape shape{file.layout.separator, width, 2 * width + (text[2 * width - 1] == '\r' ? 1 : 0)};
  size_t rows = count_one_byte_records(text.substr(0, std::max(kOneByteSliceBytes, slice_bytes_)), shape);
  for (size_t row = 0; shape.separator == ' ' && row < rows; ++row) {
    if (text[row * shape.stride] == '#') rows = row;  // A comment.
  }
  rows -= rows % kTurnedTile;
  if (rows == 0) return 0;
  add_rows(rows, piece.lines.count, piece);
  piece.lines.count += rows;
  turned_.resize(std::max(turned_.size(), (width + kTurnedTile) * rows));
  turn_one_byte_records(text.data(), shape, rows, turned_.data());
  for (size_t column = 0; column < stagers.size(); ++column) {
    if (!stagers[column].is_skipped()) stagers[column].add_bytes({&turned_[file.positions[column] * rows], rows});
  }
  return rows * shape.stride;
}

size_t ChunkParser::take_marked_rows(std::string_view text, const OpenFile& file, std::span<ColumnStager> stagers,
                                     Piece& piece) {
  for (size_t bytes = slice_bytes_;; bytes *= 2) {
    marks_.find(text.substr(0, bytes), file.layout.separator);
    if (marks_.records() > 0) break;
    if (bytes >= text.size()) throw LineFault{piece.lines.count, unfinished_record_message(true, 0)};
  }
  const size_t taken = marks_.record_start(marks_.records());
  std::string_view slice = text.substr(0, taken);
  if (const size_t valid = marks_.is_ascii() ? slice.size() : valid_utf8_length(slice); valid < slice.size()) {
    throw LineFault{piece.lines.count + count_lines(slice.substr(0, valid)), not_utf8_message()};
  }
  if (file.layout.aligned) {
    slice = squeeze_spaces(marks_, squeezed_);
    marks_.find(slice, ' ');
  }
  find_rows(file.layout, piece);
  for (size_t column = 0; column < stagers.size(); ++column) {
    if (stagers[column].is_skipped()) continue;
    const size_t position = file.positions[column];
    try {
      stagers[column].add_fields(MarkedFields{slice.data(), marks_.starts() + position, first_cells_});
    } catch (const CellFault& fault) {
      throw LineFault{piece.lines.line_of(fault.row),
                      fmt::format("in column {}, {}", shown(file.layout.names[position]), fault.message)};
    }
  }
  return taken;
}

void ChunkParser::add_rows(size_t rows, uint64_t first_line, Piece& piece) {
  if (first_line != next_row_line_) piece.lines.jumps.emplace_back(piece.rows, first_line);
  next_row_line_ = first_line + rows;
  piece.rows += rows;
}

void ChunkParser::find_rows(const FileLayout& layout, Piece& piece) {
  const size_t width = layout.names.size();
  first_cells_.clear();
  for (size_t record = 0; record < marks_.records(); ++record) {
    const uint64_t line = piece.lines.count;
    piece.lines.count += marks_.has_quoted_line_ends() ? count_lines(marks_.record(record)) : 1;
    if (marks_.record(record)[0] == '#' && is_comment(marks_, record, width, layout.separator)) [[unlikely]] {
      met_comments_ = true;
      continue;
    }
    if (marks_.cells_in(record) != width && !is_row(record, width, line)) continue;
    if (piece.lines.count > line + 1) [[unlikely]]
      refuse_swallowed_rows(record, layout, line);
    add_rows(1, line, piece);
    first_cells_.push_back(marks_.first_cell(record));
  }
}

// A record of several lines, which would each be a row if its quotes were ordinary characters, has two stray quotes.
void ChunkParser::refuse_swallowed_rows(size_t record, const FileLayout& layout, uint64_t line) const {
  constexpr size_t kSeparatorsByChance = 2;
  constexpr size_t kLinesByChance = 10;
  const size_t separators = layout.names.size() - 1;
  const std::string_view text = marks_.record(record);
  size_t lines = 0;
  size_t alike = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view one = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(one.size() + 1);
    if (one.empty()) continue;
    const bool fits = static_cast<size_t>(std::count(one.begin(), one.end(), layout.separator)) == separators;
    if (lines++ == 0 && !fits) return;
    alike += fits;
  }
  // In an address or a sentence, a space follows a comma.
  const bool is_prose =
      lines < kLinesByChance && text.find(std::string{layout.separator, ' '}) != std::string_view::npos;
  if (is_prose || alike < 2 || 10 * alike < 9 * lines || (lines - 1) * separators <= kSeparatorsByChance) return;
  throw LineFault{line,
                  fmt::format("a quote opens in {} and closes {} lines below, and the lines between look like rows. "
                              "Remove the stray quotes, or put each cell that has one in quotes and write it as \"\"",
                              shown(text.substr(0, text.find_first_of("\r\n"))), count_lines(text) - 1)};
}

// For a record with another number of cells than the header. Blank cells past the end do no harm.
bool ChunkParser::is_row(size_t record, size_t width, uint64_t line) const {
  const size_t cells = marks_.cells_in(record);
  std::string scratch;
  for (size_t position = cells > width ? width : 0; position < cells; ++position) {
    std::string_view field = marks_.cell(record, position);
    if (unquote(field, scratch) && field.empty()) continue;
    const char* remedy = cells > width ? "Put quotes round a cell that holds the separator"
                         : count_lines(marks_.record(record)) > 1
                             ? "Check for a quote that is not closed"
                             : "Add the separators of its blank cells, or remove the line if it is not a row";
    throw LineFault{
        line, fmt::format("{} has {} cell{}, but the table has {} column{}. {}", shown(trimmed(marks_.record(record))),
                          cells, cells == 1 ? "" : "s", width, width == 1 ? "" : "s", remedy)};
  }
  return cells > width;
}

}  // namespace sortal
