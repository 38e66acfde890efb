#include "engine/decide/explanation/proof.h"

#include <algorithm>
#include <set>

namespace sortal::decide {
namespace {

// Until then every proof is followed to its end, so that the losers can be named.
constexpr size_t kStepsBeforePruning = 500'000;
constexpr double kEqualLogProbability = 1e-12;

// Each argument is the last node of a proof, which carries its totals.
bool beats(const ProvedNode& challenger, const ProvedNode& holder) {
  if (challenger.facts != holder.facts) return challenger.facts > holder.facts;
  return challenger.log_probability > holder.log_probability + kEqualLogProbability;
}

bool holds_node(const std::vector<ProvedNode>& nodes, const Term& atom) {
  return std::any_of(nodes.begin(), nodes.end(), [&](const ProvedNode& node) { return same_node(node.atom, atom); });
}

Proof current_proof(Prover& prover, size_t goals) {
  Proof proof{goals, {}, prover.nodes()};
  for (const Step& step : prover.steps()) {
    const Clause* clause = step.kind == Step::Kind::kClause ? step.clause : nullptr;
    proof.steps.push_back({step.kind, prover.bindings().resolve(step.goal), clause, step.head});
  }
  return proof;
}

Clause goals_of(const Theory& theory, const Example& example) {
  Clause query;
  for (const Clause& fact : example.nodes) {
    const bool valued = std::any_of(theory.utilities().begin(), theory.utilities().end(), [&](const Clause& utility) {
      Substitution ignored;
      return match(with_value(utility.atom().arguments[0], {}), fact.atom(), ignored);
    });
    if (valued) query.body.push_back({fact.atom(), fact.place.line});
  }
  if (query.body.empty()) {
    fail({example.file, 1},
         "there is no goal: no fact is about a node that carries a utility. Add the outcome of "
         "the case to the example, or a utility to {}.",
         theory.file());
  }
  query.place = {example.file, query.body[0].line};
  return query;
}

std::vector<Term> objects_of(const Example& example) {
  std::vector<Term> objects;
  std::set<std::string> seen;
  const auto add = [&](const std::vector<Clause>& facts, size_t values) {
    for (const Clause& fact : facts) {
      const std::vector<Term>& arguments = fact.atom().arguments;
      for (size_t i = 0; i + values < arguments.size(); ++i) {
        if (seen.insert(arguments[i].text()).second) objects.push_back(arguments[i]);
      }
    }
  };
  add(example.nodes, 1);
  add(example.plain, 0);
  return objects;
}

class ProofSearcher {
 public:
  ProofSearcher(const Theory& theory, const Example& example, size_t max_steps)
      : theory_(theory),
        example_(example),
        facts_(example.plain),
        objects_(objects_of(example)),
        max_steps_(max_steps) {}

  ProofSearch search() {
    choose();
    kept_ = result_.chosen.nodes;
    for (const Observable& observable : theory_.observables()) attach(observable);
    return std::move(result_);
  }

 private:
  void choose() {
    const Clause query = goals_of(theory_, example_);
    const std::vector<Term> given = atoms_of(example_.nodes);
    const std::vector<ProvedNode>& best = result_.chosen.nodes;
    Prover prover(theory_, facts_, max_steps_);
    const auto hopeless = [&] {
      if (best.empty() || prover.bindings().steps() < kStepsBeforePruning) return false;
      const ProvedNode at_most{{}, nullptr, prover.nodes().back().log_probability, given.size()};
      const bool lost = !beats(at_most, best.back());
      result_.exhaustive = result_.exhaustive && !lost;
      return lost;
    };
    prover.prove(query, given, objects_, hopeless, [&] {
      const std::vector<ProvedNode>& nodes = prover.nodes();
      prover.bindings().spend(4 * nodes.size());
      if (best.empty() || beats(nodes.back(), best.back())) result_.chosen = current_proof(prover, query.body.size());
      for (const ProvedNode& node : nodes) {
        std::vector<ProvedNode>& holder = result_.best_holding[node_name(node.atom)];
        if (!holder.empty() && !beats(nodes.back(), holder.back())) continue;
        prover.bindings().spend(nodes.size());
        holder = nodes;
      }
      return true;
    });
    if (!best.empty()) return;
    const Failure& failure = prover.deepest_failure();
    fail(failure.goal.empty() ? query.place : failure.place,
         "{} has no proof. The deepest failed goal is {}. Correct the example, or add a fact or rule that meets it.",
         example_.file, failure.goal.empty() ? query.body[0].atom.text() : failure.goal);
  }

  void attach(const Observable& observable) {
    Clause query;
    std::vector<Term> arguments;
    for (uint32_t i = 0; i < observable.arity; ++i) arguments.push_back(Term::of_variable(i));
    query.variables.assign(observable.arity, "_");
    query.body.push_back({Term::compound(observable.name, std::move(arguments)), observable.place.line});
    query.place = observable.place;
    Prover prover(theory_, facts_, max_steps_);
    const Prover::Visitor already_kept = [&] {
      return holds_node(kept_, prover.bindings().resolve({&query.body[0].atom, 0}));
    };
    const auto is_chosen_chance = [&](const ProvedNode& node) {
      return !node.clause->decision && holds_node(result_.chosen.nodes, node.atom);
    };
    prover.prove(query, {}, objects_, already_kept, [&] {
      const std::vector<ProvedNode>& nodes = prover.nodes();
      if (std::any_of(nodes.begin(), nodes.end(), is_chosen_chance)) {
        result_.instruments.push_back(current_proof(prover, 1));
        kept_.insert(kept_.end(), nodes.begin(), nodes.end());
      }
      return true;
    });
  }

  const Theory& theory_;
  const Example& example_;
  Database facts_;
  std::vector<Term> objects_;
  size_t max_steps_;
  std::vector<ProvedNode> kept_;
  ProofSearch result_;
};

}  // namespace

ProofSearch search_proofs(const Theory& theory, const Example& example, size_t max_steps) {
  return ProofSearcher(theory, example, max_steps).search();
}

}  // namespace sortal::decide
