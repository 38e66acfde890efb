// Bytes that are read forwards.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace sortal {

inline constexpr size_t kStreamBufferBytes = size_t{256} << 10;

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // The next bytes, which stay unread. There are fewer than asked for only at the end.
  std::string_view peek(size_t bytes);
  // Fills the buffer unless the stream ends. Returns the number of bytes.
  size_t read(std::span<char> buffer);

 private:
  // Gives at least one byte, or none at the end.
  virtual size_t produce(std::span<char> buffer) = 0;

  std::string peeked_;
  bool ended_ = false;
};

}  // namespace sortal
