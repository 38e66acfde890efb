// The parts of an answer, as JSON. docs/decide.md describes the fields.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "engine/decide/diagram/decision_tree.h"
#include "engine/decide/diagram/information.h"
#include "engine/decide/diagram/policy.h"
#include "engine/decide/explanation/explanation.h"
#include "engine/decide/learning/simulation.h"
#include "engine/decide/learning/thresholds.h"

namespace sortal::decide {

using Json = nlohmann::ordered_json;

// An object with a number for each value of the node.
Json by_value(const Node& node, const std::vector<double>& numbers);
Json assignment_json(const Diagram& diagram, const Assignment& assignment);
Json belief_json(const Diagram& diagram, const Belief& belief);
// `operationality` is empty for a diagram without a theory.
Json nodes_json(const Diagram& diagram, const std::vector<std::string>& operationality);
Json explanation_json(const Explanation& explanation);
Json policy_json(const Diagram& diagram, const std::vector<DecisionPolicy>& policies);
Json worths_json(const Diagram& diagram, const std::vector<Worth>& worths);
Json tree_json(const Diagram& diagram, const DecisionTree& tree);
Json threshold_json(const Diagram& diagram, const StageTree& tree, int hypothesis, const Threshold& threshold);
Json simulation_json(const Diagram& diagram, const Belief& belief, const Simulation& simulation, size_t runs);

}  // namespace sortal::decide
