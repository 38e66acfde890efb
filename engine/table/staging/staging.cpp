#include "engine/table/staging/staging.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <iterator>

#include "engine/table/agreement.h"
#include "engine/table/limits.h"
#include "engine/table/staging/memory_pages.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/parallel.h"

namespace sortal {
namespace {

void throw_first_failure(const std::vector<Piece>& pieces) {
  for (const Piece& piece : pieces) {
    try {
      if (piece.failure) std::rethrow_exception(piece.failure);
    } catch (const LineFault& fault) {
      throw InputError(fmt::format("{}: {}", piece.lines.name_line(fault.line), fault.message));
    }
  }
}

}  // namespace

Staging::Staging(RowSource& source, std::vector<Intake> intakes, const ReadOptions& options,
                 std::span<const CellReading> readings)
    : source_(&source),
      intakes_(std::move(intakes)),
      options_(&options),
      lexicon_(options.missing, source.style()),
      own_lexicons_(intakes_.size()),
      workers_(source.prepare(std::max(options.threads, 1))) {
  keep_freed_memory();
  for (size_t column = 0; column < readings.size(); ++column) {
    if (readings[column] != CellReading())
      own_lexicons_[column] = std::make_unique<Lexicon>(lexicon_.with(readings[column]));
  }
}

void Staging::reread(std::vector<Piece>& pieces, size_t column, const CellReading& reading) {
  if (!own_lexicons_[column]) own_lexicons_[column] = std::make_unique<Lexicon>(lexicon_);
  *own_lexicons_[column] = lexicon_.with(reading);  // In place, as stagers may point to it.
  for (Worker& worker : workers_) {
    if (!worker.stagers.empty()) worker.stagers[column].reread(lexicon(column));
  }
  for (Piece& piece : pieces) {
    if (piece.form(column) != Form::kNumbers) continue;
    auto* const numbers = reinterpret_cast<double*>(piece.storage.get() + piece.strips[column].place);
    lexicon(column).tag_missing_numbers({numbers, piece.rows});
  }
}

double Staging::least_grouped(size_t column) const {
  double least = INFINITY;
  for (const Worker& worker : workers_) {
    if (!worker.stagers.empty()) least = std::min(least, worker.stagers[column].least_grouped());
  }
  return least;
}

std::vector<Piece> Staging::read(size_t most, Collective& collective) {
  std::atomic<size_t> started = 0;
  std::atomic<uint64_t> rows = 0;
  std::atomic<bool> ended = false;
  bool stopped = false;
  parallel_while(workers(), [&](int worker) {
    if (ended || started++ >= most) return false;
    Piece piece;
    piece.worker = worker;
    const bool found = read_piece(piece);
    if (worker == 0 && options_->stop && options_->stop()) ended = stopped = true;
    if (!found || piece.failure || (rows += piece.rows) > kMaxRows) ended = true;
    if (found) workers_[worker].pieces.push_back(std::move(piece));
    return true;
  });
  ended_ = ended;

  std::vector<Piece> pieces;
  for (Worker& worker : workers_) {
    std::move(worker.pieces.begin(), worker.pieces.end(), std::back_inserter(pieces));
    worker.pieces.clear();
  }
  std::sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) { return a.sequence < b.sequence; });
  number_lines(pieces, collective);
  together(collective, [&] {
    if (stopped) throw ReadStopped();
    throw_first_failure(pieces);
    if (rows > kMaxRows) {
      throw InputError(fmt::format("the table has more rows than the limit of {} for one process", kMaxRows));
    }
  });
  std::erase_if(pieces, [](const Piece& piece) { return piece.rows == 0; });
  return pieces;
}

bool Staging::read_piece(Piece& piece) {
  Worker& worker = workers_[piece.worker];
  piece.sequence = SIZE_MAX;
  try {
    if (worker.stagers.empty()) {
      worker.stagers.reserve(intakes_.size());
      for (size_t column = 0; column < intakes_.size(); ++column) {
        worker.stagers.emplace_back(lexicon(column), intakes_[column]);
      }
    }
    if (!source_->next(worker.stagers, piece)) return false;
    size_t words = 0;
    for (const ColumnStager& stager : worker.stagers) words += stager.storage_words();
    piece.storage = std::make_unique_for_overwrite<uint64_t[]>(words);
    fetch_pages(std::as_writable_bytes(std::span(piece.storage.get(), words)));
    piece.strips.reserve(intakes_.size());
    size_t place = 0;
    for (ColumnStager& stager : worker.stagers) {
      words = stager.storage_words();
      piece.strips.push_back(stager.finish(piece, place));
      place += words;
    }
  } catch (...) {
    piece.failure = std::current_exception();
  }
  return true;
}

