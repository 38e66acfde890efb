// Reads one process's share of Parquet and Arrow files, as a stream of record batches.
// The linter sees this file even where CMake leaves it out.
#if __has_include(<parquet/arrow/reader.h>)

#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/core.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <optional>

#include "engine/table/arrow/columnar_source.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

using BatchPointer = std::shared_ptr<arrow::RecordBatch>;

// A file is a list of groups of rows, each of which can be read without the others.
class GroupedFile {
 public:
  explicit GroupedFile(const ColumnarFile& file) : path_(file.path) { file.parquet ? open_parquet() : open_arrow(); }

  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }
  // An Arrow file does not list the rows of its groups, so there each has the mean.
  const std::vector<int64_t>& weights() const { return weights_; }

  // Returns the group's number of rows.
  int64_t start_group(int group) {
    if (parquet_) {
      batches_ = checked(parquet_->GetRecordBatchReader({group}));
      return weights_[group];
    }
    const BatchPointer batch = checked(arrow_->ReadRecordBatch(group));
    check(batch->ValidateFull());  // Its offsets come straight from the file.
    batches_ = checked(arrow::RecordBatchReader::Make({batch}));
    return batch->num_rows();
  }

  // Null at the end of the group.
  BatchPointer next() { return checked(batches_->Next()); }

 private:
  void check(const arrow::Status& status) const {
    if (!status.ok()) throw InputError(fmt::format("{} cannot be read: {}", path_, status.message()));
  }
  template <class Value>
  Value checked(arrow::Result<Value> result) const {
    check(result.status());
    return std::move(result).ValueUnsafe();
  }

  void open_parquet() {
    parquet::arrow::FileReaderBuilder builder;
    check(builder.OpenFile(path_));
    const std::shared_ptr<parquet::FileMetaData> metadata = builder.raw_reader()->metadata();
    parquet::ArrowReaderProperties properties;
    // Text stays in the dictionary codes that it is stored in.
    for (int column = 0; column < metadata->num_columns(); ++column) properties.set_read_dictionary(column, true);
    parquet_ = checked(builder.properties(properties)->Build());
    check(parquet_->GetSchema(&schema_));
    for (int group = 0; group < metadata->num_row_groups(); ++group) {
      weights_.push_back(metadata->RowGroup(group)->num_rows());
    }
  }

  void open_arrow() {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.use_threads = false;
    arrow_ = checked(arrow::ipc::RecordBatchFileReader::Open(checked(arrow::io::ReadableFile::Open(path_)), options));
    schema_ = arrow_->schema();
    const int groups = arrow_->num_record_batches();
    if (groups > 0) weights_.assign(groups, 1 + checked(arrow_->CountRows()) / groups);
  }

  std::string path_;
  std::unique_ptr<parquet::arrow::FileReader> parquet_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> arrow_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<int64_t> weights_;
};

// A run of rows in one group, measured in the group's weight.
struct Stretch {
  size_t file = 0;
  int group = 0;
  int64_t weight = 0;
  int64_t begin = 0;
  int64_t end = 0;
};

int64_t scaled(int64_t value, int64_t numerator, int64_t denominator) {
  return static_cast<int64_t>(static_cast<__int128>(value) * numerator / denominator);
}

class ShareReader final : public arrow::RecordBatchReader {
 public:
  ShareReader(std::vector<ColumnarFile> files, int rank, int ranks) : files_(std::move(files)) {
    std::vector<Stretch> groups;
    int64_t total = 0;
    for (size_t number = 0; number < files_.size(); ++number) {
      const GroupedFile file(files_[number]);
      if (number == 0) schema_ = file.schema();
      orders_.push_back(column_order(*file.schema(), files_[number].path));
      for (size_t group = 0; group < file.weights().size(); total += file.weights()[group++]) {
        groups.push_back({number, static_cast<int>(group), file.weights()[group], total});
      }
    }
    for (Stretch group : groups) {
      group.end = std::min(scaled(total, rank + 1, ranks) - group.begin, group.weight);
      group.begin = std::max<int64_t>(scaled(total, rank, ranks) - group.begin, 0);
      if (group.begin < group.end) share_.push_back(group);
    }
  }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(BatchPointer* batch) override {
    try {
      *batch = next_batch();
      return arrow::Status::OK();
    } catch (const std::exception& error) {
      return arrow::Status::IOError(error.what());
    }
  }

 private:
  // Where the first file's columns are in another.
  std::vector<int> column_order(const arrow::Schema& other, const std::string& path) const {
    const auto refuse = [&](const std::string& difference) {
      throw InputError(fmt::format("{} and {} differ in {}. Files that make one table need the same columns and types",
                                   files_[0].path, path, difference));
    };
    if (other.num_fields() != schema_->num_fields()) refuse("their number of columns");
    std::vector<int> order;
    for (int column = 0; column < other.num_fields(); ++column) {
      const arrow::Field& field = *schema_->field(column);
      const int place = other.field(column)->name() == field.name() ? column : other.GetFieldIndex(field.name());
      if (place < 0) refuse(fmt::format("the column '{}', which only the first has", field.name()));
      if (const arrow::DataType& type = *other.field(place)->type(); !type.Equals(*field.type())) {
        refuse(fmt::format("the type of '{}' ({} and {})", field.name(), field.type()->ToString(), type.ToString()));
      }
      order.push_back(place);
    }
    return order;
  }

  void start_stretch() {
    const Stretch& stretch = share_[started_];
    if (started_ == 0 || share_[started_ - 1].file != stretch.file) {
      file_ = std::make_unique<GroupedFile>(files_[stretch.file]);
    }
    const int64_t rows = file_->start_group(stretch.group);
    to_skip_ = scaled(rows, stretch.begin, stretch.weight);
    to_take_ = scaled(rows, stretch.end, stretch.weight) - to_skip_;
    ++started_;
  }

  BatchPointer next_batch() {
    while (to_take_ > 0 || started_ < share_.size()) {
      if (to_take_ == 0) {
        start_stretch();
        continue;
      }
      const size_t file = share_[started_ - 1].file;
      const BatchPointer batch = file_->next();
      if (!batch) throw InputError(fmt::format("{} has fewer rows than it says", files_[file].path));
      const int64_t skipped = std::min(to_skip_, batch->num_rows());
      const int64_t taken = std::min(to_take_, batch->num_rows() - skipped);
      to_skip_ -= skipped;
      to_take_ -= taken;
      if (taken > 0) return batch->SelectColumns(orders_[file]).ValueOrDie()->Slice(skipped, taken);
    }
    return nullptr;
  }

  std::vector<ColumnarFile> files_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::vector<int>> orders_;
  std::vector<Stretch> share_;
  size_t started_ = 0;
  std::unique_ptr<GroupedFile> file_;
  int64_t to_skip_ = 0;
  int64_t to_take_ = 0;
};

}  // namespace

extern "C" void sortal_parquet_entry(const std::vector<ColumnarFile>& files, int rank, int ranks,
                                     ArrowArrayStream& stream) {
  const arrow::Status status =
      arrow::ExportRecordBatchReader(std::make_shared<ShareReader>(files, rank, ranks), &stream);
  if (!status.ok()) throw InputError(fmt::format("{} cannot be read: {}", files[0].path, status.message()));
}

}  // namespace sortal

#endif
