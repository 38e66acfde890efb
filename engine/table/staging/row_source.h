// Where rows come from: files, or columns in memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/table/read_options.h"
#include "engine/table/staging/column_stager.h"
#include "engine/table/staging/declared.h"
#include "engine/table/staging/piece.h"
#include "engine/table/text/text_source.h"
#include "kernels/base/collective.h"

struct ArrowArrayStream;

namespace sortal {

class WideInput;

// A matrix or an alignment that is to be a sparse column.
struct WideShare {
  std::shared_ptr<const WideInput> input;
  size_t first_row = 0;  // Which of its rows is the source's first.
};

class RowSource {
 public:
  virtual ~RowSource() = default;

  const std::vector<std::string>& names() const { return names_; }
  // Before blank and repeated ones were given their positions.
  virtual const std::vector<std::string>& written_names() const { return names_; }
  virtual std::vector<Declared> declared() const { return std::vector(names_.size(), Declared::kNothing); }
  // Of a column that is declared to be categories. It is complete once the rows have been read.
  virtual Levels levels(size_t /*column*/) const { return {}; }
  // Numbers that the source labels in a way that no amount is.
  virtual std::vector<std::string> likely_missing(size_t /*column*/) const { return {}; }
  // Says, before `next`, that a column is to be matched with these categories, or with none that it is numeric. A
  // source that has both codes and labels gives those that fit.
  virtual void expect(size_t /*column*/, const std::vector<std::string>& /*values*/) {}
  virtual WideShare wide() const { return {}; }
  NumberStyle style() const { return style_; }
  virtual std::vector<std::string> notes() const { return notes_; }
  // Whether the names come from a line that might be data.
  virtual bool has_header_line() const { return false; }
  // Rows without a filled cell at the end of a file are dropped, unless this is called before `next`.
  virtual void keep_last_blank_rows() {}

  // Makes room for up to this many workers, and returns how many can be of use.
  virtual int prepare(int threads) = 0;
  // Adds the next rows to the worker's stagers, and sets the piece's sequence, rows and lines. Returns false at the
  // end. Workers call this at the same time. It throws only after setting the sequence.
  virtual bool next(std::span<ColumnStager> stagers, Piece& piece) = 0;

 protected:
  std::vector<std::string> names_;
  NumberStyle style_{'.', true};
  std::vector<std::string> notes_;
};

inline size_t rows_in_piece(size_t columns) { return std::clamp<size_t>((size_t{1} << 19) / columns, 1024, 32768); }

// This process's share of the rows. `chunk_bytes` is for tests: 0 chooses by the length of a row.
// `first` is the first file, if it is open already.
std::unique_ptr<RowSource> open_files(const std::vector<std::string>& paths, const TextFormat& format,
                                      Collective& collective, size_t chunk_bytes = 0,
                                      std::unique_ptr<TextSource> first = nullptr);
std::unique_ptr<RowSource> open_arrow(ArrowArrayStream& stream);

struct Dataset;
Dataset read_dataset(RowSource& source, const ReadOptions& options, Collective& collective);
// The same, for sources that the processes opened apart, which must have the same columns.
Dataset read_own_share(RowSource& source, const ReadOptions& options, Collective& collective);

}  // namespace sortal
