// A policy held fixed, so that it can be valued under other numbers than those it was chosen for.
#pragma once

#include <vector>

#include "engine/decide/diagram/solver.h"

namespace sortal::decide {

// Over the rule's situation and then its decision: 1 for the option chosen, and 0 for the others.
Factor choice_table(const Diagram& diagram, const DecisionRule& rule);

class Strategy {
 public:
  Strategy(const Diagram& diagram, const Solution& solution);

  // The mean of the sum of `utilities`, given the evidence of the solution. The diagram may have other tables than the
  // one solved, but has its arcs. The utilities may depend only on decisions and on nodes that the solution used.
  double mean(const Diagram& diagram, const std::vector<Factor>& utilities) const;
  // Of all the diagram's utilities.
  double value(const Diagram& diagram) const;

  // One `choice_table` for each rule.
  const std::vector<Factor>& choices() const { return choices_; }

 private:
  std::vector<Factor> choices_;
  std::vector<bool> used_;
  Assignment evidence_;
};

}  // namespace sortal::decide
