// The bytes of one input as UTF-8: a file or standard input, unpacked and decoded if it needs that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/table/text/byte_stream.h"
#include "engine/table/text/sheet_text.h"

namespace sortal {

class TextSource {
 public:
  TextSource(const std::string& path, const TextFormat& format);
  TextSource(TextSource&& other) noexcept;
  ~TextSource();

  const std::string& name() const { return name_; }
  const std::optional<SheetChoice>& sheet() const { return sheet_; }  // If the input is a workbook.
  // Known for a plain UTF-8 file, which may be read at any offset by several threads. All else is read forwards.
  std::optional<uint64_t> size() const { return size_; }
  bool can_reopen() const { return can_reopen_; }

  // The first bytes, which stay readable. There are fewer than asked for only at the end of the input.
  std::string_view head(size_t bytes);
  // Fills the buffer unless the input ends. Returns the number of bytes.
  size_t read(uint64_t offset, std::span<char> buffer);

 private:
  class Descriptor;

  size_t pull(std::span<char> buffer);
  size_t read_plain(uint64_t offset, std::span<char> buffer) const;

  std::string name_;
  std::unique_ptr<Descriptor> descriptor_;
  std::unique_ptr<ByteStream> stream_;
  std::optional<SheetChoice> sheet_;
  std::optional<uint64_t> size_;
  bool can_reopen_ = false;
  std::string head_;
  uint64_t pulled_ = 0;
};

}  // namespace sortal
