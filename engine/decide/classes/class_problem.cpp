#include "engine/decide/classes/class_problem.h"

#include <algorithm>

#include "engine/decide/classes/result_tables.h"
#include "engine/decide/classes/small_table.h"
#include "engine/decide/source.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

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

Measurement measurement_of(const Model& model, const ColumnInfo& column, double cost) {
  const ColumnSet& set = model.shaping;
  Measurement measurement{column.name, cost, 1, {}};
  if (set.roles[column.number] == kBackground) {
    measurement.probabilities.assign(model.classes(), 1);
    return measurement;
  }
  std::vector<Membership> all(model.classes());
  for (size_t k = 0; k < all.size(); ++k) all[k].label = static_cast<Label>(k);
  const Column& layout = set.schema().columns()[column.number];
  const CodeKind kind = layout.codes[set.roles[column.number]].kind;
  if (kind == CodeKind::kCategorical || kind == CodeKind::kBins) {
    measurement.values = set.schema().categorical()[layout.categories].values;
    tabulate_codes({set, column.number, layout.categories}, all.size(), all, measurement);
  } else {
    NumberByClass(set, column.number).tabulate(all, measurement);
  }
  return measurement;
}

void add_measurements(const Model& model, const std::string& path, ClassProblem& problem) {
  constexpr const char* kLayout = "the header column,cost and a row for each column that can be measured";
  const SmallTable table = read_small_table(path, kLayout, {"column", "cost"});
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
