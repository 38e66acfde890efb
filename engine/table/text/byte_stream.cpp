#include "engine/table/text/byte_stream.h"

#include <algorithm>

namespace sortal {

std::string_view ByteStream::peek(size_t bytes) {
  if (peeked_.size() < bytes) {
    std::string ahead(bytes, '\0');
    ahead.resize(read(ahead));
    peeked_ = std::move(ahead);
  }
  return std::string_view(peeked_).substr(0, bytes);
}

size_t ByteStream::read(std::span<char> buffer) {
  size_t done = peeked_.copy(buffer.data(), buffer.size());
  peeked_.erase(0, done);
  while (!ended_ && done < buffer.size()) {
    const size_t bytes = produce(buffer.subspan(done));
    ended_ = bytes == 0;
    done += bytes;
  }
  return done;
}

}  // namespace sortal
