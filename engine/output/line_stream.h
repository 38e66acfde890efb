// Turns a table into lines of CSV, a batch at a time, in parallel and in order.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/output/csv_line.h"
#include "engine/system/files.h"
#include "engine/table/batch_reader.h"

namespace sortal {

struct InputFiles {
  std::vector<std::string> paths;
  ReadOptions options;
};

struct LineFormat {
  std::function<std::string(const InputHeader&)> header;
  std::function<void(const Batch&, CsvLines&)> lines;  // Called on several threads at once.
  bool keep_cells = false;                             // These two are as in BatchHandler.
  bool rows_are_cases = true;
};

BatchSummary stream_lines(const BatchReader& reader, const InputFiles& source, const LineFormat& format,
                          OutputFile& file);

}  // namespace sortal
