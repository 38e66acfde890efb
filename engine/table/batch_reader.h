// Streams new rows into the codes of a saved model, in memory that does not grow with the rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/table/column_info.h"
#include "engine/table/read_options.h"
#include "engine/table/text_column.h"
#include "kernels/rows/table.h"

struct ArrowArrayStream;

namespace sortal {

class WideInput;

// Consecutive rows. Each table has one block.
struct Batch {
  Table table;
  Table described;                            // No block unless the reader was given that schema.
  TextRun ids;                                // Empty unless the input has an ID column.
  std::vector<std::vector<uint16_t>> labels;  // For each of the model's label columns; Q if missing or absent.
  std::vector<TextRun> cells;                 // With `keep_cells`: the text of every input column, in input order.
  uint64_t first_row = 0;                     // From 0.
  // The cells whose values the model has not seen, as pairs of a place among its columns and a row of the batch.
  std::vector<std::pair<size_t, size_t>> unseen = {};
};

struct InputHeader {
  std::vector<std::string> names;   // The input's columns.
  std::vector<std::string> absent;  // The columns that shape the classes and are not in the input. They are missing.
  std::string id;                   // The name of the ID column, or empty.
};

// `header` is called first, then `process` on several batches at once, then `finish` on those batches in order, and so
// on. `header` and `finish` run on the calling thread. Any of them may be empty.
struct BatchHandler {
  std::function<void(const InputHeader&)> header;
  // Runs inside a parallel loop, with worker < threads. It returns any bytes, such as the lines of output.
  std::function<std::string(const Batch&, int worker)> process;
  std::function<void(Batch&, std::string& processed)> finish;
  bool keep_cells = false;
  // Then rows without a filled cell count at the end of a file too, and a last row of totals is an error.
  bool rows_are_cases = true;
};

struct UnseenValue {
  std::string column;
  std::string value;
  uint64_t cells = 0;
};

struct BatchSummary {
  uint64_t rows = 0;
  std::vector<UnseenValue> unseen;  // Read as missing. At most kUnseenValuesListed for each column.
  std::vector<std::string> notes;   // Sentences for the user on unseen values and absent columns.
};

inline constexpr size_t kUnseenValuesListed = 10;

// Build it once for a model. It may then be used by several threads at once.
class BatchReader {
 public:
  // `described` may be null, and then those columns are not read. With `only_covariates`, its others are missing.
  BatchReader(std::vector<ColumnInfo> columns, std::shared_ptr<const Schema> schema,
              std::shared_ptr<const Schema> described = nullptr, bool only_covariates = false);

  // Of the options, these use format, missing, id, weights, threads and stop. Columns are matched by name, and others
  // are passed over. Input that has none of the columns that shape the classes is an error.
  BatchSummary read(const std::vector<std::string>& paths, const ReadOptions& options,
                    const BatchHandler& handler) const;
  BatchSummary read(ArrowArrayStream& stream, const ReadOptions& options, const BatchHandler& handler) const;

  // `beside` may be null, and otherwise has further columns for the same rows.
  BatchSummary read(std::shared_ptr<const WideInput> matrix, ArrowArrayStream* beside, const ReadOptions& options,
                    const BatchHandler& handler) const;

  struct Model;

 private:
  std::shared_ptr<const Model> model_;
};

}  // namespace sortal
