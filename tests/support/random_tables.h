// Seeded tables with planted classes, of any shape, for the tests and the benchmark of the kernels and the search.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <span>
#include <vector>

#include "kernels/background/background.h"
#include "kernels/base/random.h"
#include "kernels/families.h"
#include "kernels/rows/table.h"

namespace sortal::testing {

inline double draw_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log1p(-random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

inline double draw_exponential(Random& random) { return -std::log1p(-random.uniform()); }

inline double draw_poisson(Random& random, double mean) {
  double count = 0;
  while ((mean -= draw_exponential(random)) > 0) count += 1;
  return count;
}

enum class Numbers : uint8_t { kNormal, kPositive, kCounts, kMostlyZero };
enum class Weights : uint8_t { kNone, kWhole, kFractional };  // Either kind includes zeros.

struct TableShape {
  size_t rows = 100;
  size_t classes = 3;
  std::vector<size_t> values = {};    // For each categorical column.
  std::vector<Numbers> numbers = {};  // For each numeric column; they come last.
  double distinctness = 0.5;          // The chance that a categorical cell holds its class's own value.
  double missing = 0;
  Weights weights = Weights::kNone;
  uint64_t seed = 1;
};

// A table before it is packed.
struct PlainTable {
  std::shared_ptr<Schema> schema = std::make_shared<Schema>();
  std::vector<std::vector<uint16_t>> codes;  // [categorical column][row]
  std::vector<std::vector<double>> numbers;  // [numeric column][row]
  std::vector<double> weights;
  std::vector<Label> labels;  // The planted classes.

  size_t rows() const { return labels.size(); }

  // Adds a column after rounding it to `precision`. The weights must be set first.
  void add_numbers(std::vector<double> column, double precision) {
    NumericRange range{INFINITY, -INFINITY, precision};
    for (double& value : column) {
      value = std::round(value / precision) * precision;
      range.low = std::min(range.low, value);
      range.high = std::max(range.high, value);
    }
    range.counts = precision == 1 && range.low >= 0;
    const size_t sampled = std::min(column.size(), kScaleSampleRows);
    schema->add_numeric(
        settle_scale(range, std::span(column).first(sampled), std::span(weights).first(weights.empty() ? 0 : sampled)));
    labels.resize(column.size());
    numbers.push_back(std::move(column));
  }

  // Blocks take these sizes in turn. Without any, there is one block.
  Table pack(const std::vector<size_t>& block_rows = {}) const {
    Table table(schema);
    for (size_t start = 0, turn = 0; start < rows(); ++turn) {
      const size_t size = std::min(rows() - start, block_rows.empty() ? rows() : block_rows[turn % block_rows.size()]);
      Block block(*schema, size);
      size_t column = 0;
      for (const auto& cells : codes) block.set_codes(column++, std::span(cells).subspan(start, size));
      for (const auto& cells : numbers) block.set_numbers(column++, std::span(cells).subspan(start, size));
      if (!weights.empty()) block.set_weights({weights.data() + start, weights.data() + start + size});
      table.append(std::move(block));
      start += size;
    }
    return table;
  }

  // These rows, in this order, under the same schema.
  PlainTable select(const std::vector<size_t>& chosen) const {
    const auto pick = [&]<class Cell>(const std::vector<Cell>& all) {
      std::vector<Cell> picked;
      for (size_t i = 0; i < chosen.size() && !all.empty(); ++i) picked.push_back(all[chosen[i]]);
      return picked;
    };
    PlainTable selected{schema, {}, {}, pick(weights), pick(labels)};
    for (const auto& cells : codes) selected.codes.push_back(pick(cells));
    for (const auto& cells : numbers) selected.numbers.push_back(pick(cells));
    return selected;
  }
};

// `trait`, from 0 to 1, is what sets a class apart in this column.
inline double draw_number(Numbers kind, double trait, Random& random) {
  if (kind == Numbers::kCounts) return draw_poisson(random, 1 + 20 * trait);
  const double normal = 8 * trait - 4 + draw_normal(random);
  if (kind == Numbers::kMostlyZero && random.uniform() < 0.3 + 0.6 * trait) return 0;
  return kind == Numbers::kNormal ? normal : std::exp(normal / 2);
}

inline PlainTable random_table(const TableShape& shape) {
  Random random(shape.seed);
  PlainTable table;
  for (size_t row = 0; row < shape.rows; ++row) {
    table.labels.push_back(static_cast<Label>(row < shape.classes ? row : random.below(shape.classes)));
    if (shape.weights == Weights::kNone) continue;
    const auto whole = static_cast<double>(row < shape.classes ? 1 : random.below(7));
    table.weights.push_back(shape.weights == Weights::kWhole ? whole : whole * (0.1 + random.uniform()));
  }
  const auto draw_column = [&]<class Cell>(Cell missing, auto draw) {
    std::vector<double> traits(shape.classes);
    for (double& trait : traits) trait = random.uniform();
    std::vector<Cell> cells;
    for (const Label label : table.labels) {
      const bool blank = shape.missing > 0 && !cells.empty() && random.uniform() < shape.missing;
      cells.push_back(blank ? missing : static_cast<Cell>(draw(traits[label])));
    }
    return cells;
  };
  for (const size_t values : shape.values) {
    table.schema->add_categorical(values);
    table.codes.push_back(draw_column(static_cast<uint16_t>(values), [&](double trait) {
      return (random.uniform() < shape.distinctness ? trait : random.uniform()) * static_cast<double>(values);
    }));
  }
  for (const Numbers kind : shape.numbers) {
    table.add_numbers(draw_column(double{NAN}, [&](double trait) { return draw_number(kind, trait, random); }),
                      kind == Numbers::kCounts ? 1 : 1e-4);
  }
  return table;
}

inline std::vector<size_t> shuffled_rows(size_t rows, Random random) {
  std::vector<size_t> order(rows);
  for (size_t row = 0; row < rows; ++row) {
    order[row] = row;
    std::swap(order[row], order[random.below(row + 1)]);
  }
  return order;
}

inline Background background_of(const Table& table, const Workers& workers = {}) {
  Collective alone;
  return settle_background(table, alone, workers);
}

// The paper's codes, with each column by class under one of them: the first is categorical or normal.
inline Structure all_by_class(const Table& table, size_t choice = 0) {
  Structure structure = paper_structure(table.shared_schema());
  for (size_t column = 0; column < structure.roles.size(); ++column)
    structure.roles[column] = structure.choices(column)[choice];
  return structure;
}

}  // namespace sortal::testing
