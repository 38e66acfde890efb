#include "engine/decide/diagram/strategy.h"

#include <numeric>

#include "engine/decide/diagram/elimination.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {

Factor choice_table(const Diagram& diagram, const DecisionRule& rule) {
  Axes axes = rule.situation;
  axes.push_back(rule.decision);
  if (cell_count(axes) > static_cast<double>(diagram.max_cells)) {
    throw LimitError(fmt::format("the policy for {} has {:.6g} cells; the limit is {}. Raise {}.",
                                 diagram.nodes[rule.decision.node].name, cell_count(axes), diagram.max_cells,
                                 spelled("max-cells")));
  }
  const Factor values = max_of_sums(rule.terms, axes);
  std::vector<double> cells(values.size());
  for (size_t row = 0; row < cells.size(); row += rule.decision.size) {
    cells[row + best_option({values.cells() + row, rule.decision.size})] = 1;
  }
  return {axes, std::move(cells)};
}

Strategy::Strategy(const Diagram& diagram, const Solution& solution)
    : used_(solution.used), evidence_(solution.evidence) {
  for (const DecisionRule& rule : solution.rules) choices_.push_back(choice_table(diagram, rule));
}

double Strategy::mean(const Diagram& diagram, const std::vector<Factor>& utilities) const {
  Elimination pool(diagram);
  for (const Factor& choice : choices_) pool.add_probability(choice);
  for (const Factor& utility : utilities) pool.add_utility(utility.slice(evidence_));
  for (int node = 0; node < diagram.size(); ++node) {
    if (used_[node] && diagram.nodes[node].is_chance())
      pool.add_probability(diagram.nodes[node].table.slice(evidence_));
  }
  std::vector<int> all(diagram.nodes.size());
  std::iota(all.begin(), all.end(), 0);
  pool.sum_out(std::move(all));
  return pool.constant_utility();
}

double Strategy::value(const Diagram& diagram) const {
  std::vector<Factor> utilities;
  for (const Node& node : diagram.nodes) {
    if (node.is_utility()) utilities.push_back(node.table);
  }
  return mean(diagram, utilities);
}

}  // namespace sortal::decide
