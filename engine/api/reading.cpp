#include "engine/api/reading.h"

#include "engine/system/threads.h"
#include "engine/table/arrow/arrow_abi.h"

namespace sortal {
namespace {

struct OpenStream : ArrowArrayStream {
  explicit OpenStream(const Columns& columns) : ArrowArrayStream() { columns.export_to(*this); }
  OpenStream(const OpenStream&) = delete;
  ~OpenStream() { release(this); }
};

}  // namespace

int threads_of(const Control& control) {
  return control.threads == 0 ? settle_threads() : settle_threads(control.threads);
}

void poll_stop(const Control& control) {
  if (control.stop && control.stop()) throw ReadStopped();
}

ReadOptions reading_of(const Input& input, const Control& control, const Model* model) {
  if (!input.columns && input.files.empty()) throw UsageError("the input has no file and no columns");
  ReadOptions options = input.reading;
  options.threads = threads_of(control);
  options.stop = control.stop;
  if (model != nullptr && options.missing == kDefaultMissing) options.missing = model->missing;
  return options;
}

Dataset read_whole(const Input& input, const ReadOptions& options) {
  Collective alone;
  if (!input.columns) return read_dataset(input.files, options, alone);
  OpenStream stream(*input.columns);
  return read_dataset(stream, options, alone);
}

BatchSummary read_batches(const BatchReader& reader, const Input& input, const ReadOptions& options,
                          const BatchHandler& handler) {
  if (!input.columns) return reader.read(input.files, options, handler);
  OpenStream stream(*input.columns);
  return reader.read(stream, options, handler);
}

}  // namespace sortal
