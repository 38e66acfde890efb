// Delimited files as a source of rows.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "engine/table/agreement.h"
#include "engine/table/arrow/columnar_source.h"
#include "engine/table/labelled/labelled_source.h"
#include "engine/table/staging/row_source.h"
#include "engine/table/text/chunk_feed.h"
#include "engine/table/text/chunk_parser.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

// A chunk becomes a block, which should have many rows.
size_t chunk_bytes_for(const FileLayout& layout) {
  return std::clamp(1024 * layout.typical_row_bytes, size_t{1} << 20, size_t{16} << 20);
}

class FileSource final : public RowSource {
 public:
  FileSource(std::vector<std::string> paths, TextFormat format, std::vector<FilePart> parts, size_t chunk_bytes,
             std::unique_ptr<TextSource> first)
      : paths_(std::move(paths)),
        format_(std::move(format)),
        first_(std::make_shared<OpenFile>(paths_[0], format_, std::move(first))) {
    notes_ = first_->layout.notes;
    written_names_ = first_->layout.names;
    make_names_distinct(first_->layout.names, notes_);
    names_ = first_->layout.names;
    style_ = first_->layout.style;
    if (chunk_bytes == 0) chunk_bytes = chunk_bytes_for(first_->layout);
    if (paths_.size() == 1 && first_->source.size()) most_chunks_ = 1 + *first_->source.size() / chunk_bytes;
    feed_.emplace(
        std::move(parts), [this](size_t file) { return open(file); }, chunk_bytes);
  }

  const std::vector<std::string>& written_names() const override { return written_names_; }
  bool has_header_line() const override { return true; }
  void keep_last_blank_rows() override { feed_->keep_last_blank_rows(); }

  int prepare(int threads) override {
    workers_.resize(std::min<uint64_t>(threads, most_chunks_));
    return static_cast<int>(workers_.size());
  }

  bool next(std::span<ColumnStager> stagers, Piece& piece) override {
    Worker& worker = workers_[piece.worker];
    if (!feed_->next(worker.chunk, piece)) return false;
    worker.parser.parse(worker.chunk, stagers, piece);
    return true;
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes = notes_;
    if (std::any_of(workers_.begin(), workers_.end(), [](const Worker& one) { return one.parser.met_comments(); })) {
      notes.emplace_back("Skipped comments: lines that start with # and are not rows.");
    }
    for (std::string& note : feed_->notes()) notes.push_back(std::move(note));
    return notes;
  }

 private:
  struct alignas(128) Worker {
    Chunk chunk;
    ChunkParser parser;
  };

  std::shared_ptr<OpenFile> open(size_t number) {
    auto file = number == 0 ? first_ : std::make_shared<OpenFile>(paths_[number], format_);
    FileLayout& layout = file->layout;
    if (number > 0) {
      for (const std::string& note : layout.notes) notes_.push_back(fmt::format("{}: {}", paths_[number], note));
      make_names_distinct(layout.names, layout.notes);
    }
    if (layout.shows_decimal_mark && layout.style.decimal_mark != style_.decimal_mark) {
      throw InputError(
          fmt::format("{} has '{}' as its decimal mark, but {} was read with '{}'. Write them alike, or give {}",
                      paths_[number], layout.style.decimal_mark, paths_[0], style_.decimal_mark, spelled("decimal")));
    }
    file->positions = match_columns(names_, first_->source.name(), layout.names, file->source.name());
    return file;
  }

  std::vector<std::string> paths_;
  TextFormat format_;
  std::shared_ptr<OpenFile> first_;
  std::vector<std::string> written_names_;
  uint64_t most_chunks_ = UINT64_MAX;
  std::optional<ChunkFeed> feed_;
  std::vector<Worker> workers_;
};

void check_paths(const std::vector<std::string>& paths) {
  if (paths.empty()) throw UsageError("give at least one file of data, or - for standard input");
  if (std::count(paths.begin(), paths.end(), "-") > 1) throw UsageError("standard input (-) can be given only once");
  for (const std::string& path : paths) {
    std::error_code error;
    if (path == "-" || std::filesystem::exists(std::filesystem::status(path, error))) continue;
    throw InputError(fmt::format("cannot open {}: {}", path, error.message()));
  }
}

}  // namespace

std::unique_ptr<RowSource> open_files(const std::vector<std::string>& paths, const TextFormat& format,
                                      Collective& collective, size_t chunk_bytes, std::unique_ptr<TextSource> first) {
  std::unique_ptr<RowSource> source;
  together(collective, [&] {
    check_paths(paths);
    source = open_if_columnar(paths, collective.rank(), collective.size());
    if (!source) source = open_if_labelled(paths, format, collective.rank(), collective.size());
  });
  if (source) return source;
  std::vector<FilePart> parts = share_files(paths, format, collective);
  together(collective, [&] {
    source = std::make_unique<FileSource>(paths, format, std::move(parts), chunk_bytes, std::move(first));
  });
  return source;
}

}  // namespace sortal
