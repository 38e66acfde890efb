#include "engine/table/columns/table_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/system/option_spelling.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

// "PLACE: TEXT in column NAME", for the first cell that counts and is bad.
std::string name_first_cell(const TableChecks& table, size_t column, const decltype(Refusal::is_bad)& is_bad) {
  const auto find_here = [&]() -> std::string {
    for (const Piece& piece : table.pieces) {
      for (size_t row = 0; row < piece.rows; ++row) {
        const Cell cell = table.staging.cell(piece, column, row);
        if (!piece.counts(row) || cell.kind == CellKind::kMissing) continue;
        const std::string text = table.staging.text(piece, column, row);
        if (!is_bad(text, cell)) continue;
        return fmt::format("{}: {} in column {}", piece.lines.name_row(row), shown(text),
                           shown(table.requests[column].name));
      }
    }
    return {};
  };
  return first_text(table.collective, find_here());
}

// Such as a, b, c. Small tables often use the same letters for their values.
bool names_run_in_order(const std::vector<ColumnRequest>& requests) {
  for (size_t column = 0; column < requests.size(); ++column) {
    const std::string& name = requests[column].name;
    if (name.size() != 1 || name[0] != requests[0].name[0] + static_cast<int>(column)) return false;
  }
  return requests.size() > 1;
}

bool is_total_word(std::string_view text) {
  const std::string word = folded(text.substr(0, text.size() - (text.ends_with(':') ? 1 : 0)));
  constexpr std::array kWords = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"};
  return std::find(kWords.begin(), kWords.end(), word) != kWords.end();
}

// The place of the table's last row, then its cells. Empty if the row has no weight.
std::vector<std::string> last_row(const TableChecks& table) {
  std::vector<std::string> row;
  if (!table.pieces.empty()) {
    const Piece& piece = table.pieces.back();
    row.push_back(piece.counts(piece.rows - 1) ? piece.lines.name_row(piece.rows - 1) : "");
    for (size_t column = 0; column < table.requests.size(); ++column) {
      row.push_back(piece.form(column) == Form::kAbsent ? "" : table.staging.text(piece, column, piece.rows - 1));
    }
  }
  for (std::vector<std::string>& other : gather_values(table.collective, row)) {
    if (!other.empty()) row = std::move(other);
  }
  return row.empty() || row[0].empty() ? std::vector<std::string>() : row;
}

bool is_sum_of_the_rest(const TableChecks& table, size_t column, double last) {
  std::array<double, 2> totals{};  // The sum, and the cells that are not zero.
  std::vector<double> scratch;
  for (const Piece& piece : table.pieces) {
    for (const double number : table.staging.numbers(piece, column, scratch)) {
      totals[0] += std::isnan(number) ? 0 : number;
      totals[1] += std::fabs(number) > 0 ? 1 : 0;
    }
  }
  table.collective.sum(totals);
  return totals[1] > 4 && std::fabs(totals[0] - 2 * last) <= 1e-4 * std::fabs(last);
}

// Without a label, it takes the sums of two columns, or of one beside words that are left blank.
bool holds_sums(const TableChecks& table, std::span<const std::string> cells) {
  size_t blank_words = 0;
  std::vector<std::pair<size_t, double>> numbers;
  for (size_t column = 0; column < cells.size(); ++column) {
    if (!table.requests[column].is_typed()) continue;
    const Cell cell = table.staging.lexicon().read(cells[column]);
    if (table.profiles[column].cells_of(CellKind::kWord) > 0) {
      if (cell.kind != CellKind::kMissing) return false;
      ++blank_words;
    } else if (std::fabs(cell.number) > 0) {
      numbers.emplace_back(column, cell.number);
    }
  }
  return numbers.size() > (blank_words > 0 ? 0 : 1) && std::all_of(numbers.begin(), numbers.end(), [&](auto last) {
           return is_sum_of_the_rest(table, last.first, last.second);
         });
}

}  // namespace

void TableChecks::refuse_header_in_data() const {
  if (names_run_in_order(requests)) return;
  size_t telling = 0;
  std::vector<size_t> recurring;
  for (size_t column = 0; column < requests.size(); ++column) {
    const ColumnProfile& profile = profiles[column];
    if (!requests[column].is_typed() || profile.filled() == 0 || profile.has_many_words()) continue;
    // In a table of baskets, each cell is its column's name or blank.
    if (profile.words.size() == 1 && profile.numbers.empty()) continue;
    // A repeated name has been given its position.
    std::string name = requests[column].name;
    if (const std::string suffix = fmt::format(" ({})", column + 1); name.ends_with(suffix)) {
      name.resize(name.size() - suffix.size());
    }
    const bool recurs =
        profile.words.contains(name) || (!profile.has_many_numbers() && profile.number_texts.contains(name));
    if (recurs) recurring.push_back(column);
    const bool values_repeat =
        !profile.has_many_numbers() && 2 * (profile.words.size() + profile.numbers.size()) <= profile.filled();
    telling += recurs || values_repeat || profile.cells_of(CellKind::kWord) == 0;
  }
  if (2 * recurring.size() <= telling) return;
  const std::string& name = requests[recurring.front()].name;
  const std::string cell = name_first_cell(*this, recurring.front(), [&](std::string_view text, Cell) {
    return name == text || name.starts_with(std::string(text) + " (");
  });
  throw InputError(
      fmt::format("{} repeats the column's name, as do cells in most columns. Give {} if the first line is data; or "
                  "remove the line if it is a second header; or give {}",
                  cell, spelled("no-header"), spelled("header")));
}

void TableChecks::refuse_totals_row() const {
  const std::vector<std::string> row = last_row(*this);
  if (row.empty()) return;
  const std::span<const std::string> cells = std::span(row).subspan(1);
  for (size_t column = 0; column < cells.size(); ++column) {
    if (requests[column].type == ColumnType::kCategorical || !is_total_word(cells[column])) continue;
    const auto seen = profiles[column].words.find(cells[column]);
    if (!profiles[column].has_many_words() && seen != profiles[column].words.end() && seen->second > 1) continue;
    throw InputError(
        fmt::format("{}: {} in column {} marks a row of totals. Remove the line or, if it is data, move "
                    "it up",
                    row[0], shown(cells[column]), shown(requests[column].name)));
  }
  if (holds_sums(*this, cells)) {
    throw InputError(
        fmt::format("{}: the row holds the totals of the rows above. Remove the line or, if it is data, "
                    "move it up",
                    row[0]));
  }
}

void TableChecks::refuse(size_t column, const Refusal& refusal) const {
  throw InputError(fmt::format("{} {}", name_first_cell(*this, column, refusal.is_bad), refusal.complaint));
}

}  // namespace sortal
