#include "engine/table/sparse/number_matrix.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "engine/table/agreement.h"
#include "engine/table/cells/number_text.h"
#include "engine/table/limits.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "kernels/base/random.h"
#include "kernels/rows/schema.h"

namespace sortal {

bool is_sparse_shape(double rows, double columns, double cells, bool only_ones) {
  if (columns < kFewestSparseColumns) return false;
  // Plain columns of 0 and 1 are quick, and each can say whether it depends on the class.
  const double most_filled = columns >= kManySparseColumns ? (only_ones ? 0.1 : 0.25) : only_ones ? 0.01 : 0.1;
  return cells <= most_filled * rows * columns;
}

void check_matrix_size(uint64_t rows, uint64_t columns, uint64_t entries, const std::string& name) {
  if (rows == 0 || columns == 0) throw InputError(fmt::format("{} has no {}", name, rows == 0 ? "rows" : "columns"));
  if (rows > kMaxRows || columns > kMaxSparseColumns) {
    throw InputError(fmt::format("{} has {} rows and {} columns, and the limits are {} and {}", name, rows, columns,
                                 kMaxRows, kMaxSparseColumns));
  }
  if (rows - std::min(rows, entries) > kMaxEmptyRows) {
    throw InputError(fmt::format("{} has {} rows and only {} entries. At most {} rows may be empty; leave them out",
                                 name, rows, entries, kMaxEmptyRows));
  }
}

bool NumberMatrix::Builder::is_count(double value) { return value >= 0 && value <= kMaxItemCount && is_whole(value); }

void NumberMatrix::Builder::note_fault(double value, const std::function<std::string()>& place) {
  if (std::abs(value) > kMaxNumber)
    throw InputError(fmt::format("{}: {} is beyond the limit of {} for a number", place(), value, kMaxNumber));
  std::string& fault = value < 0 && is_whole(value) ? negative_ : other_fault_;
  if (fault.empty()) fault = fmt::format("{}: {}", place(), std::isnan(value) ? "NaN" : number_name(value));
}

void NumberMatrix::Builder::transpose() {
  for (MatrixEntry& entry : entries_) std::swap(entry.row, entry.column);
}

std::shared_ptr<NumberMatrix> NumberMatrix::Builder::finish(size_t rows, size_t columns) {
  auto matrix = std::make_shared<NumberMatrix>();
  matrix->columns_ = columns;
  std::vector<uint64_t>& ends = matrix->ends_;
  std::vector<uint32_t>& indices = matrix->indices_;
  std::vector<double>& values = matrix->values_;
  ends.resize(rows);
  for (const MatrixEntry& entry : entries_) ++ends[entry.row];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), uint64_t{0});
  indices.resize(entries_.size());
  values.resize(entries_.size());
  for (const MatrixEntry& entry : std::exchange(entries_, {})) {
    indices[ends[entry.row]] = entry.column;
    values[ends[entry.row]++] = entry.value;
  }

  std::vector<std::pair<uint32_t, double>> cells;
  size_t kept = 0;
  for (size_t row = 0, at = 0; row < rows; ends[row++] = kept) {
    cells.clear();
    for (; at < ends[row]; ++at) cells.emplace_back(indices[at], values[at]);
    if (!std::is_sorted(cells.begin(), cells.end())) std::sort(cells.begin(), cells.end());
    for (size_t i = 0; i < cells.size(); ++i) {
      const bool again = i > 0 && cells[i].first == cells[i - 1].first;
      kept += again ? 0 : 1;
      indices[kept - 1] = cells[i].first;
      values[kept - 1] = cells[i].second + (again ? values[kept - 1] : 0);
      if (again && values[kept - 1] > kMaxItemCount)
        note_fault(values[kept - 1], [&] { return fmt::format("row {}, column {}", row + 1, cells[i].first + 1); });
    }
  }
  indices.resize(kept);
  values.resize(kept);
  matrix->negative_ = std::move(negative_);
  matrix->other_fault_ = std::move(other_fault_);
  return matrix;
}

