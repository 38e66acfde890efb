#include "engine/decide/session/outlook.h"

namespace sortal::decide {

ActingDiagram::ActingDiagram(const Diagram& base, const Belief& belief, const PlanOptions& options)
    : diagram(belief.apply(base)) {
  if (!options.look_ahead || !can_learn(belief, options)) return;
  const StageTree tree(base, belief);
  const Plan plan(tree, belief, options);
  planned_total = plan.total();
  states = plan.states();
  diagram = with_later_stages(std::move(diagram), tree, plan.later(0, options.stages));
}

Outlook::Outlook(const Diagram& base, const Belief& belief, const PlanOptions& options)
    : stage(belief.apply(base)),
      solution(solve(stage)),
      acting(base, belief, options),
      acting_solution(acting.planned_total ? solve(acting.diagram) : solution),
      policy(list_policy(acting.diagram, acting_solution, options.limits.situations)) {}

}  // namespace sortal::decide
