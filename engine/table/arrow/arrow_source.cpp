// Arrow record batches as a source of rows.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "engine/table/agreement.h"
#include "engine/table/arrow/arrow_column.h"
#include "engine/table/arrow/batch_feed.h"
#include "engine/table/arrow/declared_columns.h"
#include "engine/table/dataset.h"
#include "engine/table/limits.h"
#include "engine/table/sparse/wide_source.h"
#include "engine/table/staging/row_source.h"
#include "engine/table/text/file_layout.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/rows/schema.h"

namespace sortal {
namespace {

class StreamFeed final : public BatchFeed {
 public:
  explicit StreamFeed(ArrowArrayStream& stream) : stream_(stream) {
    if (stream.release == nullptr) throw UsageError("the Arrow stream has already been released");
  }

  void get_schema(ArrowSchema& schema) override { check(stream_.get_schema(&stream_, &schema)); }
  bool next(ArrowBatch& batch) override {
    check(stream_.get_next(&stream_, &batch.cells));
    return batch.cells.release != nullptr;
  }

 private:
  void check(int status) {
    if (status == 0) return;
    const char* reason = stream_.get_last_error(&stream_);
    throw InputError(fmt::format("cannot read the table: {}", reason == nullptr ? "the Arrow stream failed" : reason));
  }

  ArrowArrayStream& stream_;
};

class ArrowSource final : public RowSource {
 public:
  explicit ArrowSource(std::unique_ptr<BatchFeed> feed) : feed_(std::move(feed)) {
    feed_->get_schema(schema_);
    if (std::string_view(schema_.format) != "+s" || schema_.n_children == 0) {
      throw InputError("the Arrow stream is not a table with at least one column");
    }
    if (static_cast<size_t>(schema_.n_children) > kMaxColumns) {
      throw InputError(fmt::format("there are {} columns, and the limit is {}", schema_.n_children, kMaxColumns));
    }
    for (const ArrowSchema* column : std::span(schema_.children, schema_.n_children)) {
      names_.emplace_back(column->name == nullptr ? "" : column->name);
    }
    clean_column_names(names_, notes_);
    piece_rows_ = rows_in_piece(names_.size());
    for (size_t column = 0; column < names_.size(); ++column) {
      if (lists_its_levels(*schema_.children[column])) lists_[column];
    }
  }

  std::vector<Declared> declared() const override { return declared_columns(schema_); }

  Levels levels(size_t column) const override {
    const auto found = lists_.find(column);
    if (found == lists_.end()) return {};
    const bool ordered = (schema_.children[column]->flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0;
    return {{found->second.begin(), found->second.end()}, ordered ? Levels::Order::kStated : Levels::Order::kNone};
  }

  // Looks ahead, so that a small table starts no threads.
  int prepare(int threads) override {
    if (!fetch()) return 1;
    if (static_cast<size_t>(batch_->cells.length) > piece_rows_) return threads;
    ahead_ = next_batch();
    return ahead_ ? threads : 1;
  }

  bool next(std::span<ColumnStager> stagers, Piece& piece) override {
    std::shared_ptr<const ArrowBatch> batch;
    size_t first = 0;
    {
      const std::lock_guard lock(mutex_);
      piece.sequence = pieces_++;
      if (!fetch()) return false;
      batch = batch_;
      first = used_rows_;
      // Equal pieces, so that none is small.
      const size_t left = batch->cells.length - first;
      piece.lines.count = piece.rows = left / ((left + piece_rows_ - 1) / piece_rows_);
      used_rows_ += piece.rows;
    }
    for (size_t column = 0; column < stagers.size(); ++column) {
      if (!stagers[column].is_skipped()) stage(*batch, column, first, piece.rows, stagers[column]);
    }
    return true;
  }

 private:
  std::shared_ptr<const ArrowBatch> next_batch() {
    if (ahead_ || ended_) return std::exchange(ahead_, nullptr);
    auto batch = std::make_shared<ArrowBatch>();
    ended_ = true;  // A feed that has thrown is not asked again.
    ended_ = !feed_->next(*batch);
    if (ended_) return nullptr;
    if (batch->cells.n_children != schema_.n_children) throw InputError("an Arrow batch does not match its schema");
    for (auto& [column, lists] : lists_) {
      const ArrowSchema& type = type_of(*batch, column);
      const ArrowArray* const values = batch->cells.children[column]->dictionary;
      if (values == nullptr || !is_readable(type) || static_cast<size_t>(values->length) > kMaxValues) continue;
      lists.insert(arrow_texts(*type.dictionary, *values));
    }
    return batch;
  }

  // Returns whether there is a batch with rows left.
  bool fetch() {
    while (!batch_ || used_rows_ == static_cast<size_t>(batch_->cells.length)) {
      batch_ = next_batch();
      used_rows_ = 0;
      if (!batch_) return false;
    }
    return true;
  }

  const ArrowSchema& type_of(const ArrowBatch& batch, size_t column) const {
    return *(batch.own_schema.release != nullptr ? batch.own_schema : schema_).children[column];
  }

  void stage(const ArrowBatch& batch, size_t column, size_t first, size_t rows, ColumnStager& stager) const {
    const ArrowSchema& type = type_of(batch, column);
    if (!is_readable(type)) {
      throw InputError(
          fmt::format("the column {} has the Arrow type {}, which is not text, a number, a truth value or "
                      "a time. Convert it, or ignore it",
                      shown(names_[column]), shown(type.format)));
    }
    try {
      stage_arrow_column(type, *batch.cells.children[column], batch.cells.offset + first, rows, stager);
    } catch (const CellFault& fault) {
      throw LineFault{fault.row, fmt::format("in column {}, {}", shown(names_[column]), fault.message)};
    }
  }

  std::unique_ptr<BatchFeed> feed_;
  Owned<ArrowSchema> schema_;
  size_t piece_rows_ = 0;

  std::mutex mutex_;
  std::map<size_t, std::set<std::vector<std::string>>> lists_;  // By column: the dictionaries that have come.
  std::shared_ptr<const ArrowBatch> batch_;
  std::shared_ptr<const ArrowBatch> ahead_;
  size_t used_rows_ = 0;
  size_t pieces_ = 0;
  bool ended_ = false;
};

}  // namespace

void clean_column_names(std::vector<std::string>& names, std::vector<std::string>& notes) {
  for (std::string& name : names) name = composed(trimmed(name));
  make_names_distinct(names, notes);
}

std::unique_ptr<RowSource> open_batches(std::unique_ptr<BatchFeed> feed) {
  return std::make_unique<ArrowSource>(std::move(feed));
}

std::unique_ptr<RowSource> open_arrow(ArrowArrayStream& stream) {
  return open_batches(std::make_unique<StreamFeed>(stream));
}

Dataset read_dataset(ArrowArrayStream& stream, const ReadOptions& options, Collective& collective) {
  std::unique_ptr<RowSource> source;
  together(collective, [&] { source = open_arrow(stream); });
  if (collective.size() == 1) source = open_table(std::move(source), options);
  return read_own_share(*source, options, collective);
}

}  // namespace sortal
