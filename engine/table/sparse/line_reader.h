// The lines of a text, however long, one at a time.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/read_options.h"
#include "engine/table/text/text_source.h"

namespace sortal {

inline constexpr size_t kWideHeadBytes = 4096;

// That of a file which starts so. Old Macs, and Excel on new ones, write a carriage return alone.
inline char line_end_in(std::string_view head) {
  return head.find('\n') == std::string_view::npos && head.find('\r') < head.size() - 1 ? '\r' : '\n';
}

class LineReader {
 public:
  LineReader(TextSource& source, const ReadOptions& options);

  // Without its end, or blanks at either side. It is valid until the next call.
  std::optional<std::string_view> next();
  uint64_t line() const { return line_; }
  // These name the last line.
  std::string place() const;
  [[noreturn]] void fail(const std::string& message) const;
  // Fails unless the text is UTF-8 of no more than a cell's size.
  std::string as_name(std::string_view text) const;

 private:
  bool refill();

  TextSource* source_;
  const ReadOptions* options_;
  char line_end_;
  std::vector<char> buffer_;
  size_t start_ = 0;
  size_t end_ = 0;
  uint64_t offset_ = 0;
  uint64_t line_ = 0;
};

inline bool is_blank_byte(char c) { return c == ' ' || c == '\t' || c == '\r'; }

// Removes the first word from the text, with the blanks after it.
inline std::string_view take_word(std::string_view& text) {
  size_t end = 0;
  while (end < text.size() && !is_blank_byte(text[end])) ++end;
  const std::string_view word = text.substr(0, end);
  while (end < text.size() && is_blank_byte(text[end])) ++end;
  text.remove_prefix(end);
  return word;
}

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

}  // namespace sortal