std::string NumberMatrix::column_name(size_t column) const {
  return column_names.empty() ? std::to_string(column + 1) : column_names[column];
}

void NumberMatrix::append(const NumberMatrix& more) {
  for (const uint64_t end : more.ends_) ends_.push_back(indices_.size() + end);
  indices_.insert(indices_.end(), more.indices_.begin(), more.indices_.end());
  values_.insert(values_.end(), more.values_.begin(), more.values_.end());
  row_names.insert(row_names.end(), more.row_names.begin(), more.row_names.end());
  if (negative_.empty()) negative_ = more.negative_;
  if (other_fault_.empty()) other_fault_ = more.other_fault_;
}

std::vector<uint32_t> NumberMatrix::filled_columns() const {
  std::vector<uint8_t> filled(columns_);
  for (const uint32_t column : indices_) filled[column] = 1;
  std::vector<uint32_t> found;
  for (uint32_t column = 0; column < columns_; ++column) {
    if (filled[column] != 0) found.push_back(column);
  }
  return found;
}

void NumberMatrix::require_counts() const {
  if (negative_.empty() && other_fault_.empty()) return;
  const std::string problem = negative_.empty()
                                  ? fmt::format("{} is not a count: a whole number from 0 to {}. Give the raw counts",
                                                other_fault_, kMaxItemCount)
                                  : negative_ + " is a negative count. Correct it";
  throw InputError(
      fmt::format("{}, or fit with {} to take each column as a measurement", problem, spelled("store", "plain")));
}

bool NumberMatrix::suits_sparse_store() const {
  const bool sparse =
      is_sparse_shape(static_cast<double>(rows()), static_cast<double>(filled_columns().size()),
                      static_cast<double>(values_.size()), std::ranges::count(values_, 1.0) == std::ssize(values_));
  // A negative number among fractions is a measurement.
  if (sparse || other_fault_.empty()) require_counts();
  return sparse;
}

SparseRows NumberMatrix::rows_as_items(RowRange range, std::span<const uint32_t> item_of) const {
  std::vector<SparseCell> cells;
  cells.reserve(start_of(range.first + range.count) - start_of(range.first));
  std::vector<uint64_t> ends;
  ends.reserve(range.count);
  for (size_t row = range.first; row < range.first + range.count; ++row) {
    const auto start = std::ssize(cells);
    for (size_t at = start_of(row); at < ends_[row]; ++at) {
      if (item_of[indices_[at]] != Column::kNone)
        cells.push_back({item_of[indices_[at]], static_cast<float>(values_[at])});
    }
    std::sort(cells.begin() + start, cells.end(), [](SparseCell a, SparseCell b) { return a.item < b.item; });
    ends.push_back(cells.size());
  }
  return {std::move(cells), ends};
}

