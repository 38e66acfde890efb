#include "engine/table/sparse/dense_counts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/table/limits.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

size_t cells_above_zero(const Staging& staging, const Piece& piece, size_t column, std::vector<double>& scratch) {
  if (!piece.is_coded(column)) return piece.rows - std::ranges::count(staging.numbers(piece, column, scratch), 0.0);
  const Dictionary& dictionary = staging.dictionary(piece, column);
  size_t cells = piece.rows;
  for (size_t entry = 0; entry < dictionary.size(); ++entry) {
    if (dictionary.cell(entry).number != 0) continue;
    piece.with_entries(column, [&]<class Entry>(std::span<const Entry> entries) {
      uint32_t zeros = 0;
      for (const Entry own : entries) zeros += own == static_cast<Entry>(entry) ? 1 : 0;
      cells -= entry <= std::numeric_limits<Entry>::max() ? zeros : 0;
    });
  }
  return cells;
}

bool holds_counts(const ColumnRequest& request, const ColumnProfile& profile, uint64_t missing) {
  return (!request.type || request.part_of_total) && !request.holds_lists && missing == 0 && profile.whole &&
         profile.cells_of(CellKind::kNumber) == profile.filled() && profile.low >= 0 && profile.high <= kMaxItemCount;
}

// As a column of names or of row numbers is, which no fit would use.
bool is_taken_for_id(const ColumnRequest& request, const ColumnProfile& profile) {
  const bool differ = profile.has_many_words() || profile.has_many_numbers() || !can_be_categories(profile);
  const bool named = request.named_like_id || (request.is_first && request.is_unnamed);
  return request.declared == Declared::kIndex ||
         (!request.type && differ &&
          (profile.cells_of(CellKind::kWord) > 0 || (named && profile.numbers.size() > kMostCategories)));
}

}  // namespace

std::vector<size_t> sparse_columns(const Staging& staging, const std::vector<Piece>& pieces, uint64_t total_rows,
                                   const std::vector<ColumnRequest>& requests,
                                   const std::vector<ColumnProfile>& profiles, Store store, Collective& collective) {
  if (store == Store::kPlain || (store == Store::kChosen && requests.size() < kFewestSparseColumns)) return {};
  std::vector<size_t> columns;
  double filled_columns = 0;
  double largest = 0;
  for (size_t column = 0; column < requests.size(); ++column) {
    const ColumnProfile& profile = profiles[column];
    if (requests[column].use != ColumnUse::kShapes || is_taken_for_id(requests[column], profile)) continue;
    if (!holds_counts(requests[column], profile, profile.cells_of(CellKind::kMissing))) {
      if (store == Store::kChosen) return {};
      throw InputError(
          fmt::format("a sparse matrix needs counts with none missing, which the column {} is not. Give it to {} or {}",
                      shown(requests[column].name), spelled("describe"), spelled("ignore")));
    }
    columns.push_back(column);
    filled_columns += profile.high > 0 ? 1 : 0;
    largest = std::max(largest, profile.high);
  }
  if (store == Store::kSparse) return columns;

  double cells = 0;
  const auto is_sparse = [&] {
    return is_sparse_shape(static_cast<double>(total_rows), filled_columns, cells, largest <= 1);
  };
  std::vector<double> scratch;
  for (auto piece = pieces.begin(); piece != pieces.end() && is_sparse(); ++piece) {
    for (auto column = columns.begin(); column != columns.end() && is_sparse(); ++column)
      cells += static_cast<double>(cells_above_zero(staging, *piece, *column, scratch));
  }
  collective.sum({&cells, 1});
  return is_sparse() ? columns : std::vector<size_t>();
}

DenseCounts::DenseCounts(std::vector<size_t> columns, const std::vector<std::string>& names)
    : columns_(std::move(columns)) {
  for (const size_t column : columns_) names_.push_back(names[column]);
}

void DenseCounts::add(const Staging& staging, const Piece& piece) {
  std::vector<double> scratch;
  for (uint32_t i = 0; i < columns_.size(); ++i) {
    const std::span<const double> numbers = staging.numbers(piece, columns_[i], scratch);
    for (size_t row = 0; row < piece.rows; ++row) {
      if (numbers[row] == 0) continue;
      const auto place = [&] { return fmt::format("{}, column {}", piece.lines.name_row(row), shown(names_[i])); };
      if (!std::isnan(numbers[row])) {
        entries_.add(rows_ + row, i, numbers[row], place);
      } else if (piece.counts(row)) {
        throw InputError(fmt::format("{}: {} is not a count. Write 0 where nothing was counted", place(),
                                     shown(staging.text(piece, columns_[i], row))));
      }
    }
  }
  rows_ += piece.rows;
}

std::shared_ptr<NumberMatrix> DenseCounts::finish() {
  std::shared_ptr<NumberMatrix> matrix = entries_.finish(std::exchange(rows_, 0), columns_.size());
  matrix->column_names = names_;
  return matrix;
}

}  // namespace sortal
