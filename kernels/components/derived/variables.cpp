#include "kernels/components/derived/variables.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "kernels/rows/shards.h"

namespace sortal {
namespace {

constexpr size_t kMostColumnsRelated = 1000;
// A fact is written in two or three codes. More columns that agree are separate witnesses, as sites of a genome are.
constexpr size_t kMostCodesOfAFact = 3;
constexpr double kRelationNats = 6;  // The evidence that a relation needs, beyond the naming of its columns.

const CategoricalFeature& categories_of(const Shards& rows, uint32_t column) {
  return rows.schema().categorical()[rows.schema().columns()[column].categories];
}

// Of each value, and then of all.
std::span<const double> value_counts(const Shards& rows, uint32_t column) {
  const CategoricalFeature& feature = categories_of(rows, column);
  return rows.background().total.of(0).subspan(feature.slot, feature.values + 1);
}

// Many columns, all of a few letters.
bool looks_like_alignment(const Schema& schema) {
  constexpr size_t kFewestSites = 20;
  constexpr size_t kMostLetters = 6;
  return schema.columns().size() >= kFewestSites && std::ranges::all_of(schema.columns(), [&](const Column& column) {
           return !column.scale && column.ranks.empty() &&
                  schema.categorical()[column.categories].values <= kMostLetters;
         });
}

// The code of `second` for each code of `first`, if they match one to one. They have the same counts.
std::optional<std::vector<uint32_t>> recoding(const Shards& rows, uint32_t first, uint32_t second) {
  constexpr uint32_t kUnseen = UINT32_MAX;
  const CategoricalFeature& from = categories_of(rows, first);
  const CategoricalFeature& to = categories_of(rows, second);
  std::vector<uint32_t> codes(from.values + 1, kUnseen);
  codes.back() = to.values;
  const auto agrees = [&](uint32_t code, uint32_t other) {
    if (codes[code] == kUnseen) codes[code] = other;
    return codes[code] == other;
  };
  bool holds = true;
  for (const Block& block : rows.local().blocks()) {
    for (size_t row = 0; holds && row < block.rows(); ++row)
      holds = block.weight(row) <= 0 || agrees(block.code(from, row), block.code(to, row));
  }
  std::vector<uint32_t> all = codes;
  all.back() = holds ? to.values : 0;
  all = rows.processes().concatenate(std::move(all));
  holds = true;
  for (size_t at = 0; holds && at < all.size(); ++at) holds = all[at] == kUnseen || agrees(at % codes.size(), all[at]);
  std::vector<uint32_t> sorted = codes;
  std::sort(sorted.begin(), sorted.end());
  if (!holds || sorted.back() != to.values || std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end())
    return {};
  codes.pop_back();
  return codes;
}

// A variable for each categorical column that is no second code of an earlier one. None if agreement is evidence.
std::vector<WrittenVariable> distinct_variables(const Shards& rows, double naming_nats) {
  std::vector<WrittenVariable> variables;
  std::map<std::vector<double>, std::vector<size_t>> by_counts;
  for (uint32_t column = 0; column < rows.schema().columns().size(); ++column) {
    if (rows.schema().columns()[column].scale) continue;
    std::vector<double> counts(value_counts(rows, column).begin(), value_counts(rows, column).end());
    std::sort(counts.begin(), counts.end());
    const auto values = static_cast<double>(counts.size() - 1);
    const bool telling = rows.background().columns[column].nats > values * std::log(values) + 2 * naming_nats;
    std::vector<size_t>& alike = by_counts[counts];
    bool is_new = true;
    for (size_t i = 0; telling && is_new && i < alike.size(); ++i) {
      WrittenVariable& variable = variables[alike[i]];
      std::optional<std::vector<uint32_t>> codes = recoding(rows, variable.columns[0], column);
      if (!codes) continue;
      if (variable.columns.size() == kMostCodesOfAFact) return {};
      variable.columns.push_back(column);
      variable.codes.push_back(std::move(*codes));
      is_new = false;
    }
    if (!is_new) continue;
    alike.push_back(variables.size());
    std::vector<uint32_t> own(counts.size() - 1);
    std::iota(own.begin(), own.end(), 0);
    variables.push_back({{column}, {std::move(own)}});
  }
  return variables;
}

// The columns of no and yes, and which pairs of them are never both yes and are missing in the same rows.
class Indicators {
 public:
  Indicators(const Shards& rows, const std::vector<WrittenVariable>& variables) {
    for (size_t number = 0; number < variables.size(); ++number) {
      for (size_t i = 0; i < variables[number].columns.size(); ++i) {
        const uint32_t column = variables[number].columns[i];
        const std::vector<uint32_t>& ranks = rows.schema().columns()[column].ranks;
        if (ranks.size() != 2) continue;
        const uint32_t yes = ranks[1];
        const std::span<const double> counts = value_counts(rows, column);
        items.push_back({number, variables[number].codes[i][1] == yes ? 1U : 0U, categories_of(rows, column), yes,
                         counts[yes], counts[2]});
        break;
      }
    }
    clashes_.resize(items.size() * items.size());
    std::vector<std::pair<uint32_t, uint32_t>> open;
    for (uint32_t a = 0; a < items.size(); ++a) {
      for (uint32_t b = 0; b < a; ++b) open.emplace_back(a, b);
    }
    for (const Block& block : rows.local().blocks()) {
      for (size_t start = 0; start < block.rows() && !open.empty(); start += kWords * 64)
        close_clashing(block, start, open);
    }
    if (!clashes_.empty()) rows.processes().sum(clashes_);
  }

