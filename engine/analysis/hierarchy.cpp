#include "engine/analysis/hierarchy.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "engine/analysis/grouping.h"
#include "engine/fit/score.h"
#include "engine/model/marks.h"
#include "engine/model/means.h"
#include "search/search.h"

namespace sortal {
namespace {

// One cell for each class: the code of its commonest value, or its mean. NaN if the class has no filled cell.
std::vector<double> typical_cells(const ColumnSet& set, size_t column) {
  const Column& layout = set.schema().columns()[column];
  const CategoricalFeature& feature = set.schema().categorical()[layout.categories];
  std::vector<double> cells(set.statistics.classes(), NAN);
  for (size_t k = 0; k < cells.size(); ++k) {
    const std::span<const double> sums = set.statistics.of(k);
    const std::span<const double> counts = sums.subspan(feature.slot, feature.values);
    if (sums[feature.slot + feature.values] < 0.5) continue;
    cells[k] = layout.scale ? column_mean(set, column, k)
                            : static_cast<double>(std::max_element(counts.begin(), counts.end()) - counts.begin());
  }
  return cells;
}

std::vector<double> distinct_cells(std::vector<double> cells) {
  std::erase_if(cells, [](double cell) { return std::isnan(cell); });
  std::sort(cells.begin(), cells.end());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

// As in any table, a column has only the values that occur in it, and is left out if it has just one.
Table example_table(const ColumnSet& set) {
  auto schema = std::make_shared<Schema>();
  std::vector<std::vector<double>> columns;
  for (size_t column = 0; column < set.structure.roles.size(); ++column) {
    if (!set.by_class(column)) continue;
    const Column& layout = set.schema().columns()[column];
    std::vector<double> cells = typical_cells(set, column);
    const std::vector<double> values = distinct_cells(cells);
    if (values.size() < 2) continue;
    if (layout.scale) {
      schema->add_numeric(settle_scale({values.front(), values.back(), layout.scale->range.precision}, cells, {}));
    } else {
      schema->add_categorical(values.size());
      for (double& cell : cells) {
        const auto found = std::isnan(cell) ? values.end() : std::lower_bound(values.begin(), values.end(), cell);
        cell = static_cast<double>(found - values.begin());
      }
    }
    columns.push_back(std::move(cells));
  }
  Block block(*schema, set.statistics.classes());
  for (size_t column = 0; column < columns.size(); ++column) {
    if (schema->columns()[column].scale) {
      block.set_numbers(column, columns[column]);
    } else {
      block.set_codes(column, std::vector<uint16_t>(columns[column].begin(), columns[column].end()));
    }
  }
  Table table(schema);
  table.append(std::move(block));
  return table;
}

// For a sparse column: whether each class has a mark, for those marks that several have.
Table marks_table(const Model& model) {
  constexpr size_t kMarksOfAnExample = 64;
  std::map<std::pair<std::string, std::string>, std::vector<size_t>> holders;
  for (size_t k = 0; k < model.classes(); ++k) {
    for (const Mark& mark : class_marks(model, k, kMarksOfAnExample))
      holders[{mark.column->name, mark.value.value_or("")}].push_back(k);
  }
  std::erase_if(holders,
                [&](const auto& one) { return one.second.size() == 1 || one.second.size() == model.classes(); });
  auto schema = std::make_shared<Schema>();
  for (size_t column = 0; column < holders.size(); ++column) schema->add_categorical(2);
  Block block(*schema, model.classes());
  size_t column = 0;
  for (const auto& [mark, classes] : holders) {
    std::vector<uint8_t> codes(model.classes());
    for (const size_t k : classes) codes[k] = 1;
    block.set_codes(column++, codes);
  }
  Table table(schema);
  table.append(std::move(block));
  return table;
}

// Renumbers the labels so that none is left out, and returns how many there are.
size_t close_gaps(std::vector<Label>& labels) {
  const std::vector<double> used = distinct_cells({labels.begin(), labels.end()});
  for (Label& label : labels) label = std::lower_bound(used.begin(), used.end(), label) - used.begin();
  return used.size();
}

}  // namespace

std::vector<HierarchyLevel> class_hierarchy(const Model& model, const SearchOptions& options) {
  model.require_one_classification();
  SearchOptions free;
  free.seed = options.seed;
  free.covariance = free.join = false;
  free.paper_prior = true;
  free.effort = options.effort;
  free.threads = options.threads;
  std::vector<HierarchyLevel> levels;
  std::vector<Label> example_of(model.classes());
  std::iota(example_of.begin(), example_of.end(), 0);
  for (ColumnSet below = model.shaping;;) {
    const Table examples = below.schema().sparse() != nullptr ? marks_table(model) : example_table(below);
    if (examples.schema().columns().empty()) return levels;
    Collective alone;
    const Shards rows(examples, alone, options.threads);
    SearchResult found = search(rows, free);
    std::vector<Label> labels(examples.rows());
    best_classes(examples, found.structure.tables(found.statistics, Estimate::kPredictive), labels);
    const size_t classes = close_gaps(labels);
    if (classes == 1 || classes == examples.rows()) return levels;

    for (Label& example : example_of) example = labels[example];
    below = {rows.background(), rows.count(labels, classes), found.structure.plain()};
    measure_squeeze(below, rows, labels, false);
    const double one_class = score_labels(rows, labels, below.statistics, free).one_class_nats;
    levels.push_back({groups_by_mass(model.shaping.statistics, example_of), classes, one_class - found.length.total()});
  }
}

}  // namespace sortal
