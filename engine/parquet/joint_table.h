// The columns of the table that several files make, and where each file has them.
#pragma once

#include <arrow/type.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/parquet/grouped_file.h"

namespace sortal {

// The columns are those of the first file, then any index that only later ones have, then the keys of folders that are
// named KEY=VALUE, as Hive and Spark divide a table. Throws InputError if the files do not fit together.
class JointTable {
 public:
  JointTable(std::vector<ColumnarFile> files, std::vector<std::shared_ptr<arrow::Schema>> schemas);

  const ColumnarFile& file(size_t number) const { return files_[number]; }
  std::shared_ptr<arrow::Schema> schema() const { return arrow::schema(fields_, schemas_[0]->metadata()); }
  // Rows of one file, with the table's columns. Their types are the file's own.
  BatchPointer arranged(size_t file, const arrow::RecordBatch& rows) const;

 private:
  void add_columns_outside_first_file();
  void find_places(size_t file);
  void settle_type(size_t column);
  bool has_cells(size_t file, size_t column);
  [[noreturn]] void refuse(size_t first, size_t second, const std::string& difference) const;

  std::vector<ColumnarFile> files_;
  std::vector<std::shared_ptr<arrow::Schema>> schemas_;
  std::vector<std::map<std::string, std::string>> partitions_;  // For each file, the value of each key.
  arrow::FieldVector fields_;
  std::vector<std::vector<int>> places_;        // [file][column of the table], or -1 where the file lacks it.
  std::map<size_t, std::vector<bool>> filled_;  // By file, for those that had to be read to settle a type.
};

}  // namespace sortal