  bool excludes(size_t item, std::span<const size_t> group) const {
    return std::ranges::all_of(group, [&](size_t other) {
      return clashes_[std::max(item, other) * items.size() + std::min(item, other)] == 0;
    });
  }

  struct Item {
    size_t variable;
    uint32_t value;  // Of the variable, at which the column says yes.
    CategoricalFeature feature;
    uint32_t yes;
    double yeses, cells;
  };
  std::vector<Item> items;

 private:
  static constexpr size_t kWords = 16;
  struct Bits {
    uint64_t yes[kWords] = {}, missing[kWords] = {};
  };

  void close_clashing(const Block& block, size_t start, std::vector<std::pair<uint32_t, uint32_t>>& open) {
    std::vector<std::optional<Bits>> bits(items.size());
    const auto bits_of = [&](uint32_t item) -> const Bits& {
      if (bits[item]) return *bits[item];
      Bits& own = bits[item].emplace();
      const uint8_t* cells = block.cells<uint8_t>(items[item].feature.offset) + start;
      for (size_t row = 0; row < std::min(kWords * 64, block.rows() - start); ++row) {
        const uint64_t bit = block.weight(start + row) > 0 ? uint64_t{1} << row % 64 : 0;
        own.yes[row / 64] |= cells[row] == items[item].yes ? bit : 0;
        own.missing[row / 64] |= cells[row] == 2 ? bit : 0;
      }
      return own;
    };
    std::erase_if(open, [&](std::pair<uint32_t, uint32_t> pair) {
      const Bits& a = bits_of(pair.first);
      const Bits& b = bits_of(pair.second);
      uint64_t clash = 0;
      for (size_t word = 0; word < kWords; ++word)
        clash |= (a.yes[word] & b.yes[word]) | (a.missing[word] ^ b.missing[word]);
      if (clash != 0) clashes_[pair.first * items.size() + pair.second] = 1;
      return clash != 0;
    });
  }

  std::vector<double> clashes_;
};

// The cells in which none of the group says yes.
double cells_left(const Indicators& indicators, std::span<const size_t> group) {
  double left = indicators.items[group[0]].cells;
  for (const size_t item : group) left -= indicators.items[item].yeses;
  return left > 1e-9 * indicators.items[group[0]].cells ? left : 0;
}

// First the runs of neighbours with one yes in every row, since nothing else looks like them. Then, from the commonest
// yes down, whatever excludes a group more surely than chance would have it.
std::vector<std::vector<size_t>> indicator_groups(const Indicators& indicators, double naming_nats) {
  const std::vector<Indicators::Item>& items = indicators.items;
  std::vector<std::vector<size_t>> groups;
  std::vector<size_t> rest;
  for (size_t first = 0; first < items.size();) {
    std::vector<size_t> run = {first};
    while (run.back() + 1 < items.size() && indicators.excludes(run.back() + 1, run)) run.push_back(run.back() + 1);
    if (run.size() > 1 && cells_left(indicators, run) == 0 && items[first].cells > 2 * naming_nats) {
      first += run.size();
      groups.push_back(std::move(run));
    } else {
      rest.push_back(first++);
    }
  }
  std::stable_sort(rest.begin(), rest.end(), [&](size_t a, size_t b) { return items[a].yeses > items[b].yeses; });
  while (!rest.empty()) {
    std::vector<size_t> group = {rest[0]};
    rest.erase(rest.begin());
    std::erase_if(rest, [&](size_t item) {
      if (!indicators.excludes(item, group)) return false;
      const double left = std::max(cells_left(indicators, group), 1.0);
      if (items[item].yeses * std::log(items[item].cells / left) < naming_nats) return false;
      group.push_back(item);
      return true;
    });
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

// Takes the members' columns out of `variables`.
WrittenVariable joined_variable(const Indicators& indicators, std::span<const size_t> group,
                                std::vector<WrittenVariable>& variables) {
  const size_t values = group.size() + (cells_left(indicators, group) > 0 ? 1 : 0);
  WrittenVariable joined;
  for (size_t value = 0; value < group.size(); ++value) {
    const Indicators::Item& item = indicators.items[group[value]];
    WrittenVariable& member = variables[item.variable];
    for (size_t i = 0; i < member.columns.size(); ++i) {
      joined.columns.push_back(member.columns[i]);
      joined.codes.emplace_back(values, member.codes[i][1 - item.value])[value] = member.codes[i][item.value];
    }
    member = {};
  }
  return joined;
}

}  // namespace

std::vector<WrittenVariable> find_written_variables(const Shards& rows) {
  const std::vector<Column>& columns = rows.schema().columns();
  if (columns.size() > kMostColumnsRelated || looks_like_alignment(rows.schema())) return {};
  const double naming_nats = kRelationNats + std::log(static_cast<double>(columns.size() + 1));
  std::vector<WrittenVariable> variables = distinct_variables(rows, naming_nats);
  const Indicators indicators(rows, variables);
  for (const std::vector<size_t>& group : indicator_groups(indicators, naming_nats)) {
    WrittenVariable joined = joined_variable(indicators, group, variables);
    variables.push_back(std::move(joined));
  }
  // A table that is all one variable has no classes to show but that variable's values.
  std::erase_if(variables, [&](const WrittenVariable& variable) {
    return variable.columns.size() < 2 || variable.columns.size() == columns.size();
  });
  return variables;
}

}  // namespace sortal
