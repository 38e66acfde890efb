// A table read whole, typed and packed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/table/column_info.h"
#include "engine/table/read_options.h"
#include "engine/table/text_column.h"
#include "kernels/base/collective.h"
#include "kernels/rows/table.h"

struct ArrowArrayStream;

namespace sortal {

class WideInput;

// The tables, IDs and labels hold this process's rows. The rest is the same in every process.
struct Dataset {
  std::vector<ColumnInfo> columns;              // Every column of the input in order, then the choices of lists.
  Table table{std::make_shared<Schema>()};      // The columns that shape the classes, with the weights.
  Table described{std::make_shared<Schema>()};  // The same blocks and weights; no blocks if it has no columns.
  TextColumn ids;                               // Empty without an ID column.
  std::vector<std::vector<uint16_t>> labels;    // For each label column, a code for each row; Q if missing.
  std::vector<std::string> notes;               // Sentences for the user: what was set aside, merged or skipped.
  uint64_t total_rows = 0;
  uint64_t first_row = 0;                           // The global number, from 0, of this process's first row.
  WeightKind weight_kind = WeightKind::kFrequency;  // Sampling weights above 0 are scaled to a mean of 1.

  // What the sparse column was made from. It is kept only if the options ask for Store::kSparse.
  std::shared_ptr<const WideInput> wide;

  const ColumnInfo* id_column() const { return find_id_column(columns); }
};

// Reads delimited text files, plain or compressed, as one table. The path "-" is standard input.
// Every process of the collective calls this with the same arguments, and all of them return or all throw.
Dataset read_dataset(const std::vector<std::string>& paths, const ReadOptions& options, Collective& collective);

// Reads a stream of record batches to its end. The caller releases it. With several processes, each passes its own
// share of the rows, in the order of their ranks.
Dataset read_dataset(ArrowArrayStream& stream, const ReadOptions& options, Collective& collective);

}  // namespace sortal
