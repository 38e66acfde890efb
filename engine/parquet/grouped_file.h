// A Parquet or Arrow file, as a list of groups of rows, each of which can be read without the others.
#pragma once

#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/table/arrow/columnar_source.h"

namespace sortal {

using BatchPointer = std::shared_ptr<arrow::RecordBatch>;

class GroupedFile {
 public:
  explicit GroupedFile(const ColumnarFile& file) : path_(file.path) { file.parquet ? open_parquet() : open_arrow(); }

  // The types that the writer gave. Batches may hold the same values in another form.
  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }
  // An Arrow file does not list the rows of its groups, so there each has the mean.
  const std::vector<int64_t>& weights() const { return weights_; }

  // Returns the group's number of rows.
  int64_t start_group(int group);
  // Null at the end of the group.
  BatchPointer next();

  // Reads the whole file, to say for each column whether any cell is not null.
  std::vector<bool> filled_columns();

 private:
  void check(const arrow::Status& status) const;
  template <class Value>
  Value checked(arrow::Result<Value> result) const {
    check(result.status());
    return std::move(result).ValueUnsafe();
  }

  void open_parquet();
  void open_arrow();

  std::string path_;
  std::unique_ptr<parquet::arrow::FileReader> parquet_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> arrow_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<int64_t> weights_;
};

}  // namespace sortal
