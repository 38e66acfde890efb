#include "engine/decide/explanation/selection.h"

#include <algorithm>
#include <functional>

#include "engine/decide/explanation/grounding.h"
#include "engine/decide/explanation/node_utility.h"
#include "engine/decide/explanation/widening.h"

namespace sortal::decide {
namespace {

Term any_node(const std::string& name, size_t arity) {
  std::vector<Term> arguments;
  for (uint32_t i = 0; i < arity; ++i) arguments.push_back(Term::of_variable(i));
  return Term::compound(name, std::move(arguments));
}

void bind_variables(Term& term, const Term& object) {
  if (term.is_variable()) term = object;
  for (Term& argument : term.arguments) bind_variables(argument, object);
}

// Nodes are named by the numbers of their calls, of which the proved nodes have the first.
class NodeSelector {
 public:
  NodeSelector(const Theory& theory, const Database& facts, const std::vector<Term>& proved, const Limits& limits)
      : theory_(theory), facts_(facts), proved_(proved), limits_(limits), grounding_(theory, facts, proved, limits) {
    const std::vector<std::vector<KeptClause>> clauses = widen(theory, facts, proved, limits);
    for (size_t node = 0; node < proved.size(); ++node) {
      keep(static_cast<int>(node));
      std::vector<int>& parents = parents_[static_cast<int>(node)];
      for (const KeptClause& clause : clauses[node]) {
        parents.insert(parents.end(), clause.parents.begin(), clause.parents.end());
        chosen_clauses_.insert(clause.clause);
      }
    }
  }

  Selection select() {
    std::vector<int> valued;
    for (const Clause& utility : theory_.utilities()) {
      const std::vector<int> nodes = valued_nodes(utility);
      valued.insert(valued.end(), nodes.begin(), nodes.end());
    }
    proved_.empty() ? take_all(valued) : take_influenced(valued);
    for (const Unlisted& unlisted : unlisted_) {
      if (!kept_predicates_.contains(unlisted.predicate)) throw InputError(unlisted.fault);
      result_.warnings.push_back(
          fmt::format("{}: the nodes of {} cannot all be listed, so only those in the diagram count. {}",
                      unlisted.place.text(), unlisted.predicate, unlisted.fault));
    }
    return std::move(result_);
  }

 private:
  struct Unlisted {
    std::string predicate;
    Place place;
    std::string fault;
  };

  const Term& atom_of(int node) const { return grounding_.call(node).atom; }
  bool is_decision(int node) const {
    return theory_.database().heads(atom_of(node).predicate()).front().clause->decision;
  }

  void take_all(const std::vector<int>& valued) {
    for (const int node : valued) add_with_ancestors(node);
    const auto take = [&](const Term& atom, const Place& place) {
      for (const int node : nodes_matching(atom, place)) add_with_ancestors(node);
    };
    for (const Clause* decision : theory_.decisions()) take(decision->atom(), decision->place);
    for (const Observable& seen : theory_.observables()) take(any_node(seen.name, seen.arity), seen.place);
    for (const Clause& clause : theory_.database().clauses()) {
      if (theory_.is_hypothesis(clause.atom().predicate())) take(clause.atom(), clause.place);
    }
  }

  void take_influenced(const std::vector<int>& valued) {
    for (const int node : valued) {
      const bool influenced =
          is_decision(node) ? !is_idle(node) : has_ancestor(node, [&](int other) { return is_decision(other); });
      if (influenced) add_with_ancestors(node);
    }
    std::vector<int> observables;
    for (size_t i = 0; i < theory_.observables().size() && !result_.added.empty(); ++i) {
      const Observable& seen = theory_.observables()[i];
      for (const int node : nodes_matching(any_node(seen.name, seen.arity), seen.place)) observables.push_back(node);
    }
    const auto is_added_chance = [&](int node) {
      return kept_.contains(node) && !grounding_.call(node).given && !is_decision(node);
    };
    for (size_t before = 0; before != kept_.size();) {
      before = kept_.size();
      for (const int node : observables) {
        if (!kept_.contains(node) && has_ancestor(node, is_added_chance)) add_with_ancestors(node);
      }
    }
    std::set<int> told = kept_;
    for (const int node : valued) {
      if (!is_decision(node) && told.insert(node).second) result_.left_out.push_back(atom_of(node));
    }
  }

  // Whether the best that a decision can do for its own utility is 0. If nothing needs it, it then changes no figure.
  bool is_idle(int node) {
    Prover prover(theory_, facts_, limits_.steps);
    prover.watch_facts(result_.asked);
    std::vector<Rational> amounts;
    for (const Grounding::Use& use : grounding_.call(node).uses) {
      for (const Head& head : use.clause->heads) {
        if (!value_of(head.atom).is_ground()) return false;
        amounts.push_back(utility_of(theory_, prover, with_value(atom_of(node), value_of(head.atom))).amount);
      }
    }
    return amounts.empty() || *std::max_element(amounts.begin(), amounts.end()) == Rational();
  }

  std::vector<int> valued_nodes(const Clause& utility) {
    const Term& pattern = utility.atom().arguments[0];
    const Grounding::Call& call = grounding_.call(grounding_.ask(pattern));
    const auto is_ground = [](const Term& answer) { return answer.is_ground(); };
    const bool listed = call.fault.empty() && std::all_of(call.answers.begin(), call.answers.end(), is_ground);
    std::vector<int> nodes;
    for (const Term& atom : listed ? std::vector{pattern} : valued_atoms(theory_, facts_, utility, limits_.steps)) {
      for (const int node : nodes_matching(atom, utility.place)) nodes.push_back(node);
    }
    if (nodes.empty()) note_facts_asked(grounding_.ask(pattern));
    return nodes;
  }

