// Cuts files into chunks of whole records, for workers that read and parse at the same time.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/staging/piece.h"
#include "engine/table/text/file_layout.h"
#include "engine/table/text/file_shares.h"
#include "engine/table/text/text_source.h"

namespace sortal {

struct OpenFile {
  OpenFile(const std::string& path, const TextFormat& format, std::unique_ptr<TextSource> opened = nullptr)
      : source(opened ? std::move(*opened) : TextSource(path, format)), layout(find_layout(source, format)) {}

  TextSource source;
  FileLayout layout;
  std::vector<uint32_t> positions;  // For each column of the table, its place in this file's rows.
};

// A worker keeps one, so that its buffer is used again.
struct Chunk {
  std::shared_ptr<OpenFile> file;
  std::string_view text;  // Whole records, unless the file ends inside quotes. kTextPadding bytes follow.

  std::unique_ptr<char[]> buffer;
  std::string joined;  // Holds the text instead, when too much was carried over for the buffer.
  uint64_t offset = 0;
  size_t bytes = 0;
  bool ends_part = false;
  bool ends_file = false;
};

class ChunkFeed {
 public:
  using Opener = std::function<std::shared_ptr<OpenFile>(size_t file)>;

  ChunkFeed(std::vector<FilePart> parts, Opener open, size_t chunk_bytes);

  // Sets the piece's sequence, file and, where that is known, its first line. Returns false at the end.
  bool next(Chunk& chunk, Piece& piece);
  // Rows of bare separators at the end of a file are then rows, unless a footer follows them.
  void keep_last_blank_rows() { keeps_blank_rows_ = true; }
  // Sentences on what was dropped from the ends of files.
  std::vector<std::string> notes() const;

 private:
  void claim(Chunk& chunk, Piece& piece);
  void cut(Chunk& chunk);
  size_t usable_length(const Chunk& chunk, std::string_view text);

  std::vector<FilePart> parts_;
  Opener open_;
  size_t chunk_bytes_;

  std::mutex claim_mutex_;
  size_t claimed_ = 0;
  size_t part_ = 0;
  std::shared_ptr<OpenFile> file_;
  uint64_t offset_ = 0;

  // Chunks are cut in order, as each hands its unfinished record to the next.
  std::mutex turn_mutex_;
  std::condition_variable turn_changed_;
  size_t turn_ = 0;
  std::string carried_;
  size_t retry_bytes_ = 0;
  bool keeps_blank_rows_ = false;
  uint64_t dropped_rows_ = 0;
  std::vector<std::string> footers_;
};

}  // namespace sortal
