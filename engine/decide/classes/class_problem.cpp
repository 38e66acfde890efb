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
    for (size_t part = 0; part < model.part_count(); ++part) {
      const std::string& name = classes[model.class_of(part)];
      auto column = std::find(table.columns.begin(), table.columns.end(), name);
      if (column == table.columns.end()) column = std::find(table.columns.begin(), table.columns.end(), "other");
      if (column == table.columns.end())
        fail({path}, "class {} has no utilities. Add a column for it, or one named other.", name);
      problem.utilities.push_back(row[column - table.columns.begin()]);
    }
  }
}

Measurement measurement_of(const Predictor& predictor, const ColumnInfo& column, double cost) {
  const size_t parts = predictor.model().part_count();
  Measurement measurement{column.name, cost, 1, std::vector<double>(parts, 1)};
  std::vector<Membership> all(parts);
  for (size_t part = 0; part < parts; ++part) all[part].label = static_cast<Label>(part);
  if (predictor.model().shaping.by_class(column.number))
    tabulate_results(*predictor.column(column.name).distribution, parts, all, measurement);
  return measurement;
}

void add_measurements(const Predictor& predictor, const std::string& path, ClassProblem& problem) {
  const Model& model = predictor.model();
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
    problem.measurements.push_back(measurement_of(predictor, *columns[found - names.begin()], table.rows[row][0]));
  }
}

}  // namespace

ClassProblem load_class_problem(const Predictor& predictor, const std::string& utilities, const std::string& costs) {
  const Model& model = predictor.model();
  ClassProblem problem;
  problem.classes = model.part_count();
  add_utilities(model, utilities, problem);
  if (!costs.empty()) add_measurements(predictor, costs, problem);
  return problem;
}

}  // namespace sortal::decide
