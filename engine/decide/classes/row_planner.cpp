#include "engine/decide/classes/row_planner.h"

namespace sortal::decide {

RowPlanner::RowPlanner(const Predictor& predictor, const ClassProblem& problem, size_t depth, size_t max_steps)
    : predictor_(predictor), open_(predictor, problem, depth), planner_(problem, depth, max_steps) {}

void RowPlanner::plan(const Batch& batch, const std::function<void(const RowBelief&, const RowPlan&)>& visit) {
  predictor_.scorer().visit_beliefs(batch, [&](const RowBelief& belief) {
    weights_.clear();
    for (const auto& [k, share] : belief.members) weights_.push_back({static_cast<uint32_t>(k), share});
    visit(belief, planner_.plan(weights_, open_.in(batch.table.blocks()[0], belief)));
  });
}

}  // namespace sortal::decide
