// Each process starts near its share of the bytes, at the start of a line. That line may be inside quotes. So each
// process finds how its stretch would end under both assumptions, and from these all learn the truth at every start.
#include "engine/table/text/file_shares.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "engine/table/agreement.h"
#include "engine/table/limits.h"
#include "engine/table/text/file_layout.h"
#include "engine/table/text/margins.h"
#include "engine/table/text/text_source.h"
#include "engine/table/text/tokeniser.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

constexpr size_t kWindowBytes = size_t{256} << 10;

struct FilePosition {
  size_t file = 0;
  uint64_t offset = 0;
};

uint64_t measure_text(const std::string& path, const TextFormat& format) {
  const auto refuse = [&] {
    throw UsageError(
        fmt::format("processes cannot share the rows of a pipe ({}). Give a file, or give each process its own pipe, "
                    "with {{rank}} in the name",
                    path));
  };
  if (path == "-") refuse();
  TextSource source(path, format);
  if (!source.can_reopen()) refuse();
  if (const auto size = source.size()) return *size;
  std::vector<char> buffer(kWindowBytes);
  uint64_t size = 0;
  while (const size_t bytes = source.read(size, buffer)) size += bytes;
  return size;
}

FilePosition even_start(const std::vector<double>& sizes, int rank, int ranks) {
  if (rank == ranks) return {sizes.size(), 0};
  auto offset = static_cast<uint64_t>(std::accumulate(sizes.begin(), sizes.end(), 0.0) * rank / ranks);
  size_t file = 0;
  for (; offset > 0 && offset >= static_cast<uint64_t>(sizes[file]); ++file) offset -= sizes[file];
  return {file, offset};
}

// Reads the body of a file in windows of whole lines.
class LineWindows {
 public:
  LineWindows(const std::string& path, const TextFormat& format, uint64_t from)
      : source_(path, format), layout_(find_layout(source_, format)) {
    offset_ = std::max(from, layout_.body_offset);
    in_line_ = from > layout_.body_offset;
  }

  const FileLayout& layout() const { return layout_; }
  uint64_t offset() const { return offset_; }  // Of the current window.

  // The first window starts at the first line that starts after `from`, or at the body. It is empty at the end.
  std::string_view next() {
    for (;;) {
      held_.erase(0, used_);
      offset_ += std::exchange(used_, 0);
      const size_t held = held_.size();
      held_.resize(held + std::max(held, kWindowBytes));
      held_.resize(held + source_.read(offset_ + held, std::span(held_).subspan(held)));
      // A row over the limit is left to the process that reads it, which knows its line.
      if (held_.size() == held || held > kMaxRowBytes) return {};
      padded_.assign(held_).append(kTextPadding, '\n');
      const size_t end = in_line_ ? next_line_start(0) : last_line_start();
      if (end > held_.size() || (end == held_.size() && held_.back() == '\r')) continue;
      used_ = end;
      if (!std::exchange(in_line_, false) && end > 0) return {padded_.data(), end};
      if (end > 0 && last_line_start() > end) {
        padded_.erase(0, end);
        held_.erase(0, end);
        offset_ += end;
        used_ = last_line_start();
        return {padded_.data(), used_};
      }
    }
  }

  // Just past the first line end at or after this place in the window.
  size_t next_line_start(size_t at) const {
    at = padded_.find_first_of("\r\n", at);
    return at + (padded_[at] == '\r' && padded_[at + 1] == '\n' ? 2 : 1);
  }

 private:
  size_t last_line_start() const {
    const size_t complete = held_.size() - (held_.ends_with('\r') ? 1 : 0);
    return std::string_view(held_).substr(0, complete).find_last_of("\r\n") + 1;
  }

  TextSource source_;
  FileLayout layout_;
  std::string held_;
  std::string padded_;
  uint64_t offset_ = 0;
  size_t used_ = 0;
  bool in_line_ = false;
};

struct Stretch {
  // Whether the first line after it starts in quotes, if its own first line does not, and if it does.
  std::array<bool, 2> in_quotes = {false, false};
  bool has_quotes = false;
};

