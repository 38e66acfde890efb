#include "engine/table/columns/total_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "engine/table/columns/spread_rows.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

constexpr size_t kMostColumnsSummed = 200;
constexpr size_t kSpareRows = 24;  // Beyond one for each column, so that no sum comes out right by chance.
constexpr uint64_t kRowsOfALongLook = 1500;
constexpr double kSumTolerance = 1e-7;

// The sum of factor * cell is the constant. The first column is the total.
struct SumRelation {
  std::vector<size_t> columns;
  std::vector<double> factors;
  double constant = 0;
};

struct CentredColumn {
  size_t column;
  std::vector<double> cells = {};
  double mean = 0;
  double length = 0;
};

double dot_product(const std::vector<double>& a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

// On those of the rows that lack no cell; from the least spread to the greatest. Empty if the rows are too few.
std::vector<CentredColumn> centred_columns(const Staging& staging, const SpreadRows& rows,
                                           const std::vector<size_t>& columns, Collective& collective) {
  std::vector<double> cells;
  for (const SpreadRows::Place place : rows.places) {
    for (const size_t column : columns) {
      const Cell cell = staging.cell(*place.piece, column, place.row);
      if (cell.kind == CellKind::kMissing) break;
      cells.push_back(cell.number);
    }
    cells.resize(cells.size() - cells.size() % columns.size());
  }
  cells = collective.concatenate(std::move(cells));
  if (cells.size() < columns.size() * (columns.size() + kSpareRows)) return {};
  std::vector<CentredColumn> centred;
  for (size_t i = 0; i < columns.size(); ++i) {
    CentredColumn& own = centred.emplace_back(CentredColumn{columns[i]});
    for (size_t at = i; at < cells.size(); at += columns.size()) own.cells.push_back(cells[at]);
    own.mean = std::accumulate(own.cells.begin(), own.cells.end(), 0.0) / static_cast<double>(own.cells.size());
    for (double& cell : own.cells) cell -= own.mean;
    own.length = std::sqrt(dot_product(own.cells, own.cells));
  }
  std::ranges::stable_sort(centred, {}, &CentredColumn::length);
  return centred;
}

// The term that varies most is the total, if the others all count alike and do not merely add up to a constant with it.
std::optional<SumRelation> as_total(const std::vector<CentredColumn>& columns, const std::vector<double>& factors) {
  const auto size = [&](size_t i) { return std::abs(factors[i]) * columns[i].length; };
  size_t total = 0;
  for (size_t i = 0; i < factors.size(); ++i) total = size(i) > size(total) ? i : total;
  SumRelation relation{{columns[total].column}, {1}, columns[total].mean};
  bool is_added = false;
  for (size_t i = 0; i < factors.size(); ++i) {
    if (i == total || size(i) <= kSumTolerance * size(total)) continue;
    const double factor = factors[i] / factors[total];
    if (relation.factors.size() > 1 && std::abs(std::abs(factor / relation.factors[1]) - 1) > kSumTolerance) return {};
    relation.columns.push_back(columns[i].column);
    relation.factors.push_back(factor);
    relation.constant += factor * columns[i].mean;
    is_added = is_added || factor < 0;
  }
  if (relation.columns.size() < 3 || !is_added) return {};
  return relation;
}

// Gram and Schmidt's method: a column of which nothing is left is a sum of earlier ones.
std::vector<SumRelation> likely_totals(const std::vector<CentredColumn>& columns) {
  struct Direction {
    std::vector<double> cells, factors;
    double square = 0;
  };
  std::vector<Direction> basis;
  std::vector<SumRelation> relations;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!(columns[i].length > kSumTolerance * std::abs(columns[i].mean)) || std::isinf(columns[i].length)) continue;
    Direction rest{columns[i].cells, std::vector<double>(i + 1)};
    rest.factors[i] = 1;
    for (const Direction& known : basis) {
      const double along = dot_product(rest.cells, known.cells) / known.square;
      for (size_t row = 0; row < rest.cells.size(); ++row) rest.cells[row] -= along * known.cells[row];
      for (size_t other = 0; other < known.factors.size(); ++other) rest.factors[other] -= along * known.factors[other];
    }
    rest.square = dot_product(rest.cells, rest.cells);
    if (std::sqrt(rest.square) > kSumTolerance * columns[i].length) {
      basis.push_back(std::move(rest));
    } else if (std::optional<SumRelation> relation = as_total(columns, rest.factors)) {
      relations.push_back(std::move(*relation));
    }
  }
  return relations;
}

bool holds_on_all_rows(const SumRelation& relation, const Staging& staging, const std::vector<Piece>& pieces,
                       Collective& collective) {
  double failures = 0;
  std::vector<double> scratch;
  for (auto piece = pieces.begin(); piece != pieces.end() && failures == 0; ++piece) {
    std::vector<double> sums(piece->rows, -relation.constant);
    std::vector<double> sizes(piece->rows, std::abs(relation.factors[1]));
    for (size_t i = 0; i < relation.columns.size(); ++i) {
      const std::span<const double> cells = staging.numbers(*piece, relation.columns[i], scratch);
      for (size_t row = 0; row < sums.size(); ++row) {
        sums[row] += relation.factors[i] * cells[row];
        sizes[row] += std::abs(relation.factors[i] * cells[row]);
      }
    }
    for (size_t row = 0; row < sums.size(); ++row)
      failures += piece->counts(row) && std::abs(sums[row]) > kSumTolerance * sizes[row] ? 1 : 0;
  }
  collective.sum({&failures, 1});
  return failures == 0;
}

}  // namespace

void settle_total_columns(const Staging& staging, const std::vector<Piece>& pieces, uint64_t first_row,
                          uint64_t total_rows, const std::vector<ColumnRequest>& requests,
                          const std::vector<bool>& only_numbers, std::vector<ColumnPlan>& plans,
                          Collective& collective) {
  const auto is_open = [&](size_t column) {
    return (!requests[column].type || requests[column].in_matrix) &&
           (plans[column].scale || plans[column].info.values.size() > 2);
  };
  std::vector<size_t> columns;
  for (size_t column = 0; column < only_numbers.size(); ++column) {
    const ColumnInfo& info = plans[column].info;
    if (info.use == ColumnUse::kShapes && only_numbers[column] && info.missing < info.filled) columns.push_back(column);
  }
  if (columns.size() < 3 || columns.size() > kMostColumnsSummed || std::ranges::none_of(columns, is_open)) return;
  const auto look = [&](uint64_t count) {
    return centred_columns(staging, {pieces, first_row, total_rows, std::min(count, total_rows)}, columns, collective);
  };
  const std::vector<CentredColumn> glance = look(columns.size() + 2 * kSpareRows);
  if (!glance.empty() && likely_totals(glance).empty()) return;

  for (SumRelation& relation : likely_totals(look(kRowsOfALongLook))) {
    const auto shapes = [&](size_t column) { return plans[column].info.use == ColumnUse::kShapes; };
    if (!is_open(relation.columns[0]) || !std::ranges::all_of(relation.columns, shapes) ||
        !holds_on_all_rows(relation, staging, pieces, collective))
      continue;
    ColumnPlan& plan = plans[relation.columns[0]];
    std::sort(relation.columns.begin() + 1, relation.columns.end());
    std::vector<std::string> items;
    for (const size_t column : std::span(relation.columns).subspan(1)) items.push_back(plans[column].info.name);
    plan.info.use = ColumnUse::kDescribed;
    plan.notes.push_back(
        fmt::format("The column {} is a total of {}, so it is described and does not shape the classes.",
                    shown(plan.info.name), shown_list(items)));
  }
}

}  // namespace sortal
