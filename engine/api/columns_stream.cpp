// The Arrow stream through which the reader takes columns in memory.
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "engine/api/columns_state.h"

namespace sortal {
namespace {

template <class Owner, class Struct>
void release_owner(Struct* exported) {
  delete static_cast<Owner*>(exported->private_data);
  exported->release = nullptr;
}

// A schema or a batch whose children are shallow copies of those that the table or its stream holds.
template <class Struct>
struct Exported {
  Struct& add_child(const Struct& child) {
    Struct& copy = children.emplace_back(child);
    copy.release = release_nothing;
    pointers.push_back(&copy);
    return copy;
  }
  static void hand_over(std::unique_ptr<Exported> owner, Struct& parent) {
    parent.n_children = std::ssize(owner->pointers);
    parent.children = owner->pointers.data();
    parent.release = release_owner<Exported>;
    parent.private_data = owner.release();
  }

  std::shared_ptr<Columns::State> table;
  std::deque<Struct> children = {};
  std::vector<Struct*> pointers = {};
  Held<Struct> from_stream = {};
  std::unique_ptr<uint64_t[]> gathered = {};
  std::deque<std::array<const void*, 2>> buffers = {};
};

template <class Item>
void gather_items(const Columns::Array& from, size_t first, size_t rows, char* to) {
  const ptrdiff_t stride = from.stride;
  const char* item = static_cast<const char*>(from.items) + static_cast<ptrdiff_t>(first) * stride;
  for (size_t row = 0; row < rows; ++row, item += stride) std::memcpy(to + row * sizeof(Item), item, sizeof(Item));
}

class ColumnsStream {
 public:
  explicit ColumnsStream(std::shared_ptr<Columns::State> table) : table_(std::move(table)) {}

  void give(ArrowSchema& out) const {
    auto owner = std::make_unique<Exported<ArrowSchema>>();
    owner->table = table_;
    for (const ArrowSchema* type : std::span(table_->stream_type.children, table_->stream_type.n_children)) {
      owner->add_child(*type);
    }
    for (const AddedColumn& column : table_->added) owner->add_child(column.type);
    for (size_t i = 0; i < table_->names.size(); ++i) owner->pointers[i]->name = table_->names[i].c_str();
    out = borrowed_type("+s");
    out.metadata = table_->stream_type.metadata;
    Exported<ArrowSchema>::hand_over(std::move(owner), out);
  }

  void give(ArrowArray& out) {
    auto batch = std::make_unique<Exported<ArrowArray>>();
    batch->table = table_;
    const std::optional<size_t> rows = table_->stream.release != nullptr ? pull(*batch) : next_slice();
    out = {};
    if (!rows) return;
    slice_added(*batch, *rows);
    first_ += *rows;
    out = borrowed_array(*rows, batch->buffers.emplace_back());
    out.n_buffers = 1;
    Exported<ArrowArray>::hand_over(std::move(batch), out);
  }

  template <class Struct>
  static int give_without_throwing(ArrowArrayStream* stream, Struct* out) {
    auto& self = *static_cast<ColumnsStream*>(stream->private_data);
    try {
      self.give(*out);
      return 0;
    } catch (const std::exception& error) {
      self.error_ = error.what();
      return EINVAL;
    }
  }
  static const char* last_error(ArrowArrayStream* stream) {
    return static_cast<ColumnsStream*>(stream->private_data)->error_.c_str();
  }

 private:
  std::optional<size_t> pull(Exported<ArrowArray>& batch) const {
    ArrowArray& source = batch.from_stream;
    if (table_->stream.get_next(&table_->stream, &source) != 0) throw InputError(last_error_of(table_->stream));
    const bool ended = source.release == nullptr;
    if (!table_->added.empty() && (ended ? first_ < table_->added_rows : first_ + source.length > table_->added_rows)) {
      throw InputError(fmt::format("'{}' has {} rows, and the table has {}", table_->names.back(), table_->added_rows,
                                   ended ? std::to_string(first_) : "more"));
    }
    if (ended) return {};
    for (const ArrowArray* child : std::span(source.children, source.n_children)) {
      ArrowArray& copy = batch.add_child(*child);
      copy.offset += source.offset;
      copy.length = source.length;
    }
    return source.length;
  }

  // Strided columns are copied, so they go in batches that stay in the cache.
  std::optional<size_t> next_slice() const {
    const size_t left = table_->added_rows - first_;
    if (left == 0) return {};
    if (std::none_of(table_->added.begin(), table_->added.end(), std::mem_fn(&AddedColumn::is_strided))) return left;
    return std::min(left, std::max<size_t>((size_t{1} << 19) / table_->added.size(), 1024));
  }

  void slice_added(Exported<ArrowArray>& batch, size_t rows) const {
    std::vector<std::pair<const Columns::Array*, ArrowArray*>> strided;
    for (const AddedColumn& column : table_->added) {
      ArrowArray& slice = batch.add_child(column.array);
      slice.length = static_cast<int64_t>(rows);
      if (slice.null_count != 0) slice.null_count = -1;
      if (column.is_strided()) {
        strided.emplace_back(&column.items, &slice);
      } else {
        slice.offset += static_cast<int64_t>(first_);
      }
    }
    if (!strided.empty()) gather(batch, strided, rows);
  }

  // The columns of a matrix share their cache lines, so all take a few rows in turn.
  void gather(Exported<ArrowArray>& batch, std::span<const std::pair<const Columns::Array*, ArrowArray*>> strided,
              size_t rows) const {
    constexpr size_t kRowsInTurn = 128;
    batch.gathered = std::make_unique_for_overwrite<uint64_t[]>(rows * strided.size());
    for (size_t i = 0; i < strided.size(); ++i) {
      strided[i].second->buffers =
          batch.buffers.emplace_back(std::array<const void*, 2>{nullptr, &batch.gathered[i * rows]}).data();
    }
    for (size_t row = 0; row < rows; row += kRowsInTurn) {
      for (size_t i = 0; i < strided.size(); ++i) {
        const Columns::Array& from = *strided[i].first;
        const auto copy = from.width == 1   ? gather_items<uint8_t>
                          : from.width == 2 ? gather_items<uint16_t>
                          : from.width == 4 ? gather_items<uint32_t>
                                            : gather_items<uint64_t>;
        char* to = reinterpret_cast<char*>(&batch.gathered[i * rows]) + row * from.width;
        copy(from, first_ + row, std::min(kRowsInTurn, rows - row), to);
      }
    }
  }

  std::shared_ptr<Columns::State> table_;
  size_t first_ = 0;
  std::string error_;
};

}  // namespace

void Columns::export_to(ArrowArrayStream& stream) const {
  if (state_->stream.release != nullptr && state_->stream_used.exchange(true)) {
    throw UsageError("the table's Arrow stream has already been read; make the table again from a new stream");
  }
  stream = {ColumnsStream::give_without_throwing, ColumnsStream::give_without_throwing, ColumnsStream::last_error,
            release_owner<ColumnsStream>, new ColumnsStream(state_)};
}

}  // namespace sortal