Stretch follow_quotes(const std::string& path, const TextFormat& format, uint64_t from, uint64_t to) {
  LineWindows windows(path, format, from);
  Stretch stretch{{false, from > windows.layout().body_offset}};
  if (to <= windows.layout().body_offset) return stretch;
  for (std::string_view text = windows.next(); !text.empty() && windows.offset() <= to; text = windows.next()) {
    if (to < windows.offset() + text.size()) text = text.substr(0, windows.next_line_start(to - windows.offset()));
    if (text.find('"') == std::string_view::npos) continue;
    stretch.has_quotes = true;
    for (bool& state : stretch.in_quotes)
      state = find_record_ends(text, windows.layout().separator, state).ends_in_quotes;
  }
  return stretch;
}

// The end of a long stretch usually settles it: both assumptions agree, or quotes would hold a row over the limit.
std::array<bool, 2> ends_in_quotes(const std::string& path, const TextFormat& format, uint64_t from, uint64_t to) {
  for (const uint64_t tail : {kWindowBytes, kMaxRowBytes + kWindowBytes}) {
    if (to <= from + 2 * tail) break;
    const Stretch end = follow_quotes(path, format, to - tail, to);
    if (end.in_quotes[0] == end.in_quotes[1]) return end.in_quotes;
    if (!end.has_quotes && tail > kMaxRowBytes) return {false, false};
  }
  return follow_quotes(path, format, from, to).in_quotes;
}

// The first record with a filled cell, unless the rest could be a footer. So the blank rows and the footer at the end
// of a file all fall to the process that sees its end.
FilePosition true_start(const std::string& path, const TextFormat& format, FilePosition near, bool in_quotes) {
  LineWindows windows(path, format, near.offset);
  const char separator = windows.layout().separator;
  if (near.offset <= windows.layout().body_offset) return {near.file, 0};
  std::optional<uint64_t> first_filled;
  size_t doubtful_lines = 0;
  for (std::string_view text = windows.next(); !text.empty(); text = windows.next()) {
    size_t start = 0;
    if (in_quotes) {
      start = find_record_ends(text, separator, true).first;
      if (start == 0) continue;
      in_quotes = false;
    }
    for (size_t end = start; start < text.size(); start = end) {
      end = windows.next_line_start(start);
      const std::string_view line = text.substr(start, end - start);
      if (is_blank_row(line, separator)) continue;
      first_filled = first_filled.value_or(windows.offset() + start);
      if (++doubtful_lines > kMostFooterLines || !may_be_in_footer(line, windows.layout())) {
        return {near.file, *first_filled};
      }
    }
  }
  return {near.file + 1, 0};
}

std::vector<FilePart> parts_between(FilePosition begin, FilePosition end) {
  std::vector<FilePart> parts;
  for (size_t file = begin.file; file <= end.file; ++file) {
    const FilePart part{file, file == begin.file ? begin.offset : 0, file == end.file ? end.offset : FilePart::kEnd};
    if (part.begin < part.end) parts.push_back(part);
  }
  return parts;
}

}  // namespace

std::vector<FilePart> share_files(const std::vector<std::string>& paths, const TextFormat& format,
                                  Collective& collective) {
  const int rank = collective.rank();
  const int ranks = collective.size();
  if (ranks == 1) return parts_between({}, {paths.size(), 0});

  std::vector<double> sizes(paths.size());
  together(collective, [&] {
    for (size_t file = rank; file < paths.size(); file += ranks) sizes[file] = measure_text(paths[file], format);
  });
  collective.sum(sizes);
  FilePosition start = even_start(sizes, rank, ranks);
  const FilePosition next = even_start(sizes, rank + 1, ranks);

  std::array<bool, 2> outcomes = {false, false};
  together(collective, [&] {
    const uint64_t from = start.file == next.file ? start.offset : 0;
    if (next.offset > 0) outcomes = ends_in_quotes(paths[next.file], format, from, next.offset);
  });
  const auto all_outcomes = collective.concatenate(std::vector{outcomes});
  bool in_quotes = false;
  for (int earlier = 0; earlier < rank; ++earlier) in_quotes = all_outcomes[earlier][in_quotes ? 1 : 0];

  together(collective, [&] {
    if (start.offset > 0) start = true_start(paths[start.file], format, start, in_quotes);
  });
  std::vector<FilePosition> starts = gather_values(collective, start);
  starts.push_back({paths.size(), 0});
  return parts_between(starts[rank], starts[rank + 1]);
}

}  // namespace sortal
