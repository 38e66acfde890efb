#include "engine/table/columns/table_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/table/columns/totals_row.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {

std::string name_first_cell(const Staging& staging, const std::vector<Piece>& pieces, size_t column,
                            const std::string& name, const Refusal& refusal) {
  for (const Piece& piece : pieces) {
    for (size_t row = 0; row < piece.rows; ++row) {
      const Cell cell = staging.cell(piece, column, row);
      if (!piece.counts(row) || cell.kind == CellKind::kMissing) continue;
      const std::string text = staging.text(piece, column, row);
      if (refusal.is_bad(text, cell)) {
        return fmt::format("{}: {} in column {}", piece.lines.name_row(row),
                           shown(refusal.spelling.empty() ? text : refusal.spelling), shown(name));
      }
    }
  }
  return {};
}

namespace {

std::string name_first_cell(const TableChecks& table, size_t column, const Refusal& refusal) {
  const std::string& name = table.requests[column].name;
  return first_text(table.collective, sortal::name_first_cell(table.staging, table.pieces, column, name, refusal));
}

// Such as a, b, c. Small tables often use the same letters for their values.
bool names_run_in_order(const std::vector<ColumnRequest>& requests) {
  for (size_t column = 0; column < requests.size(); ++column) {
    const std::string& name = requests[column].name;
    if (name.size() != 1 || name[0] != requests[0].name[0] + static_cast<int>(column)) return false;
  }
  return requests.size() > 1;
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

ColumnSum sum_of(const TableChecks& table, size_t column) {
  ColumnSum sum{};
  std::vector<double> scratch;
  for (const Piece& piece : table.pieces) add_to_sum(table.staging.numbers(piece, column, scratch), sum);
  table.collective.sum(sum);
  return sum;
}

// How many of a column's numbers pass each test, in the rows that count.
template <class... Tests>
std::array<double, sizeof...(Tests)> count_numbers(const TableChecks& table, size_t column, Tests... tests) {
  std::array<double, sizeof...(Tests)> counts{};
  std::vector<double> scratch;
  for (const Piece& piece : table.pieces) {
    const std::span<const double> numbers = table.staging.numbers(piece, column, scratch);
    for (size_t row = 0; row < piece.rows; ++row) {
      size_t test = 0;
      if (piece.counts(row)) ((counts[test++] += tests(numbers[row]) ? 1 : 0), ...);
    }
  }
  table.collective.sum(counts);
  return counts;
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
  const auto is_name = [&](std::string_view text, Cell) {
    return name == text || name.starts_with(std::string(text) + " (");
  };
  const std::string cell = name_first_cell(*this, recurring.front(), {is_name, ""});
  throw InputError(
      fmt::format("{} repeats the column's name, as do cells in most columns. Give {} if the first line is data; or "
                  "remove the line if it is a second header; or give {}",
                  cell, spelled("no-header"), spelled("header")));
}

void TableChecks::refuse_totals_row() const {
  const std::vector<std::string> row = last_row(*this);
  if (row.empty()) return;
  std::vector<LastCell> cells(requests.size());
  for (size_t column = 0; column < cells.size(); ++column) {
    LastCell& cell = cells[column];
    const ColumnProfile& profile = profiles[column];
    cell.column = requests[column].name;
    cell.text = row[column + 1];
    const auto seen = profile.words.find(cell.text);
    cell.is_value = requests[column].type == ColumnType::kCategorical ||
                    (!profile.has_many_words() && seen != profile.words.end() && seen->second > 1);
    cell.among_words = profile.cells_of(CellKind::kWord) > 0;
    if (requests[column].is_typed()) cell.number = staging.lexicon(column).read(cell.text).number;
    cell.sum = [this, column] { return sum_of(*this, column); };
  }
  if (const std::string fault = totals_fault(row[0], cells); !fault.empty()) throw InputError(fault);
}

Refusal refusal_of_grouped(double least, NumberStyle style) {
  const auto whole = static_cast<int>(least);
  return {
      [least](std::string_view, Cell cell) { return std::fabs(cell.number) == least; },
      fmt::format("is far above the numbers round it, unless it has another decimal mark than they have. Write it as "
                  "they are written, or give {} if the mark stands between thousands",
                  spelled("decimal", std::string(1, style.decimal_mark))),
      fmt::format("{}{}{:03}", whole / 1000, style.decimal_mark == '.' ? ',' : '.', whole % 1000)};
}

void TableChecks::refuse_mixed_marks() const {
  for (size_t column = 0; column < requests.size(); ++column) {
    const ColumnProfile& profile = profiles[column];
    const double least = profile.least_grouped;
    if (!requests[column].is_modelled() || std::isinf(least) || profile.whole) continue;
    const auto [own, large, between, three_places] = count_numbers(
        *this, column, [&](double x) { return std::fabs(x) == least; }, [&](double x) { return std::fabs(x) >= least; },
        [&](double x) { return std::fabs(x) < least && std::fabs(x) > least / 10; },
        [](double x) { return std::fabs(100 * x - std::round(100 * x)) > 1e-6; });
    if (own > 0 && between == 0 && (three_places > 0 || 100 * large <= static_cast<double>(profile.filled()))) {
      refuse(column, refusal_of_grouped(least, staging.lexicon().style()));
    }
  }
}

std::string TableChecks::note_on_high_codes() const {
  std::vector<std::string> names;
  double code = 0;
  for (size_t column = 0; column < requests.size(); ++column) {
    const double high = profiles[column].high;
    if (!requests[column].is_modelled() || profiles[column].numbers.size() < 3 || high < 99 ||
        number_name(high).find_first_not_of('9') != std::string::npos) {
      continue;
    }
    const auto [own, near] = count_numbers(
        *this, column, [&](double x) { return x == high; }, [&](double x) { return x > high / 2 && x < high - 3; });
    if (own < 2 || near > 0) continue;
    if (names.empty()) code = high;
    names.push_back(requests[column].name);
  }
  if (names.empty()) return {};
  return fmt::format(
      "A code such as {} recurs far above the other numbers in {}, and may mark a class of its own. If "
      "it means missing, give it to {}.",
      number_name(code), shown_list(names), spelled("missing"));
}

void TableChecks::refuse(size_t column, const Refusal& refusal) const {
  throw InputError(fmt::format("{} {}", name_first_cell(*this, column, refusal), refusal.complaint));
}

}  // namespace sortal
