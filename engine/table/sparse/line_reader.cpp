#include "engine/table/sparse/line_reader.h"

#include <fmt/core.h>

#include <cstring>

#include "engine/table/limits.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {

LineReader::LineReader(TextSource& source, const ReadOptions& options)
    : source_(&source),
      options_(&options),
      line_end_(line_end_in(source.head(kWideHeadBytes))),
      buffer_(kStreamBufferBytes) {}

bool LineReader::refill() {
  if (options_->stop && options_->stop()) throw ReadStopped();
  std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
  end_ -= start_;
  start_ = 0;
  if (end_ > kMaxSites) {
    throw InputError(
        fmt::format("{}, line {} is longer than the limit of {} bytes", source_->name(), line_ + 1, kMaxSites));
  }
  if (2 * end_ > buffer_.size()) buffer_.resize(2 * buffer_.size());
  const size_t bytes = source_->read(offset_, std::span(buffer_).subspan(end_));
  offset_ += bytes;
  end_ += bytes;
  return bytes > 0;
}

std::optional<std::string_view> LineReader::next() {
  size_t length = 0;
  do {
    length = std::string_view(buffer_.data() + start_, end_ - start_).find(line_end_);
  } while (length == std::string_view::npos && refill());
  if (start_ == end_) return std::nullopt;
  std::string_view text(buffer_.data() + start_, std::min(length, end_ - start_));
  start_ = std::min(start_ + text.size() + 1, end_);
  if (++line_ == 1 && text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  while (!text.empty() && is_blank_byte(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_blank_byte(text.front())) text.remove_prefix(1);
  return text;
}

std::string LineReader::place() const { return fmt::format("{}, line {}", source_->name(), line_); }

void LineReader::fail(const std::string& message) const { throw InputError(fmt::format("{}: {}", place(), message)); }

std::string LineReader::as_name(std::string_view text) const {
  if (text.size() > kMaxCellBytes) fail(fmt::format("the name is longer than the limit of {} bytes", kMaxCellBytes));
  if (valid_utf8_length(text) < text.size())
    fail(fmt::format("the name is not UTF-8 text. Give the file's {}", spelled("encoding")));
  return composed(text);
}

}  // namespace sortal
