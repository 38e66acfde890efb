#include "engine/decide/classes/class_problem.h"

#include <algorithm>

#include "engine/decide/classes/small_table.h"
#include "engine/decide/source.h"
#include "engine/predict/categorical_distribution.h"
#include "engine/predict/numeric_shape.h"

namespace sortal::decide {
namespace {

// A number is planned for as one of about this many ranges, which can only understate what it tells.
constexpr size_t kNumberRanges = 96;

void add_utilities(const Model& model, const std::string& path, ClassProblem& problem) {
  const SmallTable table =
      read_small_table(path, "a header such as action,1,2,other and a row of utilities for each action");
  std::vector<std::string> classes(model.classes());
  for (size_t k = 0; k < classes.size(); ++k) classes[k] = model.class_name(k);
  for (const std::string& column : table.columns) {
    if (column == "other" || std::count(classes.begin(), classes.end(), column) > 0) continue;
    fail({path}, "the model has no class '{}'. Name each column after one of: {}, other.", column, join_some(classes));
  }
  problem.actions = table.names;
  for (const std::vector<double>& row : table.rows) {
    for (const std::string& name : classes) {
      auto column = std::find(table.columns.begin(), table.columns.end(), name);
      if (column == table.columns.end()) column = std::find(table.columns.begin(), table.columns.end(), "other");
      if (column == table.columns.end())
        fail({path}, "class {} has no utilities. Add a column for it, or one named other.", name);
      problem.utilities.push_back(row[column - table.columns.begin()]);
    }
  }
}

void tabulate_codes(const ColumnSet& set, size_t column, Measurement& measurement) {
  const uint32_t feature = set.schema().columns()[column].categories;
  const CategoricalDistribution distribution(set, column, feature);
  measurement.values = set.schema().categorical()[feature].values;
  for (size_t k = 0; k < set.statistics.classes(); ++k) {
    for (size_t code = 0; code < measurement.values; ++code)
      measurement.probabilities.push_back(distribution.probability(k, code));
  }
}

// Cuts at each class's quantiles, so that every class is resolved wherever it lies.
void tabulate_ranges(const ColumnSet& set, size_t column, CodeKind kind, Measurement& measurement) {
  const Column& layout = set.schema().columns()[column];
  const size_t classes = set.statistics.classes();
  const size_t parts = std::max<size_t>(kNumberRanges / classes, 2);
  std::vector<NumericShape> shapes;
  std::vector<double> cuts;
  for (size_t k = 0; k < classes; ++k) {
    const NumericShape& shape = shapes.emplace_back(set.schema(), layout, kind, set.statistics.of(k));
    const double last = 0.1 / static_cast<double>(parts);
    cuts.insert(cuts.end(), {shape.quantile(last), shape.quantile(1 - last)});
    for (size_t part = 1; part < parts; ++part)
      cuts.push_back(shape.quantile(static_cast<double>(part) / static_cast<double>(parts)));
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  measurement.values = cuts.size() + 2;  // The last is the spike.
  for (size_t k = 0; k < classes; ++k) {
    const double spike =
        layout.flag == Column::kNone ? 0 : CategoricalDistribution(set, column, layout.flag).probability(k, 1);
    double below = 0;
    for (const double cut : cuts) {
      const double up_to = shapes[k].up_to(cut);
      measurement.probabilities.push_back((1 - spike) * (up_to - std::exchange(below, up_to)));
    }
    measurement.probabilities.insert(measurement.probabilities.end(), {(1 - spike) * (1 - below), spike});
  }
}

Measurement measurement_of(const Model& model, const ColumnInfo& column, double cost) {
  const ColumnSet& set = model.shaping;
  Measurement measurement{column.name, cost, 1, {}};
  if (set.roles[column.number] == kBackground) {
    measurement.probabilities.assign(model.classes(), 1);
    return measurement;
  }
  const CodeKind kind = set.schema().columns()[column.number].codes[set.roles[column.number]].kind;
  if (kind == CodeKind::kCategorical || kind == CodeKind::kBins) {
    tabulate_codes(set, column.number, measurement);
  } else {
    tabulate_ranges(set, column.number, kind, measurement);
  }
  return measurement;
}

void add_measurements(const Model& model, const std::string& path, ClassProblem& problem) {
  constexpr const char* kLayout = "the header column,cost and a row for each column that can be measured";
  const SmallTable table = read_small_table(path, kLayout);
  if (table.columns.size() != 1 || table.columns[0].find_first_not_of("0123456789.,+-") == std::string::npos) {
    fail({path}, "this is not a table of costs. Give {}.", kLayout);
  }
  const std::vector<const ColumnInfo*> columns = columns_used_as(model.columns, ColumnUse::kShapes);
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const ColumnInfo* column : columns) names.push_back(column->name);
  for (size_t row = 0; row < table.rows.size(); ++row) {
    const auto found = std::find(names.begin(), names.end(), table.names[row]);
    if (found == names.end()) {
      fail({path}, "no column '{}' shapes the model's classes. Write one of: {}.", table.names[row], join_some(names));
    }
    if (table.rows[row][0] < 0)
      fail({path}, "the cost of '{}' is negative. Write what it costs as a number from 0 up.", *found);
    problem.measurements.push_back(measurement_of(model, *columns[found - names.begin()], table.rows[row][0]));
  }
}

}  // namespace

ClassProblem load_class_problem(const Model& model, const std::string& utilities, const std::string& costs) {
  ClassProblem problem;
  problem.classes = model.classes();
  add_utilities(model, utilities, problem);
  if (!costs.empty()) add_measurements(model, costs, problem);
  return problem;
}

}  // namespace sortal::decide
