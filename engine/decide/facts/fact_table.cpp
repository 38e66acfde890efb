#include "engine/decide/facts/fact_table.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/decide/facts/fact_base.h"
#include "engine/decide/wording.h"
#include "engine/table/csv_cell.h"

namespace sortal::decide {
namespace {

constexpr uint32_t kNoEntry = UINT32_MAX;
constexpr size_t kMaxFlagColumns = 1000;  // From one relation.
constexpr double kMaxFactCells = 5e8;

struct FactColumn {
  enum class Kind { kFlag, kValue, kCount };

  std::string name;
  Kind kind = Kind::kFlag;
  std::vector<uint32_t> cells;  // For each row: 0 or 1, a constant or kNoEntry, or a count.
};

using RowPair = std::pair<uint32_t, uint32_t>;  // A row, and something that it is related to.

template <class Item>
void keep_distinct(std::vector<Item>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

class FactTabulator {
 public:
  FactTabulator(const std::vector<Source>& sources, const FactOptions& options)
      : base_(sources), options_(options), row_of_(base_.labels.size(), kNoEntry), types_of_(base_.labels.size()) {
    std::vector<std::string> types;
    for (uint32_t number = 0; number < base_.relations.size(); ++number) {
      const Relation& relation = base_.relations[number];
      if (relation.arity != 1) continue;
      types.push_back(relation.name);
      for (const uint32_t object : relation.arguments) {
        types_of_[object].push_back(number);
        if (relation.name != options.rows || row_of_[object] != kNoEntry) continue;
        row_of_[object] = static_cast<uint32_t>(rows_.size());
        rows_.push_back(object);
      }
    }
    if (!rows_.empty()) return;
    const std::string others = types.empty() ? "" : ", or name one of these types: " + join_some(types);
    throw InputError(
        fmt::format("{0}: there is no fact {1}(X), so the table has no rows. Add one for each row, as in "
                    "{1}({1}1){2}.",
                    sources[0].name, options.rows, others));
  }

  FactTable tabulate() {
    std::vector<std::string> unrelated;
    names_.insert(options_.rows);
    for (const Relation& relation : base_.relations) {
      if (std::any_of(relation.arguments.begin(), relation.arguments.end(), [&](uint32_t c) { return is_row(c); })) {
        add_relation(relation);
      } else if (relation.arity != 1) {
        unrelated.push_back(fmt::format("{}/{}", relation.name, relation.arity));
      }
    }
    if (!unrelated.empty())
      notes_.push_back(fmt::format("Left out, as they name no {}: {}.", options_.rows, join_some(unrelated)));
    return {csv(), rows_.size(), columns_.size(), notes_};
  }

 private:
  bool is_row(uint32_t constant) const { return row_of_[constant] != kNoEntry; }

  std::vector<uint32_t>& add_column(const std::string& name, FactColumn::Kind kind) {
    if (static_cast<double>(rows_.size()) * static_cast<double>(columns_.size()) > kMaxFactCells) {
      throw InputError(
          fmt::format("the table passes the limit of {:.0f} cells at the column {}. Leave some predicates out.",
                      kMaxFactCells, name));
    }
    std::string unique = name;
    for (int copy = 2; !names_.insert(unique).second; ++copy) unique = fmt::format("{}_{}", name, copy);
    columns_.push_back(
        {unique, kind, std::vector<uint32_t>(rows_.size(), kind == FactColumn::Kind::kValue ? kNoEntry : 0)});
    return columns_.back().cells;
  }

  void add_relation(const Relation& relation) {
    if (relation.arity == 1) {
      if (relation.name == options_.rows) return;
      std::vector<uint32_t>& cells = add_column(relation.name, FactColumn::Kind::kFlag);
      for (const uint32_t object : relation.arguments) {
        if (is_row(object)) cells[row_of_[object]] = 1;
      }
    } else if (relation.arity != 2 || !add_attribute(relation)) {
      for (size_t position = 0; position < (options_.by_position ? relation.arity : 1); ++position)
        add_counts(relation, position);
    }
  }

  // A relation between rows and values: numbers, or names that are no rows and either have no type or are shared.
  bool add_attribute(const Relation& relation) {
    size_t rows_at[2] = {0, 0};
    for (size_t i = 0; i < relation.arguments.size(); ++i) rows_at[i % 2] += is_row(relation.arguments[i]) ? 1 : 0;
    // Where rows are numbered, a value such as 2 may happen to be one; a link has rows on both sides throughout.
    const size_t side = rows_at[1] > rows_at[0] ? 1 : 0;
    if (rows_at[1 - side] == relation.size()) return false;
    std::vector<RowPair> pairs;
    std::set<uint32_t> values;
    for (size_t i = 0; i < relation.size(); ++i) {
      const uint32_t value = relation.fact(i)[1 - side];
      if (is_row(value) && !base_.is_number[value]) return false;
      if (!is_row(relation.fact(i)[side])) continue;
      pairs.emplace_back(row_of_[relation.fact(i)[side]], value);
      values.insert(value);
    }
    keep_distinct(pairs);
    const auto all = [&](const auto& test) { return std::all_of(values.begin(), values.end(), test); };
    const bool numbers = all([&](uint32_t value) { return base_.is_number[value]; });
    const bool untyped = all([&](uint32_t value) { return types_of_[value].empty(); });
    const bool shared = 2 * values.size() <= pairs.size();
    const auto twice =
        std::adjacent_find(pairs.begin(), pairs.end(), [](RowPair a, RowPair b) { return a.first == b.first; });
    if (twice == pairs.end() && (numbers || untyped || shared)) {
      std::vector<uint32_t>& cells = add_column(relation.name, FactColumn::Kind::kValue);
      for (const auto& [row, value] : pairs) cells[row] = value;
      return true;
    }
    const bool flags = untyped && !numbers && shared && values.size() <= kMaxFlagColumns;
    if (twice != pairs.end() && (numbers || untyped)) {
      notes_.push_back(fmt::format("The relation '{}' gives {} more than one value, so {}.", relation.name,
                                   base_.labels[rows_[twice->first]],
                                   flags ? "each value has a column" : "its values are counted"));
    }
    if (flags) add_flags(relation.name, pairs, values);
    return flags;
  }

  void add_flags(const std::string& name, const std::vector<RowPair>& pairs, const std::set<uint32_t>& values) {
    std::map<uint32_t, size_t> column_of;
    for (const uint32_t value : values) {
      column_of[value] = columns_.size();
      add_column(name + '_' + base_.labels[value], FactColumn::Kind::kFlag);
    }
    for (const auto& [row, value] : pairs) columns_[column_of[value]].cells[row] = 1;
  }

  // Counts, for each row, the distinct things of each type that it is related to. Facts without such things are
  // counted whole, with the order of their rows ignored, so that a link stated both ways counts once.
  void add_counts(const Relation& relation, size_t position) {
    std::map<uint32_t, std::vector<RowPair>> by_type;
    std::map<std::vector<uint32_t>, uint32_t> link_numbers;
    for (size_t i = 0; i < relation.size(); ++i) {
      std::vector<uint32_t> rows;
      std::vector<uint32_t> link;
      std::vector<RowPair> things;  // Type and object.
      for (size_t at = 0; at < relation.arity; ++at) {
        const uint32_t constant = relation.fact(i)[at];
        if (is_row(constant) && (!options_.by_position || at == position)) rows.push_back(constant);
        if (!is_row(constant) || options_.by_position) link.push_back(constant);
        if (is_row(constant)) continue;
        for (const uint32_t type : types_of_[constant]) things.emplace_back(type, constant);
      }
      keep_distinct(rows);
      if (things.empty()) {
        link.insert(link.end(), rows.begin(), rows.end());
        things.emplace_back(kNoEntry,
                            link_numbers.emplace(link, static_cast<uint32_t>(link_numbers.size())).first->second);
      }
      for (const uint32_t row : rows) {
        for (const auto& [type, thing] : things) by_type[type].emplace_back(row_of_[row], thing);
      }
    }
    const std::string stem = options_.by_position ? fmt::format("{}_{}", relation.name, position + 1) : relation.name;
    for (auto& [type, pairs] : by_type) {
      keep_distinct(pairs);
      std::vector<uint32_t>& cells = add_column(
          stem + (type == kNoEntry ? "" : '_' + base_.relations[type].name) + "_count", FactColumn::Kind::kCount);
      for (const RowPair& pair : pairs) ++cells[pair.first];
    }
  }

  std::string csv() const {
    std::string text;
    append_csv_cell(text, options_.rows);
    for (const FactColumn& column : columns_) append_csv_cell(text += ',', column.name);
    for (size_t row = 0; row < rows_.size(); ++row) {
      append_csv_cell(text += '\n', base_.labels[rows_[row]]);
      for (const FactColumn& column : columns_) {
        const uint32_t cell = column.cells[row];
        text += ',';
        if (column.kind == FactColumn::Kind::kFlag) text += cell != 0 ? "yes" : "no";
        if (column.kind == FactColumn::Kind::kCount) text += std::to_string(cell);
        if (column.kind == FactColumn::Kind::kValue && cell != kNoEntry) append_csv_cell(text, base_.labels[cell]);
      }
    }
    return text + '\n';
  }

  FactBase base_;
  const FactOptions& options_;
  std::vector<uint32_t> rows_;                   // The constant of each row.
  std::vector<uint32_t> row_of_;                 // For each constant.
  std::vector<std::vector<uint32_t>> types_of_;  // For each constant, the relations of one argument that hold it.
  std::vector<FactColumn> columns_;
  std::set<std::string> names_;
  std::vector<std::string> notes_;
};

}  // namespace

FactTable tabulate_facts(const std::vector<Source>& sources, const FactOptions& options) {
  if (sources.empty()) throw UsageError("give a file of facts");
  return FactTabulator(sources, options).tabulate();
}

}  // namespace sortal::decide
