#include "engine/table/columns/matrices.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "engine/table/unicode.h"
#include "kernels/base/option_spelling.h"
#include "kernels/rows/schema.h"

namespace sortal {
namespace {

constexpr size_t kColumnsNamedAlike = 20;  // So many make a matrix if they are named like gene1 and gene2,
constexpr size_t kColumnsOfAnyName = 100;  // and so many if the table has little else.
constexpr size_t kLeastNumericColumns = 5;
constexpr size_t kColumnsExamined = 64;

using ColumnNumbers = std::vector<size_t>;

std::vector<ColumnNumbers> find_matrices(const std::vector<ColumnRequest>& requests,
                                         const std::vector<ColumnProfile>& profiles,
                                         const std::vector<ColumnPlan>& plans) {
  std::map<std::string, std::array<ColumnNumbers, 2>> by_stem;  // Those that can be in a matrix, and the others.
  std::array<ColumnNumbers, 2> all;
  for (size_t column = 0; column < plans.size(); ++column) {
    const ColumnInfo& info = plans[column].info;
    const ColumnProfile& profile = profiles[column];
    if (info.use != ColumnUse::kShapes || requests[column].type) continue;
    const bool fits = profile.cells_of(CellKind::kNumber) == profile.filled() && profile.whole && profile.low >= 0 &&
                      info.choice.empty();
    all[fits ? 0 : 1].push_back(column);
    const size_t digit = info.name.find_first_of("0123456789");
    if (digit != std::string::npos) by_stem[info.name.substr(0, digit)][fits ? 0 : 1].push_back(column);
  }
  const auto is_matrix = [](const std::array<ColumnNumbers, 2>& columns, size_t least) {
    return columns[0].size() >= least && 20 * columns[1].size() <= columns[0].size();
  };
  std::vector<ColumnNumbers> matrices;
  for (const auto& [stem, columns] : by_stem) {
    if (is_matrix(columns, kColumnsNamedAlike)) matrices.push_back(columns[0]);
  }
  if (matrices.empty() && is_matrix(all, kColumnsOfAnyName)) matrices.push_back(all[0]);
  return matrices;
}

// Amounts that are close are about as common as each other. Names are not: a common allele's neighbours are rare. The
// ends of a range and round numbers are common among amounts too, so they do not count.
bool numbers_are_names(const std::vector<double>& sample, bool matrix_has_zeros) {
  std::map<double, size_t> counts;
  for (const double number : sample) ++counts[number];
  const auto count_of = [&](double number) { return counts.contains(number) ? counts.at(number) : 0; };
  size_t in_peaks = 0;
  std::vector<size_t> sizes;
  for (const auto& [number, count] : counts) {
    sizes.push_back(count);
    if (number == counts.begin()->first || number == counts.rbegin()->first || std::fmod(number, 5) == 0) continue;
    const size_t beside = std::max(count_of(number - 1), count_of(number + 1));
    in_peaks += count >= 8 && count > 3 * beside ? count : 0;
  }
  if (4 * in_peaks >= sample.size()) return true;
  // Alleles are numbered from 1 as they are found, so the first few are common and a long tail is seen once or twice.
  if (matrix_has_zeros || count_of(1) == 0 || sizes.size() <= kMostCategories) return false;
  std::sort(sizes.begin(), sizes.end(), std::greater());
  const auto cliff =
      std::adjacent_find(sizes.begin(), sizes.end(), [](size_t a, size_t b) { return a >= 20 && a > 4 * b; });
  return cliff != sizes.end() && 2 * std::accumulate(sizes.begin(), cliff + 1, size_t{0}) >= sample.size();
}

bool holds_names(const ColumnNumbers& numeric, const std::vector<ColumnSample>& samples, bool has_zeros) {
  const size_t examined = std::min(numeric.size(), kColumnsExamined);
  size_t named = 0;
  for (size_t pick = 0; pick < examined; ++pick) {
    named += numbers_are_names(samples[numeric[pick * numeric.size() / examined]].numbers, has_zeros);
  }
  return 2 * named > examined;
}

// Small counts start at 0 and end anywhere. A questionnaire's items have one or two scales.
bool are_small_counts(const ColumnNumbers& columns, const std::vector<ColumnProfile>& profiles) {
  constexpr size_t kMoreThanScales = 4;
  std::set<double> highs;
  size_t from_zero = 0;
  for (const size_t column : columns) {
    highs.insert(profiles[column].high);
    from_zero += profiles[column].low == 0;
  }
  return 10 * from_zero >= 9 * columns.size() && (highs.size() >= kMoreThanScales || *highs.begin() >= 7);
}

}  // namespace

std::vector<MatrixType> type_matrices(const std::vector<ColumnRequest>& requests,
                                      const std::vector<ColumnProfile>& profiles, const std::vector<ColumnPlan>& plans,
                                      const std::vector<ColumnSample>& samples) {
  std::vector<MatrixType> types;
  for (const ColumnNumbers& matrix : find_matrices(requests, profiles, plans)) {
    ColumnNumbers numeric;
    ColumnNumbers categorical;
    ColumnNumbers counts;
    bool has_zeros = false;
    double high = 0;
    for (const size_t column : matrix) {
      (plans[column].scale ? numeric : categorical).push_back(column);
      if (plans[column].info.type == ColumnType::kCount) counts.push_back(column);
      has_zeros |= profiles[column].low == 0;
      high = std::max(high, profiles[column].high);
    }
    if (counts.size() < std::max(kLeastNumericColumns, matrix.size() / 10)) continue;
    const std::string subject = fmt::format("The {} columns from {} to {} are one matrix", matrix.size(),
                                            shown(requests[matrix.front()].name), shown(requests[matrix.back()].name));
    if (high < kMaxValues && holds_names(counts, samples, has_zeros)) {
      types.push_back({ColumnType::kCategorical, numeric,
                       fmt::format("{}, and are categorical: the order of their numbers says nothing. Give them to {} "
                                   "if they are amounts.",
                                   subject, spelled("count"))});
    } else if (!categorical.empty() && are_small_counts(categorical, profiles)) {
      types.push_back(
          {ColumnType::kCount, categorical, fmt::format("{}, so those with few values are counts too.", subject)});
    }
  }
  return types;
}

}  // namespace sortal