// Items are put in an order that depends on their cells alone, the commonest first.
SparseColumn NumberMatrix::encode(RowRange own, uint64_t first_row, Collective& collective,
                                  std::vector<std::string>& more_notes) const {
  constexpr int kDroppedHashBits = 43;  // Sums of the rest are exact.
  together(collective, [&] { require_counts(); });
  std::vector<double> totals(columns_);
  std::vector<double> hashes(columns_);
  double largest = 1;
  for (size_t row = 0; row < own.count; ++row) {
    const uint64_t bits = Random(first_row + row).bits();
    for (size_t at = start_of(own.first + row); at < ends_[own.first + row]; ++at) {
      totals[indices_[at]] += values_[at];
      hashes[indices_[at]] +=
          static_cast<double>(Random::scramble(bits + static_cast<uint64_t>(values_[at])) >> kDroppedHashBits);
      largest = std::max(largest, values_[at]);
    }
  }
  double sizes[] = {static_cast<double>(own.count),
                    static_cast<double>(start_of(own.first + own.count) - start_of(own.first))};
  for (const std::span<double> sums : {std::span(totals), std::span(hashes), std::span<double>(sizes)})
    collective.sum(sums);
  const auto [all_rows, all_cells] = sizes;
  if (all_cells == 0) throw InputError("there is nothing to model: every cell of the matrix is 0");

  std::vector<uint32_t> order;
  for (uint32_t column = 0; column < columns_; ++column) {
    if (totals[column] > 0) order.push_back(column);
  }
  std::ranges::stable_sort(order, std::greater(),
                           [&](uint32_t column) { return std::pair(totals[column], hashes[column]); });
  auto layout = std::make_shared<SparseLayout>();
  layout->cells = all_cells;
  layout->cells_in_a_row = all_cells / all_rows;
  layout->mean_total = std::accumulate(totals.begin(), totals.end(), 0.0) / all_rows;
  layout->largest_count = std::ranges::max(gather_values(collective, largest));
  ColumnInfo info;
  info.name = "counts";
  info.width = columns_;
  info.type = ColumnType::kCounts;
  info.use = ColumnUse::kMatrix;
  info.filled = static_cast<uint64_t>(all_cells);
  std::vector<uint32_t> item_of(columns_, Column::kNone);
  for (const uint32_t column : order) {
    item_of[column] = info.values.size();
    info.values.push_back(column_name(column));
    layout->levels.push_back(std::ilogb(totals[column]));
  }
  more_notes.push_back(fmt::format(
      "{} columns are one sparse matrix of counts out of each row's total{}. {} makes each a column of its own.",
      order.size(), order.size() < columns_ ? fmt::format("; {} more are all 0", columns_ - order.size()) : "",
      spelled("store", "plain")));
  return {std::move(info), std::move(layout), rows_as_items(own, item_of)};
}

SparseRows NumberMatrix::encode_like(const ColumnInfo& known, const SparseLayout& /*layout*/,
                                     std::vector<std::string>& more_notes) const {
  if (known.type != ColumnType::kCounts)
    throw InputError("the model is of an alignment, so give the new rows as FASTA, VCF or BCF");
  require_counts();
  std::unordered_map<std::string_view, uint32_t> items;
  for (uint32_t item = 0; item < known.values.size(); ++item) items.emplace(known.values[item], item);
  std::vector<uint32_t> item_of(columns_, Column::kNone);
  std::vector<std::string> unknown;
  const std::vector<uint32_t> filled = filled_columns();
  for (const uint32_t column : filled) {
    const auto found = items.find(column_name(column));
    if (found == items.end()) unknown.push_back(column_name(column));
    if (found != items.end()) item_of[column] = found->second;
  }
  const auto is_number = [](const std::string& name) { return std::ranges::all_of(name, is_digit); };
  if (!filled.empty() && unknown.size() == filled.size() && is_number(unknown[0]) != is_number(known.values[0])) {
    throw InputError(fmt::format("the matrix has none of the model's columns ({}). Its columns are {}; check {}",
                                 shown_list(known.values, 5), shown_list(unknown, 5), spelled("column-names")));
  }
  if (!unknown.empty())
    more_notes.push_back(fmt::format("Not seen in training, and so left out of every row: {}.", shown_list(unknown)));
  return rows_as_items({0, rows()}, item_of);
}

std::vector<uint32_t> NumberMatrix::plain_columns(const std::vector<ColumnInfo>* model) const {
  if (model == nullptr && columns_ > kManySparseColumns) return filled_columns();
  std::vector<uint32_t> all(columns_);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

void NumberMatrix::stage(RowRange range, std::span<const uint32_t> columns, std::span<ColumnStager> stagers) const {
  std::vector<double> cells(columns.size() * range.count);
  for (size_t row = 0; row < range.count; ++row) {
    for (size_t at = start_of(range.first + row); at < ends_[range.first + row]; ++at) {
      const auto found = std::ranges::lower_bound(columns, indices_[at]);
      if (found != columns.end() && *found == indices_[at])
        cells[(found - columns.begin()) * range.count + row] = values_[at];
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!stagers[i].is_skipped()) stagers[i].add_numbers(std::span(cells).subspan(i * range.count, range.count));
  }
}

}  // namespace sortal
