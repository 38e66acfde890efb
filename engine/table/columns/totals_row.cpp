#include "engine/table/columns/totals_row.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/parallel.h"

namespace sortal {
namespace {

// Summing categories that are numbers would slow a long table, whose totals are plain in its other columns.
constexpr uint64_t kRowsToSumCodes = 100'000;
constexpr double kLeastTerms = 5;  // With fewer, one may be the sum of the others by chance.

// Without a label, it takes the sums of two columns, or of one beside words that are left blank.
bool holds_sums(std::span<const LastCell> cells) {
  size_t blank_words = 0;
  std::vector<std::pair<const LastCell*, double>> numbers;
  for (const LastCell& cell : cells) {
    if (!cell.number) continue;
    if (cell.among_words) {
      if (!is_missing(*cell.number)) return false;
      ++blank_words;
    } else if (std::fabs(*cell.number) > 0) {
      numbers.emplace_back(&cell, *cell.number);
    }
  }
  return numbers.size() > (blank_words > 0 ? 0 : 1) && std::all_of(numbers.begin(), numbers.end(), [](auto last) {
           const auto [sum, filled] = last.first->sum();
           return filled >= kLeastTerms && std::fabs(sum - 2 * last.second) <= 1e-4 * std::fabs(last.second);
         });
}

bool has_words(const ColumnInfo& column) {
  return std::any_of(column.values.begin(), column.values.end(),
                     [](const std::string& value) { return value != kMissingValueName && !parse_number(value, {}); });
}

bool is_empty_row(const Staging& staging, const Piece& piece, size_t row) {
  for (size_t column = 0; column < piece.strips.size(); ++column) {
    if (piece.form(column) != Form::kAbsent && !staging.text(piece, column, row).empty()) return false;
  }
  return true;
}

}  // namespace

void add_to_sum(std::span<const double> numbers, ColumnSum& sum) {
  // Several sums, which the compiler can keep in the lanes of a vector.
  constexpr size_t kLanes = 8;
  std::array<double, kLanes> totals{};
  size_t row = 0;
  for (; row + kLanes <= numbers.size(); row += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane)
      totals[lane] += std::isnan(numbers[row + lane]) ? 0 : numbers[row + lane];
  }
  for (; row < numbers.size(); ++row) totals[0] += std::isnan(numbers[row]) ? 0 : numbers[row];
  sum[0] += std::accumulate(totals.begin(), totals.end(), 0.0);
  for (row = 0; row < numbers.size() && sum[1] < kLeastTerms; ++row) sum[1] += std::fabs(numbers[row]) > 0 ? 1 : 0;
}

bool is_total_word(std::string_view text) {
  const std::string word = folded(text.substr(0, text.size() - (text.ends_with(':') ? 1 : 0)));
  constexpr std::array kWords = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"};
  return std::find(kWords.begin(), kWords.end(), word) != kWords.end();
}

std::string totals_fault(const std::string& place, std::span<const LastCell> cells) {
  constexpr const char* kRemedy = "Remove the line or, if it is data, move it up";
  for (const LastCell& cell : cells) {
    if (cell.is_value || !is_total_word(cell.text)) continue;
    return fmt::format("{}: {} in column {} marks a row of totals. {}", place, shown(cell.text), shown(cell.column),
                       kRemedy);
  }
  return holds_sums(cells) ? fmt::format("{}: the row holds the totals of the rows above. {}", place, kRemedy) : "";
}

TotalsWatch::TotalsWatch(const Staging& staging, std::vector<std::string> names, std::vector<const ColumnInfo*> known)
    : staging_(&staging), names_(std::move(names)), known_(std::move(known)), sums_(names_.size()) {
  for (size_t column = 0; column < sums_.size(); ++column) {
    if (known_[column] != nullptr && !has_words(*known_[column])) sums_[column] = ColumnSum{};
  }
}

void TotalsWatch::add(const std::vector<Piece>& pieces) {
  for (const Piece& piece : pieces) rows_ += piece.rows;
  // Starting threads costs more than a few rows do.
  parallel_for(sums_.size(), pieces.size() > 1 ? staging_->workers() : 1, [&](size_t column, int /*worker*/) {
    std::optional<ColumnSum>& sum = sums_[column];
    if (sum && rows_ > kRowsToSumCodes && known_[column]->type == ColumnType::kCategorical) sum.reset();
    if (!sum) return;
    std::vector<double> scratch;
    for (const Piece& piece : pieces) add_to_sum(staging_->numbers(piece, column, scratch), *sum);
  });
  for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece) {
    size_t rows = piece->rows;
    while (rows > 0 && is_empty_row(*staging_, *piece, rows - 1)) --rows;
    if (rows == 0) continue;
    fault_ = fault_of(*piece, rows - 1);
    break;
  }
  if (staging_->ended() && !fault_.empty()) throw InputError(fault_);
}

std::string TotalsWatch::fault_of(const Piece& piece, size_t row) const {
  std::vector<LastCell> cells;
  for (size_t column = 0; column < names_.size(); ++column) {
    if (piece.form(column) == Form::kAbsent) continue;
    LastCell& cell = cells.emplace_back();
    cell.column = names_[column];
    cell.text = staging_->text(piece, column, row);
    for (size_t above = 0; above < row && !cell.is_value && is_total_word(cell.text); ++above) {
      cell.is_value = staging_->text(piece, column, above) == cell.text;
    }
    const ColumnInfo* const known = known_[column];
    if (known == nullptr) continue;
    cell.is_value |= std::any_of(known->values.begin(), known->values.end(), is_total_word);
    cell.among_words = has_words(*known);
    if (cell.among_words || sums_[column]) cell.number = staging_->cell(piece, column, row).number;
    cell.sum = [sum = sums_[column].value_or(ColumnSum{})] { return sum; };
  }
  return totals_fault(piece.lines.name_row(row), cells);
}

}  // namespace sortal
