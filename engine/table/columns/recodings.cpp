#include "engine/table/columns/recodings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/table/columns/spread_rows.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

constexpr uint64_t kRowsOfAGlance = 96;
constexpr uint64_t kRowsToConfirm = 4096;
constexpr size_t kMostColumnsCompared = 1000;

// For some rows: the number of each one's value, in the order in which the values first appear.
using ValuePattern = std::vector<uint16_t>;

uint64_t key_of(const Staging& staging, SpreadRows::Place place, size_t column) {
  const Cell cell = staging.cell(*place.piece, column, place.row);
  if (cell.kind == CellKind::kMissing) return UINT64_MAX;
  return cell.kind == CellKind::kNumber ? std::bit_cast<uint64_t>(cell.number)
                                        : std::hash<std::string>()(staging.text(*place.piece, column, place.row));
}

// Columns that are nearly constant, or whose values hardly repeat, match by chance.
bool is_telling(const ValuePattern& pattern) {
  constexpr size_t kLeastRows = 8;
  std::vector<size_t> counts(pattern.size() + 1);
  for (const uint16_t value : pattern) ++counts[value];
  const auto alone = static_cast<size_t>(std::count(counts.begin(), counts.end(), 1));
  return pattern.size() - *std::max_element(counts.begin(), counts.end()) >= kLeastRows &&
         pattern.size() - alone >= 2 * kLeastRows;
}

// The sets of these columns whose values match one to one on the rows.
std::vector<std::vector<size_t>> matching_columns(const Staging& staging, const SpreadRows& rows,
                                                  const std::vector<size_t>& columns, Collective& collective) {
  std::vector<uint64_t> keys;
  for (const SpreadRows::Place place : rows.places) {
    for (const size_t column : columns) keys.push_back(key_of(staging, place, column));
  }
  keys = collective.concatenate(std::move(keys));
  std::map<ValuePattern, std::vector<size_t>> sets;
  for (size_t i = 0; i < columns.size(); ++i) {
    std::unordered_map<uint64_t, uint16_t> numbers;
    ValuePattern pattern;
    for (size_t at = i; at < keys.size(); at += columns.size())
      pattern.push_back(numbers.try_emplace(keys[at], numbers.size()).first->second);
    if (is_telling(pattern)) sets[pattern].push_back(columns[i]);
  }
  std::vector<std::vector<size_t>> matches;
  for (auto& [pattern, set] : sets) {
    if (set.size() > 1) matches.push_back(std::move(set));
  }
  return matches;
}

void settle_set(const std::vector<size_t>& set, const std::vector<ColumnRequest>& requests,
                std::vector<ColumnPlan>& plans) {
  const auto kept = std::find_if(set.begin(), set.end(), [&](size_t column) { return !plans[column].scale; });
  if (kept == set.end()) return;  // A covariance explains numbers that go together.
  const std::string name = shown(plans[*kept].info.name);
  for (const size_t column : set) {
    ColumnPlan& plan = plans[column];
    if (!plan.scale || requests[column].type) continue;
    plan.info.use = ColumnUse::kDescribed;
    plan.notes.push_back(
        fmt::format("The column {} is {} in numbers, so it is described and does not shape the classes.",
                    shown(plan.info.name), name));
  }
}

}  // namespace

void settle_recodings(const Staging& staging, const std::vector<Piece>& pieces, uint64_t first_row, uint64_t total_rows,
                      const std::vector<ColumnRequest>& requests, std::vector<ColumnPlan>& plans,
                      Collective& collective) {
  std::vector<size_t> columns;
  for (size_t column = 0; column < plans.size(); ++column) {
    if (plans[column].info.use == ColumnUse::kShapes) columns.push_back(column);
  }
  const bool has_numbers = std::ranges::any_of(columns, [&](size_t column) { return plans[column].scale.has_value(); });
  if (!has_numbers || total_rows < kRowsOfAGlance || columns.size() > kMostColumnsCompared) return;
  const auto matches_among = [&](const std::vector<size_t>& some, uint64_t count) {
    return matching_columns(staging, {pieces, first_row, total_rows, std::min(count, total_rows)}, some, collective);
  };
  for (const std::vector<size_t>& likely : matches_among(columns, kRowsOfAGlance)) {
    for (const std::vector<size_t>& set : matches_among(likely, kRowsToConfirm)) settle_set(set, requests, plans);
  }
}

}  // namespace sortal
