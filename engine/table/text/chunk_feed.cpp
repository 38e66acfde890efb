#include "engine/table/text/chunk_feed.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <exception>

#include "engine/table/limits.h"
#include "engine/table/text/margins.h"
#include "engine/table/text/tokeniser.h"
#include "engine/table/unicode.h"
#include "kernels/base/task_record.h"

namespace sortal {
namespace {

constexpr size_t kCarryRoom = size_t{64} << 10;

uint64_t count_rows_with(std::string_view rows, char separator) {
  uint64_t count = 0;
  for (size_t at = 0; (at = rows.find(separator, at)) != std::string_view::npos; ++count) {
    at = rows.find_first_of("\r\n", at);
  }
  return count;
}

}  // namespace

ChunkFeed::ChunkFeed(std::vector<FilePart> parts, Opener open, size_t chunk_bytes)
    : parts_(std::move(parts)), open_(std::move(open)), chunk_bytes_(chunk_bytes) {}

bool ChunkFeed::next(Chunk& chunk, Piece& piece) {
  std::exception_ptr failure;
  const auto attempt = [&](const auto& step) {
    try {
      if (!failure) step();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  {
    const std::lock_guard lock(claim_mutex_);
    const ExclusiveStep step;
    if (part_ == parts_.size()) return false;
    piece.sequence = claimed_++;
    attempt([&] { claim(chunk, piece); });
    if (failure) part_ = parts_.size();
  }
  attempt([&] {
    if (chunk.file->source.size()) chunk.file->source.read(chunk.offset, {&chunk.buffer[kCarryRoom], chunk.bytes});
  });
  {
    std::unique_lock lock(turn_mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == piece.sequence; });
    const ExclusiveStep step;
    attempt([&] { cut(chunk); });
    ++turn_;
  }
  turn_changed_.notify_all();
  if (failure) std::rethrow_exception(failure);
  return true;
}

std::vector<std::string> ChunkFeed::notes() const {
  std::vector<std::string> notes;
  if (const uint64_t rows = dropped_rows_) {
    notes.push_back(fmt::format("Skipped {} row{} of bare separators below the data.", rows, rows == 1 ? "" : "s"));
  }
  if (!footers_.empty())
    notes.push_back(fmt::format("Skipped the footer below the data: {}.", shown_list(footers_, 3)));
  return notes;
}

// A stream is read here, in order. A plain file is read afterwards, by all workers at once.
void ChunkFeed::claim(Chunk& chunk, Piece& piece) {
  const FilePart& part = parts_[part_];
  if (!file_) {
    file_ = open_(part.file);
    offset_ = std::max(part.begin, file_->layout.body_offset);
    if (part.begin == 0) piece.lines.first = file_->layout.body_line;
  }
  piece.lines.file = file_->source.name();
  if (!chunk.buffer)
    chunk.buffer = std::make_unique_for_overwrite<char[]>(kCarryRoom + chunk_bytes_ + 1 + kTextPadding);
  const uint64_t end = std::min(part.end, file_->source.size().value_or(FilePart::kEnd));
  const size_t wanted = std::min<uint64_t>(chunk_bytes_, end - offset_);
  chunk.file = file_;
  chunk.offset = offset_;
  chunk.bytes = file_->source.size() ? wanted : file_->source.read(offset_, {&chunk.buffer[kCarryRoom], wanted});
  offset_ += chunk.bytes;
  chunk.ends_part = offset_ == end || chunk.bytes < wanted;
  chunk.ends_file = chunk.ends_part && part.end == FilePart::kEnd;
  if (chunk.ends_part) {
    file_.reset();
    ++part_;
  }
}

void ChunkFeed::cut(Chunk& chunk) {
  char* const fresh = &chunk.buffer[kCarryRoom];
  size_t length = carried_.size() + chunk.bytes;
  chunk.text = {};
  if (length < retry_bytes_ && !chunk.ends_part) {
    carried_.append(fresh, chunk.bytes);
    return;
  }
  char* start = nullptr;
  if (carried_.size() <= kCarryRoom) {
    start = fresh - carried_.size();
    carried_.copy(start, carried_.size());
  } else {
    chunk.joined = std::move(carried_.append(fresh, chunk.bytes).append(1 + kTextPadding, '\n'));
    start = chunk.joined.data();
  }
  carried_.clear();
  // With line feeds for padding, a carriage return at the very end waits to see what follows it.
  std::memset(start + length, '\n', 1 + kTextPadding);
  if (chunk.ends_part && length > 0 && start[length - 1] != '\n') ++length;

  const std::string_view text(start, length);
  chunk.text = text.substr(0, usable_length(chunk, text));
  if (!chunk.ends_part) carried_ = text.substr(chunk.text.size());
  // Doubling keeps the work on a very long record linear.
  retry_bytes_ = std::min(2 * carried_.size(), kMaxRowBytes + 1);
}

// Blank rows and what may be footnotes are held back, because those that end a file are dropped.
size_t ChunkFeed::usable_length(const Chunk& chunk, std::string_view text) {
  const FileLayout& layout = chunk.file->layout;
  if (chunk.ends_part && !chunk.ends_file) return text.size();
  if (chunk.ends_file) {
    Tail tail = find_tail(text, layout);
    if (!tail.footer.empty()) {
      footers_.push_back(std::move(tail.footer));
    } else if (keeps_blank_rows_ && layout.names.size() > 1) {
      return text.size();
    } else if (!layout.aligned) {
      dropped_rows_ += count_rows_with(text.substr(tail.rows_end), layout.separator);
    }
    return tail.rows_end;
  }
  const RecordEnds ends = find_record_ends(text, layout.separator);
  const size_t filled = find_tail(text.substr(0, ends.last), layout).doubtful;
  if (filled > 0 || text.size() <= kMaxRowBytes) return filled;
  if (ends.last == 0) throw LineFault{0, unfinished_record_message(ends.ends_in_quotes, text.size())};
  return ends.last;
}

}  // namespace sortal