  void note_facts_asked(int start) {
    std::set<int> seen{start};
    for (std::vector<int> pending{start}; !pending.empty();) {
      const Grounding::Call& call = grounding_.call(pending.back());
      pending.pop_back();
      result_.asked.insert(result_.asked.end(), call.asked.begin(), call.asked.end());
      for (const int callee : call.callees) {
        if (seen.insert(callee).second) pending.push_back(callee);
      }
    }
  }

  std::vector<int> nodes_matching(const Term& pattern, const Place& place) {
    const Grounding::Call& call = grounding_.call(grounding_.ask(pattern));
    if (!call.fault.empty()) unlisted_.push_back({pattern.predicate(), place, call.fault});
    std::vector<Term> atoms;
    std::copy_if(call.answers.begin(), call.answers.end(), std::back_inserter(atoms),
                 [](const Term& answer) { return answer.is_ground(); });
    // Clauses that hold for any object are about the case's one object, unless others say which they mean.
    if (atoms.empty() && !call.answers.empty() && !kept_predicates_.contains(pattern.predicate())) {
      const std::vector<Term> objects = objects_of_case();
      if (objects.size() == 1) {
        bind_variables(atoms.emplace_back(call.answers[0]), objects[0]);
      } else {
        unlisted_.push_back({pattern.predicate(), place,
                             fmt::format("{}: nothing says which objects {} is about. Add a plain goal that lists them "
                                         "to its clauses.",
                                         place.text(), pattern.predicate())});
      }
    }
    std::vector<int> nodes;
    for (const Term& atom : atoms) {
      if (const int node = grounding_.ask(atom); grounding_.exists(node)) nodes.push_back(node);
    }
    return nodes;
  }

  std::vector<Term> objects_of_case() const {
    std::vector<Term> objects;
    const auto add = [&](const Term& object) {
      if (std::count(objects.begin(), objects.end(), object) == 0) objects.push_back(object);
    };
    for (const Term& node : proved_) std::for_each(node.arguments.begin(), node.arguments.end() - 1, add);
    if (!objects.empty()) return objects;
    for (const Clause& fact : facts_.clauses()) {
      if (fact.atom().arguments.size() == 1) add(fact.atom().arguments[0]);
    }
    return objects;
  }

  // Whether the example had the choice of this clause, and took another account.
  bool is_rejected(const Clause& clause) const {
    const Term head = with_value(clause.atom(), {});
    const auto was_offered = [&](const Term& node) {
      Substitution ignored;
      return match(head, node, ignored);
    };
    const auto is_missing = [&](const Goal& goal) {
      const auto same = [&](const Term& node) { return node.is(goal.atom.name, goal.atom.arguments.size()); };
      return theory_.is_uncertain(goal.atom.predicate()) && std::none_of(proved_.begin(), proved_.end(), same);
    };
    return !chosen_clauses_.contains(&clause) && std::any_of(proved_.begin(), proved_.end(), was_offered) &&
           std::any_of(clause.body.begin(), clause.body.end(), is_missing);
  }

  // A node like one of the example's gets the account that the example chose, if that applies.
  std::vector<const Grounding::Use*> uses_of(int node) const {
    std::vector<const Grounding::Use*> all;
    std::vector<const Grounding::Use*> preferred;
    for (const Grounding::Use& use : grounding_.call(node).uses) {
      all.push_back(&use);
      if (!is_rejected(*use.clause)) preferred.push_back(&use);
    }
    return preferred.empty() ? all : preferred;
  }

  const std::vector<int>& parents_of(int node) {
    const auto [entry, is_new] = parents_.try_emplace(node);
    if (!is_new) return entry->second;
    for (const Grounding::Use* use : uses_of(node))
      entry->second.insert(entry->second.end(), use->needs.begin(), use->needs.end());
    return entry->second;
  }

  // Breadth first, since the one sought is mostly near.
  bool has_ancestor(int node, const std::function<bool(int)>& sought) {
    std::set<int> seen{node};
    for (std::deque<int> pending{node}; !pending.empty(); pending.pop_front()) {
      for (const int parent : parents_of(pending.front())) {
        if (sought(parent)) return true;
        if (seen.insert(parent).second) pending.push_back(parent);
      }
    }
    return false;
  }

  bool keep(int node) {
    kept_predicates_.insert(atom_of(node).predicate());
    return kept_.insert(node).second;
  }

  void add_with_ancestors(int start) {
    for (std::deque<int> pending{start}; !pending.empty(); pending.pop_front()) {
      const int node = pending.front();
      if (!keep(node)) continue;
      for (const Grounding::Use* use : uses_of(node)) {
        if (!use->fault.empty()) throw InputError(use->fault);
      }
      result_.added.push_back(atom_of(node));
      pending.insert(pending.end(), parents_of(node).begin(), parents_of(node).end());
    }
  }

  const Theory& theory_;
  const Database& facts_;
  const std::vector<Term>& proved_;
  Limits limits_;
  Grounding grounding_;
  std::set<const Clause*> chosen_clauses_;
  std::map<int, std::vector<int>> parents_;
  std::set<int> kept_;
  std::set<std::string> kept_predicates_;
  std::vector<Unlisted> unlisted_;
  Selection result_;
};

}  // namespace

Selection select_nodes(const Theory& theory, const Database& facts, const std::vector<Term>& proved,
                       const Limits& limits) {
  return NodeSelector(theory, facts, proved, limits).select();
}

}  // namespace sortal::decide
