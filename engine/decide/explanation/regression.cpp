#include "engine/decide/explanation/regression.h"

#include <algorithm>
#include <set>
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

void collect_variables(const Term& term, std::set<uint32_t>& variables) {
  if (term.is_variable()) variables.insert(term.variable);
  for (const Term& argument : term.arguments) collect_variables(argument, variables);
}

void add_once(std::vector<std::string>& texts, std::string text) {
  if (std::find(texts.begin(), texts.end(), text) == texts.end()) texts.push_back(std::move(text));
}

class Regressor {
 public:
  Regressor(const Theory& theory, size_t max_steps) : theory_(theory), bindings_(max_steps) {}

  Regression regress(const Example& example, const ProofSearch& search) {
    replay(search.chosen);
    const size_t chosen_steps = replayed_.size();
    for (const Proof& instrument : search.instruments) replay(instrument);
    pin_computed_names();
    Regression result;
    name_variables(result.general);
    result.general.context = example.plain;
    std::stable_partition(nodes_.begin(), nodes_.end(),
                          [](const Replayed& node) { return node.is_goal && !node.step->clause->decision; });
    for (const Replayed& node : nodes_) result.general.add_node(with_value(general_form(node), {}));
    for (const Replayed& fact : facts_) result.general.preconditions.push_back(general_form(fact));
    result.rule = unfolded_rule(chosen_steps);
    return result;
  }

 private:
  struct Replayed {
    const ProofStep* step = nullptr;
    Instance general;
    bool is_goal = false;
  };

  uint32_t new_frame(const std::vector<std::string>& names) {
    slot_names_.insert(slot_names_.end(), names.begin(), names.end());
    return bindings_.new_frame(names.size());
  }

  Instance open_goal(const Term& atom) {
    std::vector<Term> arguments;
    for (uint32_t i = 0; i < atom.arguments.size(); ++i) arguments.push_back(Term::of_variable(i));
    const uint32_t frame = new_frame(std::vector<std::string>(arguments.size(), "_"));
    return bindings_.keep(Term::compound(atom.name, std::move(arguments)), frame);
  }

  void replay(const Proof& proof) {
    std::vector<Instance> pending;
    std::map<std::string, Instance> in_this_proof;
    for (const ProofStep& step : proof.steps) {
      const bool is_goal = pending.empty();
      const Replayed replayed{&step, is_goal ? open_goal(step.atom) : pending.back(), is_goal};
      if (!is_goal) pending.pop_back();
      replayed_.push_back(replayed);
      if (step.kind == Step::Kind::kBuiltin && step.atom.name == "=") bindings_.test(replayed.general);
      if (step.kind == Step::Kind::kFact) meet_again(replayed, facts_, false);
      if (step.kind == Step::Kind::kClause) {
        const uint32_t frame = new_frame(step.clause->variables);
        bindings_.unify(replayed.general, {&step.clause->heads[step.head].atom, frame});
        const std::vector<Goal>& body = step.clause->body;
        for (auto goal = body.rbegin(); goal != body.rend(); ++goal) pending.push_back({&goal->atom, frame});
      }
      if (!theory_.is_uncertain(step.atom.predicate())) continue;
      meet_again(replayed, nodes_, true);
      bindings_.unify(replayed.general, in_this_proof.emplace(step.atom.text(), replayed.general).first->second);
    }
  }

  // One fact or node of the example stays one in the general case.
  void meet_again(const Replayed& now, std::vector<Replayed>& earlier, bool is_node) {
    const auto found = std::find_if(earlier.begin(), earlier.end(), [&](const Replayed& other) {
      return is_node ? same_node(other.step->atom, now.step->atom) : other.step->atom == now.step->atom;
    });
    if (found == earlier.end()) return earlier.push_back(now);
    is_node ? bindings_.unify_nodes(now.general, found->general) : bindings_.unify(now.general, found->general);
  }

  // What each free variable of the nodes' names, and perhaps of the preconditions, was in the example.
  Substitution example_objects(bool with_facts) {
    Substitution objects(slot_names_.size());
    for (const Replayed& node : nodes_)
      match(with_value(bindings_.resolve(node.general), {}), node.step->atom, objects);
    for (size_t i = 0; with_facts && i < facts_.size(); ++i) {
      match(bindings_.resolve(facts_[i].general), facts_[i].step->atom, objects);
    }
    return objects;
  }

  // In state(N) :- M is N - 1, state(M), the numbers are part of the diagram's shape, not objects of a case.
  void pin_computed_names() {
    std::set<uint32_t> computed;
    for (const Replayed& replayed : replayed_) {
      if (replayed.step->atom.is("is", 2)) collect_variables(bindings_.resolve(replayed.general), computed);
    }
    const Substitution objects = example_objects(false);
    for (const uint32_t slot : computed) {
      if (const auto& object = objects[slot])
        bindings_.unify(bindings_.keep(Term::of_variable(slot)), bindings_.keep(*object));
    }
  }

  // Each variable takes the first name that a clause gave it. Those that stand for objects are named first.
  void name_variables(Generalisation& general) {
    std::map<uint32_t, std::string> names;
    for (uint32_t slot = 0; slot < slot_names_.size(); ++slot) {
      const Term term = bindings_.resolve(bindings_.keep(Term::of_variable(slot)));
      if (term.is_variable() && names[term.variable].empty() && slot_names_[slot] != "_") {
        names[term.variable] = slot_names_[slot];
      }
    }
    const Substitution objects = example_objects(true);
    renaming_.resize(slot_names_.size());
    for (const auto& [slot, name] : names) {
      if (const auto& object = objects[slot])
        renaming_[slot] = general.add_variable(name.empty() ? "X" : name, *object);
    }
    std::map<std::string, int> uses;
    for (const Term& variable : general.variables) uses[variable.name] = 1;
    for (const auto& [slot, name] : names) {
      if (objects[slot]) continue;
      const int use = ++uses[name];
      renaming_[slot] = Term::of_variable(slot, name.empty() ? "_" : use == 1 ? name : fmt::format("{}_{}", name, use));
    }
  }

  Term general_form(const Replayed& replayed) { return substitute(bindings_.resolve(replayed.general), renaming_); }

  // The goals follow from the leaves of their proofs: facts of the case, tests, decisions and chance choices.
  std::string unfolded_rule(size_t steps) {
    std::vector<std::string> heads;
    std::vector<std::string> body;
    for (size_t i = 0; i < steps; ++i) {
      const ProofStep& step = *replayed_[i].step;
      const bool is_choice = step.clause && step.clause->is_choice();
      const bool is_test = step.kind == Step::Kind::kBuiltin && step.atom.name != "=";
      if (replayed_[i].is_goal && step.clause && !step.clause->decision) {
        add_once(heads, general_form(replayed_[i]).text());
      } else if (is_choice || is_test || step.kind == Step::Kind::kFact) {
        add_once(body, general_form(replayed_[i]).text());
      }
    }
    return join(heads) + (heads.empty() || body.empty() ? "" : " :- ") + join(body) + ".";
  }

  const Theory& theory_;
  Bindings bindings_;
  std::vector<std::string> slot_names_;
  std::vector<Replayed> replayed_;
  std::vector<Replayed> nodes_;  // The first use of each.
  std::vector<Replayed> facts_;
  Substitution renaming_;
};

}  // namespace

Regression regress(const Theory& theory, const Example& example, const ProofSearch& search, size_t max_steps) {
  try {
    return Regressor(theory, max_steps).regress(example, search);
  } catch (const Fault& fault) {
    fail({example.file, 1}, "{}", fault.what());
  }
}

}  // namespace sortal::decide
