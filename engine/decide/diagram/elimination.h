// Variable elimination over a pool of probability and utility factors.
//
// The probabilities multiply to the joint distribution of the nodes that are left, and the utilities add up to the
// expected utility given those nodes. Utilities are kept apart for as long as they can be, which keeps tables small.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

class Elimination {
 public:
  // A rehearsal fills no tables. It finds out at no cost whether they would fit.
  explicit Elimination(const Diagram& diagram, bool rehearsal = false)
      : max_cells_(diagram.max_cells), rehearsal_(rehearsal) {}

  // The distribution of one node given others, or a weight such as the likelihood of evidence.
  void add_probability(Factor factor) { add({std::move(factor), 1}); }
  void add_utility(Factor factor);

  // In the order that keeps the next table smallest.
  void sum_out(std::vector<int> nodes);
  // All that follows the decision must be gone. Returns the utilities that add up to the value of each option.
  std::vector<Factor> maximise(const Axis& decision);

  // The distribution of these nodes, with all others summed out. Not normalised.
  Factor joint(const Axes& axes);
  std::vector<Factor> probabilities() const;  // Those that are left.
  // The sum of the utilities that depend on no node.
  double constant_utility() const;
  // Cells visited so far.
  double work() const { return work_; }

 private:
  struct Entry {
    Factor factor;
    // How many distributions and weights went into it and are not summed out; 0 for a utility. A product of
    // distributions summed over all their nodes is 1, and need not be computed.
    int distributions = 0;
  };

  void add(Entry entry);
  std::vector<Entry> take(int node);
  std::vector<Factor> utilities_within(const Axes& axes) const;
  double cost(int node) const;
  Axes sum_out(int node);
  std::vector<Factor> merge_nested(std::vector<Factor> utilities);
  Factor combine(Factor (*sweep)(const std::vector<Factor>&, const Axes&), const std::vector<Factor>& factors,
                 const Axes& kept);

  size_t max_cells_;
  bool rehearsal_;
  // Nothing here has the size of the diagram, so a step or a copy costs only as much as what it touches.
  std::map<int, Entry> entries_;  // By number, in the order added.
  int added_ = 0;
  std::unordered_map<int, std::vector<int>> holders_;  // For each node that is left, the entries that have it.
  std::map<std::vector<int>, int> utilities_;          // The one utility over each set of nodes, last node first.
  double work_ = 0;
};

// The probability of the evidence together with each combination of values of `nodes`, last fastest. A decision among
// `nodes` or in the evidence is taken as given; others are made at random. With `utility`, each world is also
// weighted by that utility node.
Factor marginal(const Diagram& diagram, const std::vector<int>& nodes, const Assignment& evidence,
                int utility = kUnset);
double probability_of(const Diagram& diagram, const Assignment& evidence);

// For each of some nodes that become known in turn: factors whose product is the probability of the evidence, given
// those so far and their ancestors. Evidence among these ancestors is left out. Open decisions are made at random.
std::vector<std::vector<Factor>> likelihoods_ahead(const Diagram& diagram, const Assignment& evidence,
                                                   const std::vector<int>& steps);

// Distributions of single nodes, each at the cost of only the tables that bear on it.
class Posteriors {
 public:
  Posteriors(const Diagram& diagram, const Assignment& evidence);

  // The evidence must be possible. Beyond the constructor's, it may have decisions, and nodes that were asked about.
  // `likelihoods` stand for any other evidence, and are over such nodes and their ancestors.
  std::vector<double> of(int target, const Assignment& evidence, std::vector<Factor> likelihoods = {});

 private:
  void need(int target);

  const Diagram& diagram_;
  std::vector<bool> needed_;                // The nodes that are known or were asked about, and their ancestors.
  std::vector<std::vector<int>> children_;  // Those that are needed.
};

inline std::vector<double> posterior(const Diagram& diagram, int node, const Assignment& evidence) {
  return Posteriors(diagram, evidence).of(node, evidence);
}

Factor uniform_factor(const Axis& axis);

}  // namespace sortal::decide
