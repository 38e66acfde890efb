// What a Columns holds, in the structures of Arrow's C interface.
#pragma once

#include <array>
#include <atomic>
#include <deque>

#include "engine/api/sortal/sortal.h"
#include "engine/table/arrow/arrow_abi.h"

namespace sortal {

// A structure of the Arrow interface, moved here from its producer.
template <class Struct>
struct Held : Struct {
  Held() : Struct() {}
  Held(const Held&) = delete;
  ~Held() {
    if (this->release != nullptr) this->release(this);
  }
  void take(Struct& other) {
    static_cast<Struct&>(*this) = other;
    other.release = nullptr;
  }
};

template <class Struct>
void release_nothing(Struct* borrowed) {
  borrowed->release = nullptr;
}

inline ArrowSchema borrowed_type(const char* format) {
  return {format, "", nullptr, ARROW_FLAG_NULLABLE, 0, nullptr, nullptr, release_nothing, nullptr};
}

inline ArrowArray borrowed_array(size_t rows, std::span<const void*> buffers) {
  const int64_t nulls = buffers[0] == nullptr ? 0 : -1;
  return {static_cast<int64_t>(rows),
          nulls,
          0,
          std::ssize(buffers),
          0,
          buffers.data(),
          nullptr,
          nullptr,
          release_nothing,
          nullptr};
}

inline const char* last_error_of(ArrowArrayStream& stream) {
  const char* reason = stream.get_last_error(&stream);
  return reason == nullptr ? "the Arrow stream failed" : reason;
}

struct PackedTexts {
  void assign(size_t rows, const std::function<std::string_view(size_t)>& text_of) {
    offsets.resize(rows + 1);
    for (size_t row = 0; row < rows; ++row) offsets[row + 1] = std::ssize(bytes.append(text_of(row)));
    buffers = {nullptr, offsets.data(), bytes.data()};
    array = borrowed_array(rows, buffers);
  }

  std::string bytes;
  std::vector<int64_t> offsets;
  std::array<const void*, 3> buffers{};
  ArrowSchema type = borrowed_type("U");
  ArrowArray array{};
};

// It points into itself, so it never moves.
struct AddedColumn {
  bool is_strided() const { return items.rows > 1 && items.stride != static_cast<ptrdiff_t>(items.width); }

  Held<ArrowSchema> type;
  Held<ArrowArray> array;
  Columns::Array items;
  std::array<const void*, 2> buffers{};
  PackedTexts texts;  // The cells, or the categories.
};

struct Columns::State {
  AddedColumn& add(std::string name, size_t rows);

  Held<ArrowArrayStream> stream;
  Held<ArrowSchema> stream_type;
  std::atomic<bool> stream_used = false;
  std::deque<AddedColumn> added;
  size_t added_rows = 0;
  std::vector<std::string> names;
};

}  // namespace sortal
