#include "engine/decide/classes/row_planner.h"

namespace sortal::decide {

RowPlanner::RowPlanner(const Predictor& predictor, const ClassProblem& problem, size_t depth, size_t max_steps)
    : predictor_(predictor), planner_(problem, depth, max_steps), open_(problem.measurements.size()) {
  const Schema& schema = predictor.model().shaping.schema();
  for (const Measurement& measurement : problem.measurements) {
    features_.push_back(
        schema.categorical()[schema.columns()[predictor.column(measurement.name).info->number].categories]);
  }
}

void RowPlanner::plan(const Table& table, const std::function<void(const RowBelief&, const RowPlan&)>& visit) {
  predictor_.scorer().visit_beliefs(table, [&](const RowBelief& belief) {
    const Block& block = table.blocks()[0];
    for (size_t i = 0; i < open_.size(); ++i) open_[i] = block.code(features_[i], belief.row) == features_[i].values;
    weights_.clear();
    for (const auto& [k, share] : belief.members) weights_.push_back({static_cast<uint32_t>(k), share});
    visit(belief, planner_.plan(weights_, open_));
  });
}

}  // namespace sortal::decide
