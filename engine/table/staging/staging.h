// Reads pieces from a source on several workers, and gives access to their cells whatever their form.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/table/staging/row_source.h"

namespace sortal {

class Staging {
 public:
  // `readings` is empty, or has one for each column.
  Staging(RowSource& source, std::vector<Intake> intakes, const ReadOptions& options,
          std::span<const CellReading> readings = {});
  Staging(const Staging&) = delete;

  // The next pieces that have rows, in order, from at most this many chunks. With several processes, call it once.
  std::vector<Piece> read(size_t most, Collective& collective);
  bool ended() const { return ended_; }

  // Gives a column's cells another meaning. Threads may do so for different columns. Only a column that had a reading
  // from the start may be read further.
  void reread(std::vector<Piece>& pieces, size_t column, const CellReading& reading);
  // Once all is read: the column's profile is to hold all its numbers.
  void take_as_names(size_t column) { intakes_[column] = Intake::kNames; }

  const Lexicon& lexicon() const { return lexicon_; }
  const Lexicon& lexicon(size_t column) const { return own_lexicons_[column] ? *own_lexicons_[column] : lexicon_; }
  double least_grouped(size_t column) const;  // As in ColumnStager.
  Intake intake(size_t column) const { return intakes_[column]; }
  int workers() const { return static_cast<int>(workers_.size()); }
  // Null for a worker that has read nothing.
  const Dictionary* dictionary(int worker, size_t column) const {
    return workers_[worker].stagers.empty() ? nullptr : &workers_[worker].stagers[column].dictionary();
  }
  const Dictionary& dictionary(const Piece& piece, size_t column) const { return *dictionary(piece.worker, column); }

  Cell cell(const Piece& piece, size_t column, size_t row) const;
  std::string text(const Piece& piece, size_t column, size_t row) const;
  TextRun texts(const Piece& piece, size_t column) const;
  // Tagged NaN for missing cells and words. The result may point into `scratch`.
  std::span<const double> numbers(const Piece& piece, size_t column, std::vector<double>& scratch) const;

  // Sets the piece's weights from a column, or throws.
  void take_weights(Piece& piece, size_t column, const std::string& name) const;

 private:
  struct alignas(128) Worker {
    std::vector<ColumnStager> stagers;
    std::vector<Piece> pieces;
  };

  bool read_piece(Piece& piece);
  void number_lines(std::vector<Piece>& pieces, Collective& collective);

  RowSource* source_;
  std::vector<Intake> intakes_;
  const ReadOptions* options_;
  Lexicon lexicon_;
  std::vector<std::unique_ptr<Lexicon>> own_lexicons_;
  std::vector<Worker> workers_;
  uint64_t next_line_ = 1;
  bool ended_ = false;
};

}  // namespace sortal
