#include "engine/decide/session/json_parts.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "engine/decide/explanation/extension.h"

namespace sortal::decide {
namespace {

// An object whose keys are known to differ, so that adding one needs no search.
class ObjectBuilder {
 public:
  explicit ObjectBuilder(size_t size) { fields().reserve(size); }
  ObjectBuilder& add(const std::string& key, Json value) {
    fields().emplace_back(key, std::move(value));
    return *this;
  }
  Json take() { return std::move(object_); }

 private:
  Json::object_t& fields() { return object_.get_ref<Json::object_t&>(); }
  Json object_ = Json::object();
};

Json names_json(const Diagram& diagram, const std::vector<int>& nodes) {
  Json names = Json::array();
  for (const int node : nodes) names.push_back(diagram.nodes[node].name);
  return names;
}

Json situation_json(const Diagram& diagram, const DecisionPolicy& policy, const Situation& situation) {
  ObjectBuilder given(policy.looks_at.size());
  for (size_t i = 0; i < policy.looks_at.size(); ++i) {
    const Node& node = diagram.nodes[policy.looks_at[i]];
    given.add(node.name, node.values[situation.given[i]]);
  }
  const Node& decision = diagram.nodes[policy.decision];
  return ObjectBuilder(4)
      .add("given", given.take())
      .add("probability", situation.probability)
      .add("choice", decision.values[situation.choice])
      .add("values", by_value(decision, situation.option_values))
      .take();
}

Json branch_json(const Diagram& diagram, const DecisionTree& tree, int index) {
  const Tree::Branch& branch = tree.branches[index];
  Json result = Json::object();
  if (branch.parent != kUnset) {
    const Node& above = diagram.nodes[tree.branches[branch.parent].node];
    result["value"] = above.values[branch.value];
    if (above.is_decision()) result["chosen"] = tree.solved.choice[branch.parent] == index;
    if (above.is_chance()) result["probability"] = tree.solved.mass[index] / tree.solved.mass[branch.parent];
  }
  result["expected_utility"] = tree.expected_utility(index);
  if (branch.node == kUnset) return result;
  result["node"] = diagram.nodes[branch.node].name;
  Json& branches = result["branches"];
  for (const int child : branch.children) branches.push_back(branch_json(diagram, tree, child));
  return result;
}

}  // namespace

Json by_value(const Node& node, const std::vector<double>& numbers) {
  ObjectBuilder object(numbers.size());
  for (size_t value = 0; value < numbers.size(); ++value) object.add(node.values[value], numbers[value]);
  return object.take();
}

Json assignment_json(const Diagram& diagram, const Assignment& assignment) {
  ObjectBuilder object(0);
  for (size_t node = 0; node < assignment.size(); ++node) {
    if (assignment[node] != kUnset) object.add(diagram.nodes[node].name, diagram.nodes[node].values[assignment[node]]);
  }
  return object.take();
}

Json belief_json(const Diagram& diagram, const Belief& belief) {
  const std::vector<int> hypotheses = diagram.hypotheses();
  ObjectBuilder object(hypotheses.size());
  for (size_t i = 0; i < hypotheses.size(); ++i) {
    object.add(diagram.nodes[hypotheses[i]].name, by_value(diagram.nodes[hypotheses[i]], belief.marginal_of(i)));
  }
  return object.take();
}

Json nodes_json(const Diagram& diagram, const std::vector<std::string>& operationality) {
  Json nodes = Json::array();
  for (int index = 0; index < diagram.size(); ++index) {
    const Node& node = diagram.nodes[index];
    if (node.is_utility()) continue;
    Json& entry = nodes.emplace_back();
    entry["name"] = node.name;
    entry["kind"] = node.is_decision() ? "decision" : node.hypothesis ? "hypothesis" : "chance";
    entry["values"] = node.values;
    entry["parents"] = names_json(diagram, node.parents);
    if (node.is_chance() && node.known_from != kNeverSeen) {
      const bool at_end = node.known_from == diagram.decision_count();
      entry["seen_before"] = at_end ? "end" : diagram.nodes[diagram.decisions[node.known_from]].name;
    }
    if (!operationality.empty() && !operationality[index].empty()) entry["operational"] = operationality[index];
  }
  return nodes;
}

Json explanation_json(const Explanation& explanation) {
  Json result;
  result["examples"] = Json::array();
  for (const Explanation::Lesson& lesson : explanation.lessons()) {
    Json& entry = result["examples"].emplace_back();
    entry["file"] = lesson.example.file;
    for (const ProvedNode& node : lesson.search.chosen.nodes) {
      Json& step = entry["proof"].emplace_back();
      step["atom"] = node.atom.text();
      step["line"] = node.clause->place.line;
    }
    entry["facts_used"] = lesson.search.chosen.facts();
    entry["probability"] = std::exp(lesson.search.chosen.log_probability());
    entry["rule"] = lesson.rule;
    entry["unused_facts"] = lesson.unused;
  }
  Json& added = result["added"] = Json::array();
  const Generalisation& general = explanation.general();
  for (size_t i = general.proved; i < general.nodes.size() && general.proved > 0; ++i)
    added.push_back(node_name(general.nodes[i]));
  Json& preconditions = result["preconditions"] = Json::array();
  for (const Term& precondition : general.preconditions) preconditions.push_back(precondition.text());
  Json& facts = result["figures_for"] = Json::array();
  for (const Term& fact : facts_with_values(general)) facts.push_back(fact.text());
  return result;
}

Json policy_json(const Diagram& diagram, const std::vector<DecisionPolicy>& policies) {
  constexpr const char* kListings[] = {"all", "on_policy", "none"};
  Json result = Json::array();
  for (const DecisionPolicy& policy : policies) {
    Json situations = Json::array();
    for (const Situation& situation : policy.situations)
      situations.push_back(situation_json(diagram, policy, situation));
    result.push_back(ObjectBuilder(5)
                         .add("decision", diagram.nodes[policy.decision].name)
                         .add("looks_at", names_json(diagram, policy.looks_at))
                         .add("combinations", policy.combinations)
                         .add("listed", kListings[static_cast<int>(policy.listing)])
                         .add("situations", std::move(situations))
                         .take());
  }
  return result;
}

Json worths_json(const Diagram& diagram, const std::vector<Worth>& worths) {
  Json result = Json::array();
  for (const Worth& worth : worths) {
    Json& entry = result.emplace_back();
    entry["node"] = diagram.nodes[worth.node].name;
    entry["before"] = diagram.nodes[diagram.decisions[worth.before]].name;
    entry["worth"] = worth.worth;
    entry["expected_utility"] = worth.optimum;
  }
  return result;
}

Json tree_json(const Diagram& diagram, const DecisionTree& tree) {
  return ObjectBuilder(3)
      .add("leaves", tree.leaves(false))
      .add("leaves_under_policy", tree.leaves(true))
      .add("root", branch_json(diagram, tree, 0))
      .take();
}

Json threshold_json(const Diagram& diagram, const StageTree& tree, int hypothesis, const Threshold& threshold) {
  Json result;
  result["hypothesis"] = diagram.nodes[hypothesis].name;
  result["value"] = diagram.nodes[hypothesis].values[0];
  result["belief"] = threshold.belief;
  for (const Threshold::Change& change : threshold.changes) {
    const Node& decision = diagram.nodes[tree.branches[change.branch].node];
    Json& entry = result["changes"].emplace_back();
    entry["decision"] = decision.name;
    entry["given"] = assignment_json(diagram, tree.path_to(change.branch, diagram));
    entry["below"] = decision.values[change.below];
    entry["above"] = decision.values[change.above];
  }
  return result;
}

Json simulation_json(const Diagram& diagram, const Belief& belief, const Simulation& simulation, size_t runs) {
  Json result;
  result["runs"] = runs;
  result["mean_total"] = simulation.mean_total;
  result["standard_error"] = simulation.standard_error;
  Belief final_belief = belief.flattened();
  final_belief.update(simulation.mean_final_belief);
  result["mean_final_belief"] = belief_json(diagram, final_belief);
  const std::vector<size_t>& stages = simulation.stages_to_change;
  result["runs_with_change"] = stages.size();
  if (stages.empty()) return result;
  result["mean_stages_to_change"] =
      std::accumulate(stages.begin(), stages.end(), 0.0) / static_cast<double>(stages.size());
  result["median_stages_to_change"] = stages[(stages.size() - 1) / 2];
  return result;
}

}  // namespace sortal::decide
