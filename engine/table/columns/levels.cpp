#include "engine/table/columns/levels.h"

#include <algorithm>
#include <span>

#include "engine/table/agreement.h"
#include "engine/table/columns/value_names.h"

namespace sortal {
namespace {

// The codes of the listed values, once each.
std::vector<uint16_t> listed_codes(const ValueIndex& index, const std::vector<std::string>& list) {
  const Lexicon lexicon({}, {});
  std::vector<uint16_t> codes;
  std::vector<bool> taken(index.missing_code());
  for (const std::string& name : list) {
    const uint16_t code = index.code_of(trimmed(name), lexicon.read(trimmed(name)));
    if (code >= taken.size() || taken[code]) continue;
    taken[code] = true;
    codes.push_back(code);
  }
  return codes;
}

bool keeps_order_of(std::span<const uint16_t> part, std::span<const uint16_t> whole) {
  for (const uint16_t code : whole) {
    if (!part.empty() && part[0] == code) part = part.subspan(1);
  }
  return part.empty();
}

// Empty unless one list has every value, and the others agree with it.
std::vector<uint16_t> agreed_order(const ColumnInfo& column, const std::vector<std::vector<std::string>>& lists) {
  const ValueIndex index(column);
  std::vector<std::vector<uint16_t>> orders;
  orders.reserve(lists.size());
  for (const std::vector<std::string>& list : lists) orders.push_back(listed_codes(index, list));
  const auto whole = std::ranges::find(orders, size_t{index.missing_code()}, &std::vector<uint16_t>::size);
  const auto agrees = [&](const std::vector<uint16_t>& order) { return keeps_order_of(order, *whole); };
  return whole != orders.end() && std::ranges::all_of(orders, agrees) ? *whole : std::vector<uint16_t>();
}

}  // namespace

bool follow_levels(ColumnInfo& column, Levels levels, const ColumnRequest& request, Collective& collective) {
  if (column.type != ColumnType::kCategorical || column.use == ColumnUse::kLabel || !column.choice.empty())
    return false;
  if (request.has_levels) {
    for (auto& lists : gather_values(collective, std::exchange(levels.lists, {}))) {
      levels.lists.insert(levels.lists.end(), lists.begin(), lists.end());
    }
  }
  const bool stated =
      levels.order == Levels::Order::kStated && !column.missing_is_value && request.declared != Declared::kNothing;
  if (levels.lists.empty() && request.known_order.empty()) {
    const auto is_number = [](const std::string& value) { return parse_number(value, {}).has_value(); };
    column.ordered |= stated && std::ranges::all_of(column.values, is_number);
    return false;
  }
  std::vector<uint16_t> order = agreed_order(column, {request.known_order});
  if (order.empty()) order = agreed_order(column, levels.lists);
  if (order.empty()) return false;
  const std::vector<std::string> before = column.values;
  for (size_t place = 0; place < order.size(); ++place) column.values[place] = before[order[place]];
  column.ordered |= stated;
  return column.ordered || (levels.order == Levels::Order::kPossible && !column.missing_is_value);
}

}  // namespace sortal