void Staging::number_lines(std::vector<Piece>& pieces, Collective& collective) {
  // Where each process leaves off: at a known line, or so many lines after the process before it.
  std::pair<bool, uint64_t> reached{false, 0};
  for (const Piece& piece : pieces) {
    if (piece.lines.first != 0) reached = {true, piece.lines.first};
    reached.second += piece.lines.count;
  }
  const auto all_reached = gather_values(collective, reached);
  for (int rank = 0; rank < collective.rank(); ++rank) {
    next_line_ = all_reached[rank].second + (all_reached[rank].first ? 0 : next_line_);
  }
  for (Piece& piece : pieces) {
    if (piece.lines.first == 0) piece.lines.first = next_line_;
    next_line_ = piece.lines.first + piece.lines.count;
  }
}

Cell Staging::cell(const Piece& piece, size_t column, size_t row) const {
  if (piece.form(column) == Form::kText) return lexicon(column).read(piece.text(column)[row]);
  if (piece.form(column) == Form::kNumbers) {
    const double number = piece.cells<double>(column)[row];
    return {number, std::isnan(number) ? CellKind::kMissing : CellKind::kNumber};
  }
  return piece.with_entries(column, [&](auto entries) { return dictionary(piece, column).cell(entries[row]); });
}

std::string Staging::text(const Piece& piece, size_t column, size_t row) const {
  if (piece.form(column) == Form::kText) return std::string(piece.text(column)[row]);
  if (piece.form(column) == Form::kNumbers) return lexicon(column).text_of(piece.cells<double>(column)[row]);
  return std::string(
      piece.with_entries(column, [&](auto entries) { return dictionary(piece, column).text(entries[row]); }));
}

TextRun Staging::texts(const Piece& piece, size_t column) const {
  if (piece.form(column) == Form::kText) return piece.text(column);
  TextRun run;
  run.ends.reserve(piece.rows);
  if (piece.form(column) == Form::kNumbers) {
    for (const double number : piece.cells<double>(column)) run.push_back(lexicon(column).text_of(number));
  } else {
    piece.with_entries(column, [&, &known = dictionary(piece, column)](auto entries) {
      for (const size_t entry : entries) run.push_back(known.text(entry));
    });
  }
  run.bytes.shrink_to_fit();
  return run;
}

std::span<const double> Staging::numbers(const Piece& piece, size_t column, std::vector<double>& scratch) const {
  if (piece.form(column) == Form::kNumbers) return piece.cells<double>(column);
  scratch.resize(piece.rows);
  if (piece.form(column) == Form::kText) {
    for (size_t row = 0; row < piece.rows; ++row) scratch[row] = lexicon(column).read(piece.text(column)[row]).number;
  } else {
    piece.with_entries(column, [&, &known = dictionary(piece, column)](auto entries) {
      std::transform(entries.begin(), entries.end(), scratch.begin(),
                     [&](size_t entry) { return known.cell(entry).number; });
    });
  }
  return scratch;
}

void Staging::take_weights(Piece& piece, size_t column, const std::string& name) const {
  std::vector<double> scratch;
  const std::span<const double> weights = numbers(piece, column, scratch);
  const size_t bad = std::find_if(weights.begin(), weights.end(), [](double x) { return !(x >= 0); }) - weights.begin();
  if (bad < weights.size()) {
    const char* fault = weights[bad] < 0 ? "negative" : is_word(weights[bad]) ? "not a number" : "missing";
    throw InputError(fmt::format("{}: the weight {} in column {} is {}. A weight is a number, 0 or more",
                                 piece.lines.name_row(bad), shown(text(piece, column, bad)), shown(name), fault));
  }
  piece.weights.assign(weights.begin(), weights.end());
}

}  // namespace sortal
