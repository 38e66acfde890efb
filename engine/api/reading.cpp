#include "engine/api/reading.h"

#include "engine/system/threads.h"
#include "engine/table/arrow/arrow_abi.h"
#include "engine/table/sparse/matrix_files.h"
#include "engine/table/sparse/wide_source.h"

namespace sortal {
namespace {

struct OpenStream : ArrowArrayStream {
  explicit OpenStream(const Columns& columns) : ArrowArrayStream() { columns.export_to(*this); }
  OpenStream(const OpenStream&) = delete;
  ~OpenStream() { release(this); }
};

bool has_columns(const Input& input) { return input.columns && !(input.matrix && input.columns->names().empty()); }

}  // namespace

Input::Input(const SparseMatrix& table)
    : matrix(read_compressed({table.rows, table.columns, table.by_rows, table.starts, table.indices, table.values},
                             "the matrix", false)) {}

int threads_of(const Control& control) {
  return control.threads == 0 ? settle_threads() : settle_threads(control.threads);
}

void poll_stop(const Control& control) {
  if (control.stop && control.stop()) throw ReadStopped();
}

ReadOptions reading_of(const Input& input, const Control& control, const Model* model) {
  if (!input.columns && !input.matrix && input.files.empty()) throw UsageError("the input has no file and no columns");
  ReadOptions options = input.reading;
  options.threads = threads_of(control);
  options.stop = control.stop;
  if (model != nullptr && options.missing == kDefaultMissing) options.missing = model->missing;
  return options;
}

Dataset read_whole(const Input& input, const ReadOptions& options) {
  Collective alone;
  if (!input.columns && !input.matrix) return read_dataset(input.files, options, alone);
  if (!has_columns(input)) return read_dataset(*open_table(input.matrix, nullptr, options), options, alone);
  OpenStream stream(*input.columns);
  if (input.matrix) return read_dataset(*open_table(input.matrix, open_arrow(stream).get(), options), options, alone);
  return read_dataset(stream, options, alone);
}

BatchSummary read_batches(const BatchReader& reader, const Input& input, const ReadOptions& options,
                          const BatchHandler& handler) {
  if (!input.columns && !input.matrix) return reader.read(input.files, options, handler);
  if (!has_columns(input)) return reader.read(input.matrix, nullptr, options, handler);
  OpenStream stream(*input.columns);
  if (input.matrix) return reader.read(input.matrix, &stream, options, handler);
  return reader.read(stream, options, handler);
}

}  // namespace sortal
