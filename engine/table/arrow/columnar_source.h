// Parquet and Arrow files as a source of rows. The module that decodes them is in engine/parquet.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/table/arrow/batch_feed.h"

namespace sortal {

struct ColumnarFile {
  std::string path;
  bool parquet = false;  // Or else Arrow's own file format, which is also called Feather.
};

// The module's entry. Sets `feed` to one process's share of the rows, or throws InputError.
using OpenColumnar = void(const std::vector<ColumnarFile>& files, int rank, int ranks,
                          std::unique_ptr<BatchFeed>& feed);

// A folder stands for the files in and below it. Null if the files are not Parquet or Arrow. Throws InputError if only
// some are, or if this build cannot read them.
std::unique_ptr<RowSource> open_if_columnar(const std::vector<std::string>& paths, int rank, int ranks);

}  // namespace sortal
