#include "engine/decide/sensitivity/parameters.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace sortal::decide {
namespace {

size_t row_width(const Node& node) { return std::max<size_t>(node.values.size(), 1); }

// The rows that hold one statement: of a theory, those that one clause fills alike; of a belief, those that are alike.
std::vector<std::vector<size_t>> statements_of(const Node& node) {
  const size_t width = row_width(node);
  std::vector<std::vector<size_t>> groups;
  std::map<std::pair<int, std::vector<float>>, size_t> numbers;  // Floats hide the rounding in a belief.
  for (size_t row = 0, rows = node.table.size() / width; row < rows; ++row) {
    const int rule = node.origin ? node.origin->rule_of_row[row] : 0;
    if (rule == kUnset) continue;
    const double* cells = node.table.cells() + row * width;
    const bool shared = node.is_chance() && (node.origin || node.hypothesis);
    const size_t group =
        shared ? numbers.emplace(std::pair(rule, std::vector<float>(cells, cells + width)), groups.size()).first->second
               : groups.size();
    groups.resize(std::max(groups.size(), group + 1));
    groups[group].push_back(row);
  }
  return groups;
}

std::vector<Parameter::Condition> conditions_of(const Node& node, const std::vector<size_t>& rows) {
  const std::vector<int>& called =
      node.origin ? node.origin->rules[node.origin->rule_of_row[rows[0]]].parents : node.parents;
  std::vector<Parameter::Condition> given;
  for (const Axis& axis : node.table.axes()) {
    if (std::count(called.begin(), called.end(), axis.node) == 0) continue;
    std::set<int> values;
    for (const size_t row : rows) values.insert(static_cast<int>(row * row_width(node) / axis.stride % axis.size));
    if (values.size() < axis.size || node.is_utility()) given.push_back({axis.node, std::move(values)});
  }
  return given;
}

}  // namespace

Factor Parameter::table_at(const Diagram& diagram, double other) const {
  const Factor& table = diagram.nodes[node].table;
  const size_t width = row_width(diagram.nodes[node]);
  std::vector<double> cells(table.cells(), table.cells() + table.size());
  for (const size_t row : rows) {
    double* first = &cells[row * width];
    double& changed = first[std::max(value, 0)];
    if (is_probability()) {
      const double scale = (1 - other) / (1 - changed);
      std::for_each(first, first + width, [&](double& cell) { cell *= scale; });
    }
    changed = other;
  }
  return {table.axes(), std::move(cells)};
}

std::optional<std::vector<Parameter>> parameters_of(const Diagram& diagram, size_t most) {
  constexpr double kCertain = 1e-12;
  std::vector<Parameter> parameters;
  for (int index = 0; index < diagram.size(); ++index) {
    const Node& node = diagram.nodes[index];
    if (node.is_decision()) continue;
    for (const std::vector<size_t>& rows : statements_of(node)) {
      const double* cells = node.table.cells() + rows[0] * row_width(node);
      Parameter parameter{index, rows, kUnset, conditions_of(node, rows), *cells, node.place};
      if (node.origin) parameter.place = node.origin->rules[node.origin->rule_of_row[rows[0]]].place;
      if (node.is_utility()) parameters.push_back(parameter);
      const size_t before = parameters.size();
      for (parameter.value = 0; parameter.value < static_cast<int>(node.values.size()); ++parameter.value) {
        parameter.number = cells[parameter.value];
        if (parameter.number > 0 && parameter.number < 1 - kCertain) parameters.push_back(parameter);
      }
      if (parameters.size() == before + 2) parameters.pop_back();
      if (parameters.size() > most) return std::nullopt;
    }
  }
  return parameters;
}

}  // namespace sortal::decide
