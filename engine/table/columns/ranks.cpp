#include "engine/table/columns/ranks.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

bool is_no_and_yes(const std::vector<std::string>& values) {
  if (values.size() != 2) return false;
  const std::string both = folded(values[0]) + '/' + folded(values[1]);
  return both == "no/yes" || both == "false/true" || both == "n/y" || both == "f/t";
}

}  // namespace

std::vector<uint32_t> ranks_of(const ColumnInfo& column, bool in_order) {
  std::vector<uint32_t> order(column.values.size());
  std::iota(order.begin(), order.end(), 0);
  if (in_order) return order;
  if (is_no_and_yes(column.values)) return {0, 1};
  std::vector<double> numbers;
  for (const std::string& value : column.values) {
    double number = 0;
    const char* const end = value.data() + value.size();
    const auto [next, error] = std::from_chars(value.data(), end, number);
    const bool has_number = error == std::errc() && std::isfinite(number);
    if (column.ordered && !has_number) {
      throw UsageError(
          fmt::format("{}: the value {} of the column {} has no place in an order. Begin each value with "
                      "its number, as in '2 agree'",
                      spelled("ordinal"), shown(value), shown(column.name)));
    }
    const bool in_run = has_number && next == end && (numbers.empty() || number == numbers.back() + 1);
    if (!column.ordered && !in_run) return {};
    numbers.push_back(number);
  }
  std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return numbers[a] < numbers[b]; });
  std::vector<uint32_t> ranks(order.size());
  for (uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

}  // namespace sortal
