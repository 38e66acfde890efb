#include "engine/output/line_stream.h"

namespace sortal {

BatchSummary stream_lines(const BatchReader& reader, const InputFiles& source, const LineFormat& format,
                          OutputFile& file) {
  std::vector<CsvLines> workers(source.options.threads);
  BatchHandler handler;
  handler.header = [&](const InputHeader& header) { file.write(format.header(header)); };
  handler.process = [&](const Batch& batch, int worker) {
    workers[worker].clear();
    format.lines(batch, workers[worker]);
    return std::string(workers[worker].view());
  };
  handler.finish = [&](Batch& /*batch*/, std::string& lines) { file.write(lines); };
  handler.keep_cells = format.keep_cells;
  handler.rows_are_cases = format.rows_are_cases;
  return reader.read(source.paths, source.options, handler);
}

}  // namespace sortal
