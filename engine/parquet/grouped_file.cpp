#include "engine/parquet/grouped_file.h"

#include <arrow/array/array_base.h>
#include <arrow/io/file.h>
#include <arrow/type.h>
#include <fmt/core.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

// Arrow reads these encodings into a dictionary, and refuses to do so for the delta encodings.
bool can_be_dictionary(const parquet::FileMetaData& metadata, int column) {
  for (int group = 0; group < metadata.num_row_groups(); ++group) {
    const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = metadata.RowGroup(group)->ColumnChunk(column);
    for (const parquet::Encoding::type encoding : chunk->encodings()) {
      if (encoding == parquet::Encoding::DELTA_BYTE_ARRAY || encoding == parquet::Encoding::DELTA_LENGTH_BYTE_ARRAY) {
        return false;
      }
    }
  }
  return true;
}

// Parquet has no type for categories. A column is a dictionary here if it was one in the Arrow table that was written.
std::shared_ptr<arrow::Schema> as_written(const arrow::Schema& read, const arrow::Schema* written) {
  const bool known = written != nullptr && written->num_fields() == read.num_fields();
  arrow::FieldVector fields = read.fields();
  for (int column = 0; column < read.num_fields(); ++column) {
    std::shared_ptr<arrow::Field>& field = fields[column];
    if (known && written->field(column)->type()->id() == arrow::Type::DICTIONARY) {
      field = field->WithType(written->field(column)->type());
    } else if (field->type()->id() == arrow::Type::DICTIONARY) {
      field = field->WithType(static_cast<const arrow::DictionaryType&>(*field->type()).value_type());
    }
  }
  return arrow::schema(std::move(fields), read.metadata());
}

}  // namespace

int64_t GroupedFile::start_group(int group) {
  if (parquet_) {
    batches_ = checked(parquet_->GetRecordBatchReader({group}));
    return weights_[group];
  }
  const BatchPointer batch = checked(arrow_->ReadRecordBatch(group));
  check(batch->ValidateFull());  // Its offsets come straight from the file.
  batches_ = checked(arrow::RecordBatchReader::Make({batch}));
  return batch->num_rows();
}

BatchPointer GroupedFile::next() { return checked(batches_->Next()); }

std::vector<bool> GroupedFile::filled_columns() {
  std::vector<bool> filled(schema_->num_fields());
  for (int group = 0; group < std::ssize(weights_); ++group) {
    start_group(group);
    while (const BatchPointer batch = next()) {
      for (int column = 0; column < batch->num_columns(); ++column) {
        if (batch->column(column)->null_count() < batch->num_rows()) filled[column] = true;
      }
    }
  }
  return filled;
}

void GroupedFile::check(const arrow::Status& status) const {
  if (!status.ok()) throw InputError(fmt::format("{} cannot be read: {}", path_, status.message()));
}

void GroupedFile::open_parquet() {
  parquet::ReaderProperties decoding;
  decoding.set_page_checksum_verification(true);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.OpenFile(path_, /*memory_map=*/false, decoding));
  const std::shared_ptr<parquet::FileMetaData> metadata = builder.raw_reader()->metadata();
  parquet::ArrowReaderProperties properties;
  try {
    // Text stays in the dictionary codes that it is stored in.
    for (int column = 0; column < metadata->num_columns(); ++column) {
      const bool text = metadata->schema()->Column(column)->physical_type() == parquet::Type::BYTE_ARRAY;
      properties.set_read_dictionary(column, text && can_be_dictionary(*metadata, column));
    }
    for (int group = 0; group < metadata->num_row_groups(); ++group) {
      weights_.push_back(metadata->RowGroup(group)->num_rows());
    }
  } catch (const parquet::ParquetException& error) {
    check(arrow::Status::IOError(error.what()));
  }
  parquet_ = checked(builder.properties(properties)->Build());
  check(parquet_->GetSchema(&schema_));
  schema_ = as_written(*schema_, parquet_->manifest().origin_schema.get());
}

void GroupedFile::open_arrow() {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  arrow_ = checked(arrow::ipc::RecordBatchFileReader::Open(checked(arrow::io::ReadableFile::Open(path_)), options));
  schema_ = arrow_->schema();
  const int groups = arrow_->num_record_batches();
  if (groups > 0) weights_.assign(groups, 1 + checked(arrow_->CountRows()) / groups);
}

}  // namespace sortal
