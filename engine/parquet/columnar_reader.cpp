// Reads one process's share of Parquet and Arrow files, as record batches.
#include <arrow/c/bridge.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/parquet/grouped_file.h"
#include "engine/parquet/joint_table.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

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

class ShareReader final : public BatchFeed {
 public:
  ShareReader(const std::vector<ColumnarFile>& files, int rank, int ranks) {
    std::vector<std::shared_ptr<arrow::Schema>> schemas;
    std::vector<Stretch> groups;
    int64_t total = 0;
    for (size_t number = 0; number < files.size(); ++number) {
      const GroupedFile file(files[number]);
      schemas.push_back(file.schema());
      for (size_t group = 0; group < file.weights().size(); total += file.weights()[group++]) {
        groups.push_back({number, static_cast<int>(group), file.weights()[group], total});
      }
    }
    table_ = std::make_unique<JointTable>(files, std::move(schemas));
    for (Stretch group : groups) {
      group.end = std::min(scaled(total, rank + 1, ranks) - group.begin, group.weight);
      group.begin = std::max<int64_t>(scaled(total, rank, ranks) - group.begin, 0);
      if (group.begin < group.end) share_.push_back(group);
    }
  }

  void get_schema(ArrowSchema& schema) override { check(arrow::ExportSchema(*table_->schema(), &schema)); }

  bool next(ArrowBatch& batch) override {
    const BatchPointer rows = next_batch();
    if (rows) check(arrow::ExportRecordBatch(*rows, &batch.cells, &batch.own_schema));
    return rows != nullptr;
  }

 private:
  static void check(const arrow::Status& status) {
    if (!status.ok()) throw InputError(fmt::format("cannot read the table: {}", status.message()));
  }

  void start_stretch() {
    const Stretch& stretch = share_[started_];
    if (started_ == 0 || share_[started_ - 1].file != stretch.file) {
      file_ = std::make_unique<GroupedFile>(table_->file(stretch.file));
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
      if (!batch) throw InputError(fmt::format("{} has fewer rows than it says", table_->file(file).path));
      const int64_t skipped = std::min(to_skip_, batch->num_rows());
      const int64_t taken = std::min(to_take_, batch->num_rows() - skipped);
      to_skip_ -= skipped;
      to_take_ -= taken;
      if (taken > 0) return table_->arranged(file, *batch->Slice(skipped, taken));
    }
    return nullptr;
  }

  std::unique_ptr<JointTable> table_;
  std::vector<Stretch> share_;
  size_t started_ = 0;
  std::unique_ptr<GroupedFile> file_;
  int64_t to_skip_ = 0;
  int64_t to_take_ = 0;
};

}  // namespace

extern "C" void sortal_parquet_entry(const std::vector<ColumnarFile>& files, int rank, int ranks,
                                     std::unique_ptr<BatchFeed>& feed) {
  feed = std::make_unique<ShareReader>(files, rank, ranks);
}

}  // namespace sortal
