// An influence diagram in which nothing seen or decided is forgotten.
#pragma once

#include <climits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/decide/diagram/factor.h"
#include "engine/decide/limits.h"
#include "engine/decide/source.h"

namespace sortal::decide {

inline constexpr size_t kMaxNodes = 20'000;
inline constexpr int kNeverSeen = INT_MAX;

// The clauses that a node's table came from.
struct Origin {
  struct Rule {
    std::string text;
    Place place;
    std::vector<int> parents;  // Those that it calls.
  };

  std::vector<Rule> rules;
  std::vector<int> rule_of_row;  // kUnset for a row that cannot occur, or that no utility names.
};

struct Node {
  enum class Kind { kChance, kDecision, kUtility };

  std::string name;
  Kind kind = Kind::kChance;
  std::vector<std::string> values;  // None for a utility.
  std::vector<int> parents;         // None for a decision: what it knows follows from `known_from`.
  Factor table;                     // Over the parents, then for a chance node itself.
  // The position of the first decision that knows this node; the number of decisions if only the next stage does.
  int known_from = kNeverSeen;
  bool hypothesis = false;
  Place place;
  std::shared_ptr<const Origin> origin;  // Only for nodes from a theory.

  bool is_chance() const { return kind == Kind::kChance; }
  bool is_decision() const { return kind == Kind::kDecision; }
  bool is_utility() const { return kind == Kind::kUtility; }
  // The name without its arguments.
  std::string predicate() const { return name.substr(0, name.find('(')); }
  int find_value(const std::string& value) const;
};

struct Diagram {
  std::vector<Node> nodes;     // Parents come before their children.
  std::vector<int> decisions;  // In the order they are taken.
  size_t stages = 1;
  size_t max_cells = Limits{}.cells;  // Inference throws a LimitError rather than make a larger table.

  int size() const { return static_cast<int>(nodes.size()); }
  int decision_count() const { return static_cast<int>(decisions.size()); }
  Assignment nothing_known() const { return Assignment(nodes.size(), kUnset); }
  Axis axis(int node) const { return {node, nodes[node].values.size()}; }
  Axes axes(const std::vector<int>& some) const;
  // Appends a node, with the cells of its table, and returns its number.
  int add(Node node, std::vector<double> cells = {});
  void set_table(int node, std::vector<double> cells);

  int position_of(int decision) const { return nodes[decision].known_from - 1; }
  // All that is seen or decided before the decision at `position`, in order of time. One past the last decision
  // gives all that is known once the stage is over.
  std::vector<int> known_before(int position) const;
  std::vector<int> hypotheses() const;
  // Marks the given nodes and their ancestors.
  std::vector<bool> ancestors(const std::vector<int>& some) const;
  // For each node, the position of the last decision that it is or depends on, or -1.
  std::vector<int> last_decisions() const;

  // By its full name, or by its predicate if no other node has it. Spaces do not count.
  std::optional<int> find(const std::string& name) const;
  // As `find`, but throws a Fault that lists the nodes.
  int require(const std::string& name) const;
  int require_value(int node, const std::string& value) const;
  // Such as "reading(B) = 0.4".
  std::string describe(int node, int value) const { return nodes[node].name + " = " + nodes[node].values[value]; }
  std::string describe(const Assignment& assignment) const;
  // The combination of values at this place in a table with these axes.
  std::string describe_row(const Axes& axes, size_t row) const;
};

// Fails if a node is seen before a decision that it depends on, or a hypothesis depends on another kind of node.
void check_timing(const Diagram& diagram);

// An order of 0..n-1 with parents first, close to the given one. If there is none, `cycle` receives nodes that
// each depend on the next, and the last on the first.
std::vector<int> parents_first(const std::vector<std::vector<int>>& parents, std::vector<int>& cycle);
// The targets and their ancestors, each after its parents, and as late as the order of the targets allows.
std::vector<int> parents_first_of(const std::vector<std::vector<int>>& parents, const std::vector<int>& targets);

}  // namespace sortal::decide
